#include <cmath>
#include <limits>

#include "testbench/unit/shader/shader_bench.h"

namespace dtexl {
namespace {

using testing::FloatNear;
using testing::Pointwise;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

const Floats awkward_floats{0,    -0.0F,   1,       -1,    0.5F,   -2.5F,    3.5F,      0.3F,
                            7.25, -100.7F, 0x1p31F, 3.9e9, -1e20F, infinity, -infinity, not_a_number};

Floats awkward_integers() {
  Floats values;
  for (const int i :
       {0, 1, -1, 2, -2, 7, -7, 31, 32, 33, 65535, 16777217, 123456789, -987654321, INT32_MAX, INT32_MIN})
    values.push_back(from_bits(i));
  return values;
}

/// The three sources of an instruction in one lane, seen as each type.
struct Args {
  float a, b, c;
  std::uint64_t u = bits_of(a), v = bits_of(b);
  std::int64_t i = static_cast<std::int32_t>(u), j = static_cast<std::int32_t>(v);
};

std::string instruction(const std::string& opcode, unsigned sources) {
  std::string text = opcode + " OUT[0]";
  for (unsigned i = 0; i < sources; ++i) text += ", IN[" + std::to_string(i) + "]";
  return fragment(text);
}

/// Runs every pair of 16 values, and gives each lane's sources and result to `check`.
template <class Check>
void for_all_pairs(const std::string& opcode, unsigned sources, const Floats& values, const Check& check) {
  std::array<Floats, 3> in;
  for (unsigned lane = 0; lane < batch_lanes; ++lane) {
    in[0].push_back(values[lane % 16]);
    in[1].push_back(values[lane / 16]);
    in[2].push_back(values[(lane + lane / 16 + 5) % 16]);
  }
  on_every_target([&] {
    ShaderBench bench{instruction(opcode, sources)};
    for (unsigned i = 0; i < 3; ++i) bench.set(i, 0, in[i]);
    const Floats out = bench.run();
    for (unsigned lane = 0; lane < batch_lanes; ++lane)
      check(Args{in[0][lane], in[1][lane], in[2][lane]}, out[lane]);
  });
}

void expect_float(const std::string& opcode, unsigned sources, float (*formula)(Args),
                  const Floats& values = awkward_floats) {
  for_all_pairs(opcode, sources, values, [&](Args s, float got) {
    const float want = formula(s);
    EXPECT_TRUE(got == want || (std::isnan(got) && std::isnan(want)))
        << opcode << " " << s.a << " " << s.b << " " << s.c << " gave " << got << ", not " << want;
  });
}

template <class Formula>
void expect_bits(const std::string& opcode, unsigned sources, Formula formula,
                 const Floats& values = awkward_integers()) {
  for_all_pairs(opcode, sources, values, [&](Args s, float got) {
    EXPECT_EQ(bits_of(got), static_cast<std::uint32_t>(formula(s))) << opcode << " " << s.u << " " << s.v;
  });
}

Floats result_of(const std::string& body, const Floats& in0, const Floats& in1 = {0, 0, 0, 0}) {
  ShaderBench bench{fragment(body)};
  for (unsigned c = 0; c < 4; ++c) {
    bench.set(0, c, Floats(4, in0[c]));
    bench.set(1, c, Floats(4, in1[c]));
  }
  bench.run();
  return bench.first_lane();
}

TEST(Opcodes, FloatArithmeticRoundsEachStep) {
  expect_float("MOV", 1, [](Args s) { return s.a; });
  expect_float("ADD", 2, [](Args s) { return s.a + s.b; });
  expect_float("MUL_PRECISE", 2, [](Args s) { return s.a * s.b; });
  expect_float("DIV", 2, [](Args s) { return s.a / s.b; });
  expect_float("MAD", 3, [](Args s) { return s.a * s.b + s.c; });
  expect_float("FMA", 3, [](Args s) { return s.a * s.b + s.c; });
  expect_float("LRP", 3, [](Args s) { return s.a * s.b + (1 - s.a) * s.c; });
  expect_float("MIN", 2, [](Args s) { return std::fmin(s.a, s.b); });
  expect_float("MAX", 2, [](Args s) { return std::fmax(s.a, s.b); });
  expect_float("RCP", 1, [](Args s) { return 1 / s.a; });
  expect_float("SQRT", 1, [](Args s) { return std::sqrt(s.a); });
  expect_float("RSQ", 1, [](Args s) { return 1 / std::sqrt(s.a); });
  expect_float("FLR", 1, [](Args s) { return std::floor(s.a); });
  expect_float("CEIL", 1, [](Args s) { return std::ceil(s.a); });
  expect_float("TRUNC", 1, [](Args s) { return std::trunc(s.a); });
  expect_float("ROUND", 1, [](Args s) { return std::nearbyint(s.a); });
  expect_float("FRC", 1, [](Args s) { return s.a - std::floor(s.a); });
  expect_float("SSG", 1, [](Args s) -> float { return (s.a > 0) - (s.a < 0); });
  expect_float("MOV_SAT", 1, [](Args s) { return std::fmin(std::fmax(s.a, 0.0F), 1.0F); });
  expect_float("ADD_SAT_PRECISE", 2, [](Args s) { return std::fmin(std::fmax(s.a + s.b, 0.0F), 1.0F); });
}

TEST(Opcodes, FloatComparisonsAreFalseForNanExceptUnequal) {
  expect_float("SLT", 2, [](Args s) -> float { return s.a < s.b; });
  expect_float("SLE", 2, [](Args s) -> float { return s.a <= s.b; });
  expect_float("SGT", 2, [](Args s) -> float { return s.a > s.b; });
  expect_float("SGE", 2, [](Args s) -> float { return s.a >= s.b; });
  expect_float("SEQ", 2, [](Args s) -> float { return s.a == s.b; });
  expect_float("SNE", 2, [](Args s) -> float { return s.a != s.b; });
  expect_float("CMP", 3, [](Args s) { return s.a < 0 ? s.b : s.c; });
  expect_bits("FSLT", 2, [](Args s) { return -(s.a < s.b); }, awkward_floats);
  expect_bits("FSGE", 2, [](Args s) { return -(s.a >= s.b); }, awkward_floats);
  expect_bits("FSEQ", 2, [](Args s) { return -(s.a == s.b); }, awkward_floats);
  expect_bits("FSNE", 2, [](Args s) { return -(s.a != s.b); }, awkward_floats);
}

std::int64_t saturated(double value, double min = INT32_MIN, double max = INT32_MAX) {
  return std::isnan(value) ? 0 : static_cast<std::int64_t>(std::clamp(value, min, max));
}

TEST(Opcodes, ConversionsSaturateAndTurnNanIntoZero) {
  expect_bits("F2I", 1, [](Args s) { return saturated(s.a); }, awkward_floats);
  expect_bits("F2U", 1, [](Args s) { return saturated(s.a, 0, UINT32_MAX); }, awkward_floats);
  expect_bits("ARL", 1, [](Args s) { return saturated(std::floor(s.a)); }, awkward_floats);
  expect_bits("ARR", 1, [](Args s) { return saturated(std::nearbyint(s.a)); }, awkward_floats);
  expect_bits("UARL", 1, [](Args s) { return s.u; });
  expect_float("I2F", 1, [](Args s) -> float { return s.i; }, awkward_integers());
  expect_float("U2F", 1, [](Args s) -> float { return s.u; }, awkward_integers());
}

TEST(Opcodes, IntegerArithmeticWraps) {
  expect_bits("NOT", 1, [](Args s) { return ~s.u; });
  expect_bits("AND", 2, [](Args s) { return s.u & s.v; });
  expect_bits("OR", 2, [](Args s) { return s.u | s.v; });
  expect_bits("XOR", 2, [](Args s) { return s.u ^ s.v; });
  expect_bits("SHL", 2, [](Args s) { return s.u << s.v % 32; });
  expect_bits("ISHR", 2, [](Args s) { return s.i >> s.v % 32; });
  expect_bits("USHR", 2, [](Args s) { return s.u >> s.v % 32; });
  expect_bits("BREV", 1, [](Args s) {
    std::uint32_t reversed = 0;
    for (unsigned bit = 0; bit < 32; ++bit) reversed = reversed << 1 | (s.u >> bit & 1);
    return reversed;
  });
  expect_bits("INEG", 1, [](Args s) { return -s.i; });
  expect_bits("IABS", 1, [](Args s) { return std::abs(s.i); });
  expect_bits("ISSG", 1, [](Args s) { return (s.i > 0) - (s.i < 0); });
  expect_bits("UADD", 2, [](Args s) { return s.u + s.v; });
  expect_bits("UMUL", 2, [](Args s) { return s.u * s.v; });
  expect_bits("UMAD", 3, [](Args s) { return s.u * s.v + bits_of(s.c); });
  expect_bits("IMUL_HI", 2, [](Args s) { return s.i * s.j >> 32; });
  expect_bits("UMUL_HI", 2, [](Args s) { return s.u * s.v >> 32; });
  expect_bits("IDIV", 2, [](Args s) { return s.j != 0 ? s.i / s.j : 0; });
  expect_bits("MOD", 2, [](Args s) { return s.j != 0 ? s.i % s.j : -1; });
  expect_bits("UDIV", 2, [](Args s) { return s.v != 0 ? s.u / s.v : UINT32_MAX; });
  expect_bits("UMOD", 2, [](Args s) { return s.v != 0 ? s.u % s.v : UINT32_MAX; });
  expect_bits("IMIN", 2, [](Args s) { return std::min(s.i, s.j); });
  expect_bits("IMAX", 2, [](Args s) { return std::max(s.i, s.j); });
  expect_bits("UMIN", 2, [](Args s) { return std::min(s.u, s.v); });
  expect_bits("UMAX", 2, [](Args s) { return std::max(s.u, s.v); });
}

TEST(Opcodes, IntegerComparisonsGiveAllOnes) {
  expect_bits("ISLT", 2, [](Args s) { return -(s.i < s.j); });
  expect_bits("ISGE", 2, [](Args s) { return -(s.i >= s.j); });
  expect_bits("USLT", 2, [](Args s) { return -(s.u < s.v); });
  expect_bits("USGE", 2, [](Args s) { return -(s.u >= s.v); });
  expect_bits("USEQ", 2, [](Args s) { return -(s.u == s.v); });
  expect_bits("USNE", 2, [](Args s) { return -(s.u != s.v); });
  expect_bits("UCMP", 3, [](Args s) { return s.u != 0 ? s.v : bits_of(s.c); });
}

TEST(Opcodes, SineAndCosineAreAccurateAtAnySize) {
  for (const float step : {0.013F, 0.77F, 63.9F, 1234.5F, 1e6F}) {
    Floats angles;
    for (int i = -128; i < 128; ++i) angles.push_back(step * static_cast<float>(i));
    const Floats sines = ShaderBench{instruction("SIN", 1)}.run(angles);
    const Floats cosines = ShaderBench{instruction("COS", 1)}.run(angles);
    for (unsigned i = 0; i < angles.size(); ++i) {
      EXPECT_NEAR(sines[i], std::sin(double{angles[i]}), 2.5e-7) << angles[i];
      EXPECT_NEAR(cosines[i], std::cos(double{angles[i]}), 2.5e-7) << angles[i];
    }
  }
  EXPECT_THAT(result_of("SIN OUT[0].x, IN[0].x COS OUT[0].y, IN[0].x", {0, 0, 0, 0}),
              ElementsAre(0, 1, 0, 1));
}

TEST(Opcodes, PowersAndLogarithmsAreClose) {
  const Floats values{0, 1, 2, 0.5, 0.001, 0.1, 0.3, 0.9, 0.999, 1.5, 2.2, 3, 5, 8, 10, 17};
  const auto near = [](float got, double want) { EXPECT_NEAR(got, want, 1e-5 * std::abs(want) + 1e-37); };
  for_all_pairs("POW", 2, values, [&](Args s, float got) { near(got, std::pow(double{s.a}, s.b)); });
  for_all_pairs("EX2", 1, values, [&](Args s, float got) { near(got, std::exp2(double{s.a})); });
  for_all_pairs("LG2", 1, values, [&](Args s, float got) {
    if (s.a != 0) return near(got, std::log2(double{s.a}));
    EXPECT_EQ(got, -infinity);
  });
}

TEST(Opcodes, ApproximationsHaveTheSameBitsOnEveryTarget) {
  Floats values = awkward_floats;
  for (int i = 16; i < 256; ++i) values.push_back(static_cast<float>(i * i * i) * 0.0013F - 40);
  for (const char* body : {"SIN OUT[0], IN[0]", "COS OUT[0], IN[0]", "EX2 OUT[0], IN[0]", "LG2 OUT[0], IN[0]",
                           "POW OUT[0], IN[0], IMM[0].w"}) {
    std::vector<Counts> results;
    on_every_target([&] {
      Counts& bits = results.emplace_back();
      for (const float value : ShaderBench{fragment(body)}.run(values)) bits.push_back(bits_of(value));
    });
    EXPECT_THAT(results, Each(results[0])) << body;
  }
}

TEST(Opcodes, DotProductsFillEveryChannel) {
  const Floats a{1, 2, 3, 4}, b{10, 100, 1000, 10000};
  EXPECT_THAT(result_of("DP2 OUT[0], IN[0], IN[1]", a, b), Each(210));
  EXPECT_THAT(result_of("DP3 OUT[0], IN[0], IN[1]", a, b), Each(3210));
  EXPECT_THAT(result_of("DP4 OUT[0], IN[0], IN[1]", a, b), Each(43210));
  EXPECT_THAT(result_of("RCP OUT[0], IN[0].wzyx", a), Each(0.25));
}

TEST(Opcodes, AssemblyProgramOpcodesGiveFourResults) {
  EXPECT_THAT(result_of("LIT OUT[0], IN[0]", {0.5, 0.25, 9, 2}), ElementsAre(1, 0.5, 0.0625, 1));
  EXPECT_THAT(result_of("LIT OUT[0], IN[0]", {-1, 0.25, 9, 2}), ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(result_of("LIT OUT[0], IN[0]", {2, -1, 9, 0}), ElementsAre(1, 2, 1, 1));
  EXPECT_THAT(result_of("LIT OUT[0], IN[0]", {2, 2, 9, -500}), ElementsAre(1, 2, 0x1p-128F, 1));
  EXPECT_THAT(result_of("DST OUT[0], IN[0], IN[1]", {2, 3, 4, 5}, {6, 7, 8, 9}), ElementsAre(1, 21, 4, 9));
  EXPECT_THAT(result_of("EXP OUT[0], IN[0]", {2.5, 0, 0, 0}),
              Pointwise(FloatNear(1e-6), Floats{4, 0.5, 5.656854, 1}));
  EXPECT_THAT(result_of("LOG OUT[0], IN[0]", {-12, 0, 0, 0}),
              Pointwise(FloatNear(1e-6), Floats{3, 1.5, 3.584963, 1}));
}

TEST(Opcodes, DerivativesAreTakenAlongEachRowAndColumnOfAQuad) {
  on_every_target([] {
    const Floats in{1, 3, 10, 20, 0, -1, 5, 5};
    for (const std::string fine : {"", "_FINE"}) {
      EXPECT_THAT(ShaderBench{instruction("DDX" + fine, 1)}.run(in), ElementsAre(2, 2, 10, 10, -1, -1, 0, 0));
      EXPECT_THAT(ShaderBench{instruction("DDY" + fine, 1)}.run(in), ElementsAre(9, 17, 9, 17, 5, 6, 5, 6));
    }
  });
}

TEST(Operands, ModifiersFollowTheTypeOfTheSource) {
  EXPECT_THAT(result_of("MOV OUT[0], -|IN[0].wzyx|", {1, -2, 3, -4}), ElementsAre(-4, -3, -2, -1));
  EXPECT_THAT(result_of("ADD OUT[0], -IN[0], IN[1]", {1, 2, 3, 4}, {9, 9, 9, 9}), ElementsAre(8, 7, 6, 5));
  EXPECT_THAT(result_of("ADD OUT[0], -IN[0], -IN[1]", {1, 2, 3, 4}, {1, 1, 1, 1}),
              ElementsAre(-2, -3, -4, -5));
  const Floats integers{from_bits(5), from_bits(-6), 0, from_bits(1)};
  EXPECT_THAT(result_of("I2F OUT[0], -IN[0]", integers), ElementsAre(-5, 6, 0, -1));
  EXPECT_THAT(result_of("I2F OUT[0], |IN[0]|", integers), ElementsAre(5, 6, 0, 1));
  EXPECT_THAT(result_of("UCMP OUT[0], -IN[0], -IMM[0].y, IMM[0].w", integers), ElementsAre(-1, -1, 3, -1));
}

TEST(Operands, ADestinationMayBeItsOwnSource) {
  EXPECT_THAT(result_of("MOV TEMP[0], IN[0] ADD TEMP[0].xyw, TEMP[0].yxzx, TEMP[0].wwwy MOV OUT[0], TEMP[0]",
                        {1, 2, 3, 40}),
              ElementsAre(42, 41, 3, 3));
}

TEST(Operands, UnwrittenRegistersHaveFixedValues) {
  EXPECT_THAT(result_of("ADD OUT[0].y, TEMP[3].wwww, IN[0]", {5, 6, 7, 8}), ElementsAre(0, 6, 0, 1));
}

TEST(Operands, AnOutputCanBeReadBack) {
  EXPECT_THAT(result_of("MOV OUT[0], IN[0] MUL OUT[0], OUT[0].wzyx, OUT[0]", {1, 2, 3, 4}),
              ElementsAre(4, 6, 6, 4));
}

}  // namespace
}  // namespace dtexl
