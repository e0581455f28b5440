// RGTC, as the Khronos Data Format Specification gives it. libsquish can only encode it.
#include <algorithm>
#include <cstring>

#include "models/texture/codecs/blocks.h"

namespace dtexl::codecs {
namespace {

/// A value between the two ends is rounded to the nearest code. There are no ties in fifths or sevenths.
Texels rgtc(const std::uint8_t* block, int first, int second, int least, int most) {
  const int steps = first > second ? 7 : 5;
  std::array<int, 8> values{std::max(first, least), std::max(second, least), 0, 0, 0, 0, least, most};
  for (int i = 1; i < steps; ++i) {
    const int above_least = (steps - i) * (values[0] - least) + i * (values[1] - least);
    values[1 + i] = least + (above_least + steps / 2) / steps;
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, block, sizeof bits);
  Texels texels;
  for (unsigned i = 0; i < 16; ++i) texels[i] = values[bits >> (16 + 3 * i) & 7] & 0xff;
  return texels;
}

}  // namespace

Texels rgtc_unorm8(const std::uint8_t* block) { return rgtc(block, block[0], block[1], 0, 255); }

Texels rgtc_snorm8(const std::uint8_t* block) {
  return rgtc(block, (block[0] ^ 128) - 128, (block[1] ^ 128) - 128, -127, 127);
}

}  // namespace dtexl::codecs
