#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "testbench/unit/texture/support.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "testbench/unit/texture/vector_math_test.cpp"
#include <hwy/foreach_target.h>

#include "models/texture/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE {
namespace {

std::array<float, 2> log2_and_exp2(float x) {
  const hn::CappedTag<float, widest_lanes> d;
  return {GetLane(Log2(d, Set(d, x))), GetLane(Exp2(d, Set(d, x)))};
}

}  // namespace
}  // namespace dtexl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl {
namespace {

HWY_EXPORT(log2_and_exp2);

float log2_of(float x) { return HWY_DYNAMIC_DISPATCH(log2_and_exp2)(x)[0]; }
float exp2_of(float x) { return HWY_DYNAMIC_DISPATCH(log2_and_exp2)(x)[1]; }

double ulps(float result, double exact) {
  const float nearest = std::abs(static_cast<float>(exact));
  if (std::isinf(nearest)) return result == nearest ? 0 : INFINITY;
  return std::abs(result - exact) / (std::nextafter(nearest, INFINITY) - nearest);
}

TEST(VectorMath, IsWithinTwoUlpAndTheSameOnEveryTarget) {
  std::vector<std::vector<float>> results;
  test::on_each_target([&] {
    results.emplace_back();
    for (std::uint32_t bits = 1; bits < 0x7f800000; bits += 200003) {
      const auto x = std::bit_cast<float>(bits);
      const std::array values{log2_of(x), exp2_of(x), exp2_of(-x)};
      ASSERT_LT(ulps(values[0], std::log2(double{x})), 2) << x;
      ASSERT_LT(ulps(values[1], std::exp2(double{x})), 2) << x;
      ASSERT_LT(ulps(values[2], std::exp2(-double{x})), 2) << x;
      results.back().insert(results.back().end(), values.begin(), values.end());
    }
    EXPECT_TRUE(results.back() == results.front());
  });
}

TEST(VectorMath, IsExactAtPowersOfTwo) {
  for (int n = -149; n < 128; ++n) {
    EXPECT_EQ(log2_of(std::ldexp(1.0F, n)), n);
    EXPECT_EQ(exp2_of(n), std::ldexp(1.0F, n));
  }
}

TEST(VectorMath, HandlesSpecialValues) {
  test::on_each_target([] {
    EXPECT_EQ(log2_of(0), -INFINITY);
    EXPECT_EQ(log2_of(-0.0F), -INFINITY);
    EXPECT_EQ(log2_of(INFINITY), INFINITY);
    EXPECT_EQ(exp2_of(-INFINITY), 0);
    EXPECT_EQ(exp2_of(INFINITY), INFINITY);
    for (const float result : {log2_of(-1), log2_of(NAN), exp2_of(NAN)}) EXPECT_TRUE(std::isnan(result));
  });
}

}  // namespace
}  // namespace dtexl
#endif
