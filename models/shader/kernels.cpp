#include "models/shader/kernels.h"

#include <cmath>
#include <numbers>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/shader/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "models/texture/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE {
namespace {

using tgsi::Alu;
using tgsi::Op;

constexpr hn::CappedTag<float, widest_lanes> floats;
constexpr hn::RebindToSigned<decltype(floats)> ints;
constexpr hn::RebindToUnsigned<decltype(floats)> uints;
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;
using Uints = hn::Vec<decltype(uints)>;
using Truths = hn::Mask<decltype(floats)>;

HWY_INLINE Floats all(float value) { return hn::Set(floats, value); }
HWY_INLINE Truths differ(Floats a, Floats b) { return hn::Not(hn::Eq(a, b)); }
HWY_INLINE Floats one_if(Truths truths) { return hn::IfThenElseZero(truths, all(1)); }

/// Both prefer a number to a NaN, on every CPU.
HWY_INLINE Floats least(Floats a, Floats b) {
  return hn::IfThenElse(hn::Or(hn::Lt(a, b), hn::IsNaN(b)), a, b);
}
HWY_INLINE Floats most(Floats a, Floats b) {
  return hn::IfThenElse(hn::Or(hn::Gt(a, b), hn::IsNaN(b)), a, b);
}

/// Both saturate, and give 0 for a NaN.
HWY_INLINE Ints to_int(Floats a) { return hn::ConvertTo(ints, hn::IfThenZeroElse(hn::IsNaN(a), a)); }
HWY_INLINE Ints to_uint(Floats a) {
  const Floats top_bit = hn::IfThenElseZero(hn::Ge(a, all(0x1p31F)), all(0x1p31F));
  const Ints rest = hn::ConvertTo(ints, hn::IfThenElseZero(hn::Gt(a, all(0)), hn::Sub(a, top_bit)));
  return hn::Or(rest, hn::ShiftLeft<31>(hn::BitCast(ints, hn::VecFromMask(floats, hn::Gt(top_bit, all(0))))));
}

/// Each half converts exactly, so the sum rounds once.
HWY_INLINE Floats from_uint(Uints a) {
  const Floats high = hn::ConvertTo(floats, hn::BitCast(ints, hn::ShiftRight<16>(a)));
  const Floats low = hn::ConvertTo(floats, hn::BitCast(ints, hn::And(a, hn::Set(uints, 0xffff))));
  return hn::Add(hn::Mul(high, all(65536)), low);
}

/// Odd minus even elements, of floats for neighbours in a row, or of doubles for the two rows of a quad.
template <class Element>
HWY_INLINE Floats difference(Floats a) {
  const auto elements = hn::BitCast(hn::Repartition<Element, decltype(floats)>(), a);
  return hn::Sub(hn::BitCast(floats, hn::DupOdd(elements)), hn::BitCast(floats, hn::DupEven(elements)));
}

/// Past this, a multiple of the leading parts of pi/2 no longer fits a float.
constexpr float large_angle = 8192;

HWY_NOINLINE void reduce_large_angles(float* angles) {
  for (std::size_t i = 0; i < hn::Lanes(floats); ++i) {
    // A remainder is exact, so every C library gives the same.
    if (std::abs(angles[i]) > large_angle)
      angles[i] = static_cast<float>(std::remainder(angles[i], 2 * std::numbers::pi));
  }
}

/// sin(angle + quarter_turns * pi/2), from Taylor series about the nearest multiple of pi/2.
HWY_INLINE Floats sine_of(Floats angle, int quarter_turns) {
  if (!hn::AllFalse(floats, hn::Gt(hn::Abs(angle), all(large_angle)))) {
    HWY_ALIGN float angles[widest_lanes];
    hn::Store(angle, floats, angles);
    reduce_large_angles(angles);
    angle = hn::Load(floats, angles);
  }
  constexpr double half_pi = std::numbers::pi / 2, first = 0x1.92p0, second = 0x1.fb4p-12;
  const Floats turns = hn::Round(hn::Mul(angle, all(1 / half_pi)));
  Floats r = angle;
  for (const double part : {first, second, half_pi - first - second})
    r = hn::Sub(r, hn::Mul(turns, all(part)));

  const Floats r2 = hn::Mul(r, r);
  const Floats sine =
      hn::Mul(r, Horner(floats, r2, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880));
  const Floats cosine = Horner(floats, r2, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320);
  const Ints quadrant = hn::Add(to_int(turns), hn::Set(ints, quarter_turns));
  const Floats magnitude =
      hn::IfThenElse(hn::RebindMask(floats, hn::TestBit(quadrant, hn::Set(ints, 1))), cosine, sine);
  return hn::Xor(magnitude, hn::BitCast(floats, hn::ShiftLeft<31>(hn::ShiftRight<1>(quadrant))));
}

/// What vector units lack. Division by 0 gives all ones, except that a signed quotient is 0.
template <Alu alu>
std::uint32_t scalar_meaning(std::uint64_t u, std::uint64_t v) {
  const std::int64_t i = static_cast<std::int32_t>(u), j = static_cast<std::int32_t>(v);
  if (alu == Alu::int_divide) return j == 0 ? 0 : i / j;
  if (alu == Alu::int_remainder) return j == 0 ? -1 : i % j;
  if (alu == Alu::int_multiply_high) return i * j >> 32;
  if (alu == Alu::uint_divide) return v == 0 ? ~0U : u / v;
  if (alu == Alu::uint_remainder) return v == 0 ? ~0U : u % v;
  return u * v >> 32;
}

template <Alu alu>
HWY_INLINE Uints lane_by_lane(Uints u, Uints v) {
  HWY_ALIGN std::uint32_t left[widest_lanes], right[widest_lanes];
  hn::Store(u, uints, left);
  hn::Store(v, uints, right);
  for (std::size_t i = 0; i < hn::Lanes(uints); ++i) left[i] = scalar_meaning<alu>(left[i], right[i]);
  return hn::Load(uints, left);
}

/// The sources are a, b and c as floats; the first two are also i and j as signed integers, and u and v as
/// unsigned. The result may be of any of those types.
template <Alu alu>
HWY_INLINE auto meaning(Floats a, [[maybe_unused]] Floats b, [[maybe_unused]] Floats c) {
  using namespace hn;
  using enum Alu;
  [[maybe_unused]] const Ints i = BitCast(ints, a), j = BitCast(ints, b);
  [[maybe_unused]] const Uints u = BitCast(uints, a), v = BitCast(uints, b);
  // clang-format off
  if constexpr (alu == move)             return a;
  if constexpr (alu == negate)           return Neg(a);
  if constexpr (alu == absolute)         return Abs(a);
  if constexpr (alu == saturate)         return IfThenElseZero(Gt(a, all(0)), Min(a, all(1)));
  if constexpr (alu == sign)             return Sub(one_if(Gt(a, all(0))), one_if(Lt(a, all(0))));
  if constexpr (alu == floor)            return Floor(a);
  if constexpr (alu == ceil)             return Ceil(a);
  if constexpr (alu == truncate)         return Trunc(a);
  if constexpr (alu == round)            return Round(a);
  if constexpr (alu == fraction)         return Sub(a, Floor(a));
  if constexpr (alu == add)              return Add(a, b);
  if constexpr (alu == subtract)         return Sub(a, b);
  if constexpr (alu == multiply)         return Mul(a, b);
  if constexpr (alu == divide)           return Div(a, b);
  if constexpr (alu == multiply_add)     return Add(Mul(a, b), c);
  if constexpr (alu == blend)            return Add(Mul(a, b), Mul(Sub(all(1), a), c));
  if constexpr (alu == min)              return least(a, b);
  if constexpr (alu == max)              return most(a, b);
  if constexpr (alu == reciprocal)       return Div(all(1), a);
  if constexpr (alu == sqrt)             return Sqrt(a);
  if constexpr (alu == inverse_sqrt)     return Div(all(1), Sqrt(a));
  if constexpr (alu == exp2)             return Exp2(floats, a);
  if constexpr (alu == log2)             return Log2(floats, a);
  if constexpr (alu == power)            return Exp2(floats, IfThenZeroElse(Eq(b, all(0)), Mul(b, Log2(floats, a))));
  if constexpr (alu == sine)             return sine_of(a, 0);
  if constexpr (alu == cosine)           return sine_of(a, 1);
  if constexpr (alu == ddx)              return difference<std::uint32_t>(a);
  if constexpr (alu == ddy)              return difference<std::uint64_t>(a);
  if constexpr (alu == less)             return VecFromMask(floats, Lt(a, b));
  if constexpr (alu == at_least)         return VecFromMask(floats, Ge(a, b));
  if constexpr (alu == equal)            return VecFromMask(floats, Eq(a, b));
  if constexpr (alu == unequal)          return VecFromMask(floats, differ(a, b));
  if constexpr (alu == set_less)         return one_if(Lt(a, b));
  if constexpr (alu == set_at_least)     return one_if(Ge(a, b));
  if constexpr (alu == set_equal)        return one_if(Eq(a, b));
  if constexpr (alu == set_unequal)      return one_if(differ(a, b));
  if constexpr (alu == select_negative)  return IfThenElse(Lt(a, all(0)), b, c);
  if constexpr (alu == select)           return IfThenElse(RebindMask(floats, Eq(i, Zero(ints))), c, b);
  if constexpr (alu == float_to_int)     return to_int(a);
  if constexpr (alu == float_to_uint)    return to_uint(a);
  if constexpr (alu == int_to_float)     return ConvertTo(floats, i);
  if constexpr (alu == uint_to_float)    return from_uint(u);
  if constexpr (alu == bit_not)          return Not(u);
  if constexpr (alu == bit_and)          return And(u, v);
  if constexpr (alu == bit_or)           return Or(u, v);
  if constexpr (alu == bit_xor)          return Xor(u, v);
  if constexpr (alu == shift_left)       return Shl(u, And(v, Set(uints, 31)));
  if constexpr (alu == int_shift_right)  return Shr(i, And(j, Set(ints, 31)));
  if constexpr (alu == uint_shift_right) return Shr(u, And(v, Set(uints, 31)));
  if constexpr (alu == int_negate)       return Sub(Zero(uints), u);
  if constexpr (alu == int_absolute)     return Abs(i);
  if constexpr (alu == int_sign)         return Min(Max(i, Set(ints, -1)), Set(ints, 1));
  if constexpr (alu == int_add)          return Add(u, v);
  if constexpr (alu == int_multiply)     return Mul(u, v);
  if constexpr (alu == int_min)          return Min(i, j);
  if constexpr (alu == int_max)          return Max(i, j);
  if constexpr (alu == uint_min)         return Min(u, v);
  if constexpr (alu == uint_max)         return Max(u, v);
  if constexpr (alu == int_less)         return VecFromMask(ints, Lt(i, j));
  if constexpr (alu == int_at_least)     return Not(VecFromMask(ints, Lt(i, j)));
  if constexpr (alu == int_equal)        return VecFromMask(ints, Eq(i, j));
  if constexpr (alu == int_unequal)      return Not(VecFromMask(ints, Eq(i, j)));
  if constexpr (alu == uint_less)        return VecFromMask(uints, Lt(u, v));
  if constexpr (alu == uint_at_least)    return Not(VecFromMask(uints, Lt(u, v)));
  if constexpr (alu >= int_divide)       return lane_by_lane<alu>(u, v);
  // clang-format on
}

HWY_INLINE Floats load(const float* memory, tgsi::Operand operand, std::size_t lane) {
  return hn::Load(floats, memory + operand.offset + (lane & operand.lane_mask));
}

template <Alu alu>
void compute(float* memory, const Op& op, unsigned lanes) {
  const tgsi::Operand a = op.source[0], b = op.source[1], c = op.source[2];
  float* result = memory + op.result;
  for (std::size_t i = 0; i < lanes; i += hn::Lanes(floats)) {
    const auto value = meaning<alu>(load(memory, a, i), load(memory, b, i), load(memory, c, i));
    hn::Store(hn::BitCast(floats, value), floats, result + i);
  }
}

void select_active(float* memory, const Op& op, unsigned lanes, const tgsi::LaneSet& active) {
  const tgsi::Operand a = op.source[0], b = op.source[1];
  float* result = memory + op.result;
  const Uints lane_bits = hn::Shl(hn::Set(uints, 1), hn::Iota(uints, 0));
  for (unsigned i = 0; i < lanes; i += hn::Lanes(floats)) {
    const auto chosen = hn::TestBit(hn::Set(uints, static_cast<std::uint32_t>(active.from(i))), lane_bits);
    hn::Store(hn::IfThenElse(hn::RebindMask(floats, chosen), load(memory, a, i), load(memory, b, i)), floats,
              result + i);
  }
}

tgsi::LaneSet nonzero_lanes(const float* memory, tgsi::Operand operand, unsigned lanes) {
  tgsi::LaneSet set;
  for (unsigned i = 0; i < lanes; i += hn::Lanes(floats)) {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(ints, hn::Ne(hn::BitCast(ints, load(memory, operand, i)), hn::Zero(ints)), bits);
    set.add_from(i, bits[0] | bits[1] << 8);
  }
  return set;
}

template <std::size_t... alu>
constexpr tgsi::Kernels make_kernels(std::index_sequence<alu...> /*all*/) {
  return {{compute<static_cast<Alu>(alu)>...}, select_active, nonzero_lanes};
}

}  // namespace

const tgsi::Kernels* shader_kernels() {
  static constexpr auto kernels =
      make_kernels(std::make_index_sequence<static_cast<std::size_t>(Alu::count)>());
  return &kernels;
}

}  // namespace dtexl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl {

HWY_EXPORT(shader_kernels);

const tgsi::Kernels& tgsi::kernels_for_this_cpu() { return *HWY_DYNAMIC_DISPATCH(shader_kernels)(); }

}  // namespace dtexl
#endif
