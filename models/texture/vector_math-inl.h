// Vector log2 and exp2 from correctly rounded operations alone, so that every target gives the same bits.
// Include it after hwy/foreach_target.h.
#if defined(DTEXL_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTEXL_VECTOR_MATH_INL_H
#undef DTEXL_VECTOR_MATH_INL_H
#else
#define DTEXL_VECTOR_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The coefficients start from the constant term.
template <class D, class... Higher>
HWY_INLINE hn::Vec<D> Horner(D d, [[maybe_unused]] hn::Vec<D> x, float constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return Set(d, constant);
  } else {
    return Set(d, constant) + x * Horner(d, x, higher...);
  }
}

/// Within 2 ulp, and exact at powers of two. Zero gives -infinity, and a negative number NaN.
template <class D>
HWY_INLINE hn::Vec<D> Log2(D d, hn::Vec<D> x) {
  const hn::RebindToSigned<D> di;
  const auto denormal = x < Set(d, 0x1p-126F);
  const auto bits = BitCast(di, IfThenElse(denormal, x * Set(d, 0x1p24F), x));

  // x = 2^exponent (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const auto exponent = hn::ShiftRight<23>(bits - Set(di, 0x3f3504f3));
  const auto f = BitCast(d, bits - hn::ShiftLeft<23>(exponent)) - Set(d, 1);
  const auto whole = ConvertTo(d, exponent) - IfThenElseZero(denormal, Set(d, 24));

  // ln(1 + f) = 2 atanh(s) = f - s (f - tail). Keeping f apart, which is exact, halves the error.
  const auto s = f / (Set(d, 2) + f);
  const auto tail = s * s * Horner(d, s * s, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
  const auto shortfall = s * (f - tail);
  const auto excess = Set(d, static_cast<float>(std::numbers::log2e - 1));
  const auto result = whole + (f + ((f - shortfall) * excess - shortfall));

  const auto special = IfThenElse(x == Zero(d), Neg(Inf(d)), NaN(d));
  return IfThenElse(x > Zero(d), IfThenElse(x == Inf(d), x, result), special);
}

/// Within 2 ulp, and exact at integers. Overflows to infinity, and underflows through the denormals.
template <class D>
HWY_INLINE hn::Vec<D> Exp2(D d, hn::Vec<D> x) {
  const hn::RebindToSigned<D> di;
  const auto limited = Min(IfThenElse(x > Set(d, -160), x, Set(d, -160)), Set(d, 160));
  const auto whole = NearestInt(limited);
  // The Taylor series: (ln 2)^n / n!.
  const auto mantissa =
      Horner(d, limited - ConvertTo(d, whole), 1.0F, 0.693147181F, 0.240226507F, 5.55041087e-2F,
             9.61812911e-3F, 1.33335581e-3F, 1.54035304e-4F, 1.52527338e-5F);

  // Two factors, since 2^whole itself need not be a normal float.
  const auto half = hn::ShiftRight<1>(whole);
  const auto first = BitCast(d, hn::ShiftLeft<23>(half + Set(di, 127)));
  const auto second = BitCast(d, hn::ShiftLeft<23>(whole - half + Set(di, 127)));
  return IfThenElse(IsNaN(x), NaN(d), mantissa * first * second);
}

}  // namespace dtexl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
