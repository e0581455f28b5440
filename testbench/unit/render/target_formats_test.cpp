// Integer, snorm and packed targets, two blend sources, and float depth with a stencil.
#include <gmock/gmock.h>

#include <bit>

#include "testbench/unit/render/bench.h"

namespace dtexl::scene {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::array<std::uint32_t, 4>;

/// As floats: a signalling NaN, a denormal, minus zero and a quiet NaN.
constexpr Words awkward{0xff800001, 300, 0x80000000, 0xffffffff};

/// Fills the screen, with COLOR[0] and COLOR[1] straight from constants.
template <class Color = Vec4>
Draw fill(Scene& scene, const Color& first, const Color& second = {}) {
  Draw draw =
      scene.rectangle(scene.screen(), white, 0.5F,
                      "DCL OUT[1], COLOR[1]\nDCL CONST[0..1]\nMOV OUT[0], CONST[0]\nMOV OUT[1], CONST[1]");
  draw.fragment.constants = share_bytes(std::array{first, second});
  return draw;
}

/// What one draw leaves in a pixel that was cleared to `clear`.
template <class Texel, class Color>
Texel drawn(Scene& scene, dtexl_format format, const Color& clear, const Draw& draw) {
  const ResourceId target = scene.target(format);
  std::memcpy(scene.pass(target, 0, {draw}).color[0].use.clear, &clear, sizeof clear);
  return Bench(scene).read<Texel>(target).at(0, 0);
}

TEST(IntegerTargets, KeepEveryBitWhateverTheBlendingClampingAndAlphaTest) {
  Scene scene(1, 1);
  Draw draw = with_blend(fill(scene, awkward));
  draw.state.raster.flags |= DTEXL_RASTER_CLAMP_FRAGMENT_COLORS;
  draw.state.tests = {.alpha_enable = 1, .alpha_compare = DTEXL_COMPARE_NEVER};
  EXPECT_EQ(drawn<Words>(scene, DTEXL_FORMAT_RGBA32_UINT, Words{}, draw), awkward);
  EXPECT_EQ(drawn<Words>(scene, DTEXL_FORMAT_RGBA32_SINT, Words{}, draw), awkward);
  EXPECT_EQ(drawn<Rgba8>(scene, DTEXL_FORMAT_RGBA8_SINT, Words{}, draw), (Rgba8{0x80, 0x7f, 0x80, 0xff}));
  EXPECT_EQ(drawn<std::uint32_t>(scene, DTEXL_FORMAT_RG16_UINT, Words{}, draw), 300 << 16 | 0xffff);
}

TEST(IntegerTargets, TakeClearsMasksAndLogicOperations) {
  Scene scene(1, 1);
  Draw draw = fill(scene, Words{1, 2, 3, 4});
  draw.state.blend.targets[0].write_mask = 0b0110;
  EXPECT_THAT(drawn<Words>(scene, DTEXL_FORMAT_RGBA32_UINT, awkward, draw),
              ElementsAre(awkward[0], 2, 3, awkward[3]));
  draw.state.blend.logic_enable = 1;
  draw.state.blend.logic_op = 0b0110;
  EXPECT_EQ(drawn<std::uint32_t>(scene, DTEXL_FORMAT_RGB10A2_UINT, Words{7, 7, 7, 1}, draw),
            1 << 30 | (7 ^ 3) << 20 | (7 ^ 2) << 10 | 7);
}

TEST(IntegerTargets, ShowInAPictureAsTheirValuesFrom0To255) {
  Scene scene(1, 1);
  const ResourceId target = scene.target(DTEXL_FORMAT_RGBA16_SINT);
  scene.pass(target, 0, {fill(scene, std::array{-5, 77, 1000, 0})});
  EXPECT_THAT(Bench(scene).picture(target).rgb, ElementsAre(0, 77, 255));
}

TEST(SnormTargets, ClampTheSourceAndTheConstantToPlusOrMinusOne) {
  Scene scene(1, 1);
  Draw draw = with_blend(fill(scene, {-3, 3, -0.5F, 1}), DTEXL_FACTOR_CONST_COLOR, DTEXL_FACTOR_ONE);
  std::ranges::copy(Vec4{0.4F, -2, 1, 1}, draw.state.blend.constant);
  using Codes = std::array<std::int8_t, 4>;
  // 127 times -0.4, -1 + 0.6, -0.5 - 1 and 1 - 0.6.
  EXPECT_THAT(drawn<Codes>(scene, DTEXL_FORMAT_RGBA8_SNORM, Vec4{0, 0.6F, -1, -0.6F}, draw),
              ElementsAre(-51, -51, -127, 51));
}

TEST(PackedFloatTargets, BlendPastOne) {
  Scene scene(1, 1);
  const Draw draw = with_blend(fill(scene, {3, -5, 0.5F, 1}), DTEXL_FACTOR_ONE, DTEXL_FACTOR_DST_ALPHA);
  EXPECT_EQ(drawn<std::uint32_t>(scene, DTEXL_FORMAT_R11G11B10F, Vec4{1, 1, 1, 0}, draw),
            (15 << 5 | 16) << 22 | 17 << 6);  // 1.5, 0 and 4
}

TEST(MixedTargets, EachHasItsOwnFormatsRules) {
  Scene scene(1, 1);
  const ResourceId shades = scene.target(), numbers = scene.target(DTEXL_FORMAT_RGBA32_UINT);
  const Draw draw = with_blend(fill(scene, std::bit_cast<Words>(Vec4{2, 0, 0, 0.2F}), awkward));
  scene.pass(shades, 0, {draw}).color.push_back({.image = numbers});
  Bench bench(scene);
  EXPECT_EQ(bench.read<Rgba8>(shades).at(0, 0), (Rgba8{51, 0, 0, 10}));
  EXPECT_EQ(bench.read<Words>(numbers).at(0, 0), awkward);
}

TEST(DualSource, EachFactorFollowsItsFormula) {
  constexpr Vec4 first{0.9F, 0.5F, 0.1F, 0.7F}, second{0.3F, 1.5F, 0.8F, 0.25F}, old{0.2F, 0.4F, 0.8F, 0.6F};
  for (std::uint8_t factor = DTEXL_FACTOR_SRC1_COLOR; factor <= DTEXL_FACTOR_INV_SRC1_ALPHA; ++factor) {
    Scene scene(1, 1);
    const Draw draw = with_blend(fill(scene, first, second), factor, factor ^ 1);
    const auto floats = drawn<Vec4>(scene, DTEXL_FORMAT_RGBA32F, old, draw);
    const auto bytes = drawn<Rgba8>(scene, DTEXL_FORMAT_RGBA8, old, draw);
    for (unsigned c = 0; c < 4; ++c) {
      const auto mix = [&](double weight) {
        if (factor % 2 == 1) weight = 1 - weight;
        return first[c] * weight + old[c] * (1 - weight);
      };
      const double weight = second[factor < DTEXL_FACTOR_SRC1_ALPHA ? c : 3];
      EXPECT_NEAR(floats[c], mix(weight), 1e-6) << +factor;
      EXPECT_NEAR(bytes[c], 255 * mix(std::min(weight, 1.0)), 0.501) << +factor;
    }
  }
}

TEST(DualSource, LeavesTheSecondTargetAlone) {
  Scene scene(1, 1);
  const ResourceId first = scene.target(), second = scene.target();
  Draw draw = with_blend(fill(scene, white, green), DTEXL_FACTOR_SRC1_COLOR, DTEXL_FACTOR_ZERO);
  scene.pass(first, 0, {draw}).color.push_back({.image = second});
  Bench bench(scene);
  EXPECT_EQ(bench.read<Rgba8>(first).at(0, 0), (Rgba8{0, 255, 0, 255}));
  EXPECT_EQ(bench.read<Rgba8>(second).at(0, 0), Rgba8{});
}

TEST(FloatDepthWithStencil, TestsAndWritesBothEarlyAndLateInTilesOfAnySize) {
  for (const unsigned tile_px : {8, 128}) {
    for (const std::string_view program : {show_value, std::string_view("KILL_IF IN[0]")}) {
      Scene scene(140, 130);
      Draw near = with_depth_test(scene.rectangle({0, 0, 70, 130}, white, 0.25F, program));
      near.state.tests.stencil[0] = {
          1,  DTEXL_COMPARE_EQUAL, DTEXL_STENCIL_ZERO, DTEXL_STENCIL_DECREMENT, DTEXL_STENCIL_KEEP, 7, 255,
          255};
      Draw far = with_depth_test(scene.rectangle(scene.screen(), white, 0.5F, program));
      far.state.tests.stencil[0] = near.state.tests.stencil[0];
      far.state.tests.stencil[0].on_pass = DTEXL_STENCIL_INCREMENT;
      const ResourceId depth = scene.target(DTEXL_FORMAT_Z32F_S8X24);
      scene.pass(0, depth, {near}).depth.use.clear_stencil = 7;
      scene.pass(0, depth, {far}).depth.use = {.store = 1};
      const auto texels = Bench(scene, {.tile_px = tile_px}).read<std::uint64_t>(depth);
      EXPECT_EQ(texels.at(69, 129), 0x06'3e800000);
      EXPECT_EQ(texels.at(127, 127), 0x08'3f000000);
    }
  }
}

TEST(FloatDepthWithStencil, ClearsEachApart) {
  Scene scene(8, 8);
  const ResourceId depth = scene.target(DTEXL_FORMAT_Z32F_S8X24);
  scene.pass(0, depth, {}).depth.use.clear_stencil = 7;
  scene.pass(0, depth, {}).depth.use = {.load = DTEXL_LOAD_CLEAR, .store = 1, .clear = {0.5F}};
  EXPECT_EQ(Bench(scene).read<std::uint64_t>(depth).at(3, 3), 0x07'3f000000);
  scene.pass(0, depth, {}).depth.use = {.stencil_load = DTEXL_LOAD_CLEAR, .store = 1, .clear_stencil = 3};
  EXPECT_EQ(Bench(scene).read<std::uint64_t>(depth).at(3, 3), 0x03'3f000000);
}

TEST(Targets, ASharedExponentAndAnUnnamedFactorAreRefused) {
  const auto refuses = [](dtexl_format format, std::uint8_t factor, const char* message) {
    Scene scene(1, 1);
    const Draw draw = with_blend(fill(scene, white), factor);
    EXPECT_THAT([&] { drawn<Rgba8>(scene, format, white, draw); },
                ThrowsMessage<std::exception>(HasSubstr(message)));
  };
  refuses(DTEXL_FORMAT_RGB9E5, DTEXL_FACTOR_ONE, "RGB9E5, which can only be sampled");
  refuses(DTEXL_FORMAT_RGBA8, 15, "blend factor is 15");
  refuses(DTEXL_FORMAT_RGBA8, 20, "blend factor is 20");
}

}  // namespace
}  // namespace dtexl::scene
