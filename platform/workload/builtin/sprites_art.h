#pragma once

#include "platform/workload/builtin/canvas.h"

namespace dtexl::sprites {

inline constexpr float atlas_side = 512;

// Where things lie in the atlas, in texels.
inline constexpr Area tree{0, 0, 256, 320}, cloud{256, 0, 256, 128}, bush{256, 128, 256, 128};
inline constexpr Area hero{256, 256, 128, 128}, fern{384, 256, 128, 128};
inline constexpr Area coin{0, 320, 64, 64}, slime{64, 320, 64, 64}, crate{128, 320, 64, 64},
    flower{192, 320, 64, 64};
/// Each tile has a margin that continues it, so that filtering shows no seams.
inline constexpr Area turf{16, 400, 96, 96}, soil{144, 400, 96, 96};
inline constexpr Area mushroom{256, 384, 128, 128}, foot{384, 384, 64, 64};

struct Art {
  Bitmap sky;
  Bitmap mountains, forest;  ///< Strips that repeat from side to side.
  Bitmap ripples;            ///< Red and green are a slope, and blue is foam.
  Bitmap atlas;
};

Art paint_art();

}  // namespace dtexl::sprites
