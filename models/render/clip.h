#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/render/job.h"

namespace dtexl::render {

inline constexpr int subpixel_bits = 8;
inline constexpr int subpixels = 1 << subpixel_bits;

// The half-spaces that a vertex can lie outside.
inline constexpr std::uint16_t outside_sides = 0xf;  ///< Left, right and so on: these cull, but never clip.
inline constexpr std::uint16_t outside_near = 1U << 4;
inline constexpr std::uint16_t outside_far = 1U << 5;
inline constexpr std::uint16_t outside_user_plane = 1U << 6;   ///< The first of eight.
inline constexpr std::uint16_t outside_guard_band = 1U << 14;  ///< On any side, or behind the eye.
inline constexpr std::uint16_t not_finite = 1U << 15;

/// A vertex in window space.
struct WindowVertex {
  std::int32_t x = 0, y = 0;  ///< In sub-pixels, from the centre of the first pixel.
  float z = 0, inverse_w = 0;
  std::uint32_t varyings = 0;  ///< Where its values start in Geometry::varyings.
  float point_size = 0;
  std::uint16_t outside = 0;
  bool edge = true;  ///< The edge that leaves it is drawn in the unfilled polygon modes.
};

using ClipDistances = std::array<float, DTEXL_MAX_CLIP_PLANES>;

/// Finds which sides of the view volume a position is outside, and its place in the window.
/// False if it is too far out to have one.
bool project(const std::array<float, 4>& position, const dtexl_raster_state& raster, WindowVertex& vertex);

/// A vertex of a primitive that is being clipped.
struct ClipVertex {
  std::array<double, 4> position{};
  std::array<double, 3> weights{};  ///< Of the primitive's own corners.
  bool edge = true;
};

/// Cuts a line (two vertices) or a polygon to the guard band and to the planes in `outside`.
/// An edge is cut at the same point whichever primitive it belongs to.
void clip(std::vector<ClipVertex>& vertices, std::vector<ClipVertex>& scratch, std::uint16_t outside,
          const std::array<ClipDistances, 3>& distances, const dtexl_raster_state& raster);

}  // namespace dtexl::render
