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

/// Rounds to nearest, ties to even.
HWY_INLINE Ints float_to_half(Floats x) {
  const Ints magnitude = BitCast(di, Abs(x));
  const Ints odd = hn::ShiftRight<13>(magnitude) & ints(1);
  const Ints normal =
      Min(hn::ShiftRight<13>(magnitude + ints(0xfff - half_rebias) + odd), ints(half_infinity));
  const Ints denormal = NearestInt(Abs(x) * floats(0x1p24F));
  const Ints number = IfThenElse(magnitude < ints(half_rebias + (1 << 23)), denormal, normal);
  const Ints sign = hn::ShiftRight<16>(BitCast(di, x)) & ints(0x8000);
  return IfThenElse(magnitude > ints(0x7f800000), ints(0x7e00), number | sign);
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

HWY_INLINE Floats decode(Encoding encoding, Channel channel, Ints word) {
  const Ints code = code_of(channel, word);
  if (encoding == Encoding::unorm) return to_floats(code) / to_floats(ints(largest_code(channel)));
  if (encoding == Encoding::srgb) return srgb_to_linear(to_floats(code));
  return channel.bits == 16 ? half_to_float(code) : BitCast(df, code);
}

/// The result is in place within its word.
HWY_INLINE Ints encode(Encoding encoding, Channel channel, Floats value) {
  Ints code;
  if (encoding == Encoding::floating) {
    code = channel.bits == 16 ? float_to_half(value) : BitCast(di, value);
  } else {
    const Floats unit = encoding == Encoding::srgb ? linear_to_srgb(saturate(value)) : saturate(value);
    code = NearestInt(unit * to_floats(ints(largest_code(channel))));
  }
  return ShiftLeftSame(code, channel.shift % 32);
}

}  // namespace dtexl::HWY_NAMESPACE::texturing
HWY_AFTER_NAMESPACE();

#endif
