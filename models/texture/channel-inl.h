// One channel of a vector of texels, between its bits and a linear float.
#if defined(DTEXL_CHANNEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTEXL_CHANNEL_INL_H
#undef DTEXL_CHANNEL_INL_H
#else
#define DTEXL_CHANNEL_INL_H
#endif

#include <hwy/highway.h>

#include "models/texture/format.h"
#include "models/texture/lanes.h"
#include "models/texture/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE::texturing {

using FloatTag = hn::CappedTag<float, widest_lanes>;
using IntTag = hn::RebindToSigned<FloatTag>;
using WordTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Mask = hn::Mask<IntTag>;
inline constexpr FloatTag df;
inline constexpr IntTag di;
inline constexpr WordTag du;
inline constexpr unsigned vector_lanes = hn::MaxLanes(df);

HWY_INLINE Floats floats(float value) { return Set(df, value); }
HWY_INLINE Ints ints(std::int32_t value) { return Set(di, value); }
HWY_INLINE Floats to_floats(Ints value) { return ConvertTo(df, value); }
HWY_INLINE Floats select(Mask mask, Floats yes, Floats no) {
  return IfThenElse(RebindMask(df, mask), yes, no);
}

/// NaN gives `low` on every target.
HWY_INLINE Floats limit(Floats x, Floats low, Floats high) { return Min(IfThenElse(x > low, x, low), high); }
HWY_INLINE Floats saturate(Floats x) { return limit(x, floats(0), floats(1)); }

// The two sRGB curves are good to 4e-6 and exact at 0 and 1. Roots take the steep part out of each power,
// and what remains is interpolated at Chebyshev nodes. This is quicker than gathering from a table.

HWY_INLINE Floats srgb_to_linear(Floats code) {
  const Floats base = floats(1) + (code - floats(255)) * floats(1 / (255 * 1.055F));
  const Floats power = Horner(df, Sqrt(base) - floats(1), 1.0F, 0.799975942F, -0.0809490735F, 0.021638142F,
                              -0.0639699671F, -0.0820045082F, -0.0821932302F);  // root^0.8
  return IfThenElse(code < floats(11), code * floats(1 / (255 * 12.92F)), base * base * power);
}

HWY_INLINE Floats linear_to_srgb(Floats x) {
  const Floats power = Horner(df, Sqrt(Sqrt(x)) - floats(1), 1.0F, 1.66668886F, 0.556352573F, -0.053805027F,
                              0.0528719527F, 0.0496136171F, 0.0484717059F);  // root^(5/3)
  return IfThenElse(x < floats(0.0031308F), x * floats(12.92F), power * floats(1.055F) - floats(0.055F));
}

inline constexpr std::int32_t half_rebias = (127 - 15) << 23;
inline constexpr std::int32_t half_infinity = 0x7c00;

HWY_INLINE Floats half_to_float(Ints half) {
  const Ints magnitude = half & ints(0x7fff);
  const Ints rebias = IfThenElse(magnitude < ints(half_infinity), ints(half_rebias), ints(2 * half_rebias));
  const Ints normal = hn::ShiftLeft<13>(magnitude) + rebias;
  const Ints denormal = BitCast(di, to_floats(magnitude) * floats(0x1p-24F));
  const Ints sign = hn::ShiftLeft<16>(half ^ magnitude);
  return BitCast(df, IfThenElse(magnitude < ints(0x400), denormal, normal) | sign);
}

/// The magnitude of `x` with a half's exponent and `mantissa_bits` more, rounded to nearest, ties to even.
/// It may lie past the largest such number.
HWY_INLINE Ints round_magnitude(Floats x, int mantissa_bits) {
  const int dropped = 23 - mantissa_bits;
  const Ints magnitude = BitCast(di, Abs(x));
  const Ints odd = ShiftRightSame(magnitude, dropped) & ints(1);
  const Ints normal = ShiftRightSame(magnitude + ints((1 << (dropped - 1)) - 1 - half_rebias) + odd, dropped);
  const Ints denormal = NearestInt(Abs(x) * floats(1 << (14 + mantissa_bits)));
  return IfThenElse(magnitude < ints(half_rebias + (1 << 23)), denormal, normal);
}

