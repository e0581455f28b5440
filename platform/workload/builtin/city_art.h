#pragma once

#include "platform/workload/builtin/canvas.h"

namespace dtexl::city {

/// What a triangle is made of, in drawing order. Each has its own texture.
enum class Finish { brick, stucco, concrete, glass, shops, plain, car, paving, road, leaves };
inline constexpr unsigned finish_count = 10;

/// A facade's texture holds this many windows across, and as many floors.
inline constexpr float windows_across = 4;
/// The colour of the sky at the horizon, and so of the fog.
inline constexpr unsigned haze = 0xf2d9bd;

struct Art {
  Bitmap finishes[finish_count];
  Bitmap sky;    ///< Half of the way round, from high up to the horizon.
  Bitmap grain;  ///< Detail for the ground, around a mid grey.
};

Art paint_art();

}  // namespace dtexl::city
