// ETC2 and EAC, as the Khronos Data Format Specification gives them. Bits are numbered as they are there.
#include <algorithm>
#include <cstdlib>

#include "models/texture/codecs/blocks.h"

namespace dtexl::codecs {
namespace {

using Rgb = std::array<int, 3>;
using Palette = std::array<std::uint32_t, 4>;

/// The index that is transparent black in a punch-through block that is not opaque.
constexpr unsigned hole = 2;

class Bits {
public:
  explicit Bits(const std::uint8_t* block) {
    for (unsigned i = 0; i < 8; ++i) word_ = word_ << 8 | block[i];
  }

  int operator()(int high, int low) const {
    return static_cast<int>(word_ >> low & ((2U << (high - low)) - 1));
  }
  int operator()(int bit) const { return (*this)(bit, bit); }

private:
  std::uint64_t word_ = 0;
};

/// A block's indices run down its columns.
template <class TexelAt>
Texels by_columns(TexelAt texel_at) {
  Texels texels;
  for (int i = 0; i < 16; ++i) texels[i % 4 * 4 + i / 4] = texel_at(i);
  return texels;
}

/// Repeats the high bits of `value` below it.
int widen(int value, int bits, int to_bits = 8) {
  return value << (to_bits - bits) | value >> (2 * bits - to_bits);
}

Rgb widen(const Rgb& color, int bits) {
  return {widen(color[0], bits), widen(color[1], bits), widen(color[2], bits)};
}

std::uint32_t paint(const Rgb& color, int brighter = 0) {
  std::uint32_t texel = 0xff000000;
  for (unsigned c = 0; c < 3; ++c) texel |= std::clamp(color[c] + brighter, 0, 255) << 8 * c;
  return texel;
}

int color_index(const Bits& bits, int texel) { return bits(16 + texel) << 1 | bits(texel); }

/// The individual and differential modes.
Texels two_halves(const Bits& bits, const Rgb& first, const Rgb& second, bool opaque) {
  const auto palette = [&](const Rgb& base, int table) -> Palette {
    constexpr int small[] = {2, 5, 9, 13, 18, 24, 33, 47}, large[] = {8, 17, 29, 42, 60, 80, 106, 183};
    return {paint(base, opaque ? small[table] : 0), paint(base, large[table]),
            opaque ? paint(base, -small[table]) : 0, paint(base, -large[table])};
  };
  const std::array halves{palette(first, bits(39, 37)), palette(second, bits(36, 34))};
  const int half_bit = bits(32) != 0 ? 1 : 3;  // the high bit of y, or of x
  return by_columns([&](int i) { return halves[i >> half_bit & 1][color_index(bits, i)]; });
}

constexpr int distances[] = {3, 6, 11, 16, 23, 32, 41, 64};

Palette t_mode(const Bits& bits) {
  const Rgb first = widen({bits(60, 59) << 2 | bits(57, 56), bits(55, 52), bits(51, 48)}, 4);
  const Rgb second = widen({bits(47, 44), bits(43, 40), bits(39, 36)}, 4);
  const int distance = distances[bits(35, 34) << 1 | bits(32)];
  return {paint(first), paint(second, distance), paint(second), paint(second, -distance)};
}

Palette h_mode(const Bits& bits) {
  const Rgb first = widen({bits(62, 59), bits(58, 56) << 1 | bits(52), bits(51) << 3 | bits(49, 47)}, 4);
  const Rgb second = widen({bits(46, 43), bits(42, 39), bits(38, 35)}, 4);
  const int distance = distances[bits(34) << 2 | bits(32) << 1 | (first >= second ? 1 : 0)];
  return {paint(first, distance), paint(first, -distance), paint(second, distance), paint(second, -distance)};
}

Texels from_palette(const Bits& bits, Palette palette, bool opaque) {
  if (!opaque) palette[hole] = 0;
  return by_columns([&](int i) { return palette[color_index(bits, i)]; });
}

Texels planar(const Bits& bits) {
  const auto corner = [](int r, int g, int b) { return Rgb{widen(r, 6), widen(g, 7), widen(b, 6)}; };
  const Rgb origin =
      corner(bits(62, 57), bits(56) << 6 | bits(54, 49), bits(48) << 5 | bits(44, 43) << 3 | bits(41, 39));
  const Rgb right = corner(bits(38, 34) << 1 | bits(32), bits(31, 25), bits(24, 19));
  const Rgb below = corner(bits(18, 13), bits(12, 6), bits(5, 0));
  return by_columns([&](int i) {
    Rgb color;
    for (unsigned c = 0; c < 3; ++c) {
      color[c] = origin[c] + ((i / 4 * (right[c] - origin[c]) + i % 4 * (below[c] - origin[c]) + 2) >> 2);
    }
    return paint(color);
  });
}

/// A differential block, unless a channel's sum overflows: that is how ETC2 names its three other modes.
Texels differential(const Bits& bits, bool opaque) {
  Rgb first, second;
  for (int c = 0; c < 3; ++c) {
    first[c] = bits(63 - 8 * c, 59 - 8 * c);
    second[c] = first[c] + (bits(58 - 8 * c, 56 - 8 * c) ^ 4) - 4;
  }
  const auto overflows = [&](unsigned c) { return second[c] < 0 || second[c] > 31; };
  if (overflows(0)) return from_palette(bits, t_mode(bits), opaque);
  if (overflows(1)) return from_palette(bits, h_mode(bits), opaque);
  if (overflows(2)) return planar(bits);
  return two_halves(bits, widen(first, 5), widen(second, 5), opaque);
}

/// `value_of` turns a modifier into a texel.
template <class ValueOf>
Texels eac(const Bits& bits, ValueOf value_of) {
  // The four modifiers that are not negative. Each of the others is the complement of one.
  constexpr int tables[16][4] = {{2, 5, 8, 14}, {2, 6, 9, 12}, {1, 4, 7, 12}, {1, 3, 5, 12},
                                 {2, 5, 7, 11}, {2, 6, 8, 10}, {3, 6, 7, 10}, {2, 4, 7, 10},
                                 {1, 5, 7, 9},  {1, 4, 7, 9},  {1, 3, 7, 9},  {1, 4, 6, 9},
                                 {2, 3, 6, 9},  {0, 1, 2, 9},  {3, 5, 7, 8},  {2, 4, 6, 8}};
  std::array<std::uint32_t, 8> values;
  for (unsigned i = 0; i < 4; ++i) {
    const int modifier = tables[bits(51, 48)][i];
    values[i] = value_of(~modifier);
    values[4 + i] = value_of(modifier);
  }
  return by_columns([&](int i) { return values[bits(47 - 3 * i, 45 - 3 * i)]; });
}

int step_of_11_bits(const Bits& bits) { return std::max(8 * bits(55, 52), 1); }

}  // namespace

Texels etc2_color(const std::uint8_t* block) {
  const Bits bits(block);
  if (bits(33) != 0) return differential(bits, true);
  return two_halves(bits, widen({bits(63, 60), bits(55, 52), bits(47, 44)}, 4),
                    widen({bits(59, 56), bits(51, 48), bits(43, 40)}, 4), true);
}

Texels etc2_punch_through(const std::uint8_t* block) {
  const Bits bits(block);
  return differential(bits, bits(33) != 0);
}

Texels eac_alpha(const std::uint8_t* block) {
  const Bits bits(block);
  return eac(bits, [&](int modifier) { return std::clamp(bits(63, 56) + modifier * bits(55, 52), 0, 255); });
}

Texels eac_unorm16(const std::uint8_t* block) {
  const Bits bits(block);
  return eac(bits, [&](int modifier) {
    return widen(std::clamp(8 * bits(63, 56) + 4 + modifier * step_of_11_bits(bits), 0, 2047), 11, 16);
  });
}

Texels eac_snorm16(const std::uint8_t* block) {
  const Bits bits(block);
  const int base = std::max((bits(63, 56) ^ 128) - 128, -127);
  return eac(bits, [&](int modifier) {
    const int value = 8 * base + modifier * step_of_11_bits(bits);
    const int magnitude = widen(std::min(std::abs(value), 1023), 10, 15);
    return (value < 0 ? -magnitude : magnitude) & 0xffff;
  });
}

}  // namespace dtexl::codecs