HWY_INLINE Ints float_to_half(Floats x) {
  const Ints number = Min(round_magnitude(x, 10), ints(half_infinity));
  const Ints sign = hn::ShiftRight<16>(BitCast(di, x)) & ints(0x8000);
  return IfThenElse(RebindMask(di, IsNaN(x)), ints(0x7e00), number | sign);
}

/// As OpenGL asks, a negative number gives 0, and a finite one stays finite.
HWY_INLINE Ints float_to_unsigned(Floats x, int bits) {
  const int infinity = half_infinity >> (15 - bits);
  const Ints largest = IfThenElse(RebindMask(di, x == Inf(df)), ints(infinity), ints(infinity - 1));
  const Ints number =
      IfThenElseZero(RebindMask(di, x > floats(0)), Min(round_magnitude(x, bits - 5), largest));
  return IfThenElse(RebindMask(di, IsNaN(x)), ints(0x7e00 >> (15 - bits)), number);
}

constexpr std::int32_t largest_code(Channel channel) {
  return static_cast<std::int32_t>((std::uint64_t{1} << channel.bits) - 1);
}

/// The bits of a channel that is present, within its 32-bit word.
constexpr std::int32_t bits_in_word(Channel channel) { return largest_code(channel) << channel.shift % 32; }

/// `word` is the 32 bits of each texel that hold the channel.
HWY_INLINE Ints code_of(Channel channel, Ints word) {
  return ShiftRightSame(word, channel.shift % 32) & ints(largest_code(channel));
}

HWY_INLINE Ints signed_code_of(Channel channel, Ints word) {
  return ShiftRightSame(ShiftLeftSame(word, 32 - channel.bits - channel.shift % 32), 32 - channel.bits);
}

constexpr std::int32_t largest_signed_code(Channel channel) {
  return static_cast<std::int32_t>((1U << (channel.bits - 1)) - 1);
}

HWY_INLINE Floats decode(Encoding encoding, Channel channel, Ints word) {
  const Ints code = code_of(channel, word);
  if (encoding == Encoding::unorm) return to_floats(code) / to_floats(ints(largest_code(channel)));
  if (encoding == Encoding::srgb) return srgb_to_linear(to_floats(code));
  if (encoding == Encoding::floating && channel.bits < 32) {
    return half_to_float(channel.bits == 16 ? code : ShiftLeftSame(code, 15 - channel.bits));
  }
  if (encoding == Encoding::floating || encoding == Encoding::uint) return BitCast(df, code);
  if (encoding == Encoding::shared_exponent) {
    const Ints exponent = code_of({27, 5}, word) + ints(127 - 15 - channel.bits);
    return to_floats(code) * BitCast(df, hn::ShiftLeft<23>(exponent));
  }
  const Ints number = signed_code_of(channel, word);
  if (encoding == Encoding::sint) return BitCast(df, number);
  return Max(to_floats(number) / floats(largest_signed_code(channel)), floats(-1));
}

/// A normalised NaN gives 0.
HWY_INLINE Ints encode_signed(Encoding encoding, Channel channel, Floats value) {
  const std::int32_t largest = largest_signed_code(channel);
  if (encoding == Encoding::sint) return Clamp(BitCast(di, value), ints(-largest - 1), ints(largest));
  return NearestInt(IfThenZeroElse(IsNaN(value), limit(value, floats(-1), floats(1))) * floats(largest));
}

/// The result is in place within its word.
HWY_INLINE Ints encode(Encoding encoding, Channel channel, Floats value) {
  Ints code;
  if (encoding == Encoding::unorm || encoding == Encoding::srgb) {
    const Floats unit = encoding == Encoding::srgb ? linear_to_srgb(saturate(value)) : saturate(value);
    code = NearestInt(unit * to_floats(ints(largest_code(channel))));
  } else if (encoding == Encoding::floating) {
    code = channel.bits == 32   ? BitCast(di, value)
           : channel.bits == 16 ? float_to_half(value)
                                : float_to_unsigned(value, channel.bits);
  } else if (encoding == Encoding::uint) {
    code = BitCast(di, Min(BitCast(du, value), BitCast(du, ints(largest_code(channel)))));
  } else {
    code = encode_signed(encoding, channel, value) & ints(largest_code(channel));
  }
  return ShiftLeftSame(code, channel.shift % 32);
}

}  // namespace dtexl::HWY_NAMESPACE::texturing
HWY_AFTER_NAMESPACE();

#endif
