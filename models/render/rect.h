#pragma once

#include <algorithm>

#include "models/texture/image.h"

namespace dtexl::render {

/// The pixels from (x0, y0) up to, but without, (x1, y1).
struct Rect {
  int x0 = 0, y0 = 0, x1 = 0, y1 = 0;

  bool empty() const { return x0 >= x1 || y0 >= y1; }
  int width() const { return x1 - x0; }
  int height() const { return y1 - y0; }

  Rect operator&(const Rect& other) const {
    return {std::max(x0, other.x0), std::max(y0, other.y0), std::min(x1, other.x1), std::min(y1, other.y1)};
  }
};

/// A pixel's place in a tile's buffers, where a quad, and a block of four quads, is contiguous.
inline unsigned morton_index(unsigned x, unsigned y) {
  return dtexl_spread_bits(x) + 2 * dtexl_spread_bits(y);
}

/// The x of a Morton index below 2^14. Its y is that of the index shifted right by one.
constexpr unsigned morton_x(unsigned index) {
  index &= 0x5555U;
  index = (index | index >> 1) & 0x3333U;
  index = (index | index >> 2) & 0x0f0fU;
  return (index | index >> 4) & 0xffU;
}

}  // namespace dtexl::render
