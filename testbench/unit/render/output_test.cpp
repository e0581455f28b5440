#include <algorithm>
#include <bit>
#include <cmath>

#include "testbench/unit/render/bench.h"

namespace dtexl::scene {
namespace {

constexpr std::string_view depth_from_red =
    "DCL OUT[1], POSITION\nMOV OUT[0], IN[0]\nMOV OUT[1].z, IN[0].xxxx";

/// Whether the new value passes when it is less than, equal to and greater than the stored one.
constexpr std::array<std::string_view, 8> outcomes{"...", "1..", ".1.", "11.", "..1", "1.1", ".11", "111"};

std::string drawn(Bench& bench, ResourceId target) {
  std::string row;
  for (const Rgba8& texel : bench.read<Rgba8>(target).texels) row += texel == Rgba8{} ? '.' : '1';
  return row;
}

TEST(Depth, EachComparisonHoldsInEachFormatEarlyAndLate) {
  for (const dtexl_format format : {DTEXL_FORMAT_Z16, DTEXL_FORMAT_Z24X8, DTEXL_FORMAT_Z24S8,
                                    DTEXL_FORMAT_S8Z24, DTEXL_FORMAT_Z32F, DTEXL_FORMAT_Z32F_S8X24}) {
    for (unsigned round = 0; round < 16; ++round) {
      Scene scene(3, 1);
      std::vector<Draw> draws;
      for (unsigned x = 0; x < 3; ++x) {
        const float depth = 0.25F * (x + 1);
        const Box box{1.0F * x, 0, x + 1.0F, 1};
        draws.push_back(with_depth_test(round < 8 ? scene.rectangle(box, white, depth)
                                                  : scene.rectangle(box, {depth}, 0.9F, depth_from_red),
                                        static_cast<dtexl_compare>(round % 8)));
      }
      const ResourceId target = scene.target();
      scene.pass(target, scene.target(format), draws).depth.use.clear[0] = 0.5F;
      Bench bench(scene);
      EXPECT_EQ(drawn(bench, target), outcomes[round % 8]) << format << " " << round;
    }
  }
}

TEST(Depth, IsStoredInItsFormatsBitsOnlyWhenWritten) {
  const auto stored = [](dtexl_format format, bool write) {
    Scene scene(2, 2);
    const ResourceId depth = scene.target(format);
    const Draw draw =
        with_depth_test(scene.rectangle(scene.screen(), white, 0.25F), DTEXL_COMPARE_LESS, write);
    scene.pass(0, depth, {draw}).depth.use.clear_stencil = 0x5a;
    Bench bench(scene);
    return format == DTEXL_FORMAT_Z16 ? bench.read<std::uint16_t>(depth).at(1, 1)
                                      : bench.read<std::uint32_t>(depth).at(1, 1);
  };
  EXPECT_EQ(stored(DTEXL_FORMAT_Z16, true), 0x4000);
  EXPECT_EQ(stored(DTEXL_FORMAT_Z24S8, true), 0x5a400000);
  EXPECT_EQ(stored(DTEXL_FORMAT_Z24S8, false), 0x5affffff);
  EXPECT_EQ(stored(DTEXL_FORMAT_S8Z24, true), 0x4000005a);
  EXPECT_EQ(stored(DTEXL_FORMAT_Z32F, true), std::bit_cast<std::uint32_t>(0.25F));
}

TEST(Depth, ASecondDrawOfATriangleIsEqualWhateverItsCornerOrderScissorOrTest) {
  Scene scene(100, 70);
  const Vertex a{3.3F, 1.7F, 0.11F, 1.3F}, b{8.1F, 69.2F, 0.93F, 5}, c{97.7F, 33.1F, 0.57F, 2};
  Draw first = with_depth_test(scene.draw(DTEXL_TRIANGLES, {a, b, c}));
  Draw second = with_depth_test(scene.draw(DTEXL_TRIANGLES, {c, b, a}), DTEXL_COMPARE_EQUAL);
  second.state.tests.alpha_enable = 1;
  second.state.tests.alpha_compare = DTEXL_COMPARE_GREATER;
  first.query = scene.buffer(share_bytes(std::array<std::uint64_t, 2>{}));
  second.query = {first.query.buffer, 8};
  second.state.raster.flags |= DTEXL_RASTER_SCISSOR;
  second.state.raster.scissor_max[0] = 41;
  second.state.raster.scissor_max[1] = 70;
  Draw third = second;
  third.state.raster.scissor_min[0] = 41;
  third.state.raster.scissor_max[0] = 100;
  scene.pass(0, scene.target(DTEXL_FORMAT_Z24S8), {first, second, third});
  Bench bench(scene);
  EXPECT_NEAR(bench.query(first.query), 3110, 20);  // the triangle's area
  EXPECT_EQ(bench.query(second.query), bench.query(first.query));
}

TEST(Depth, PolygonOffsetAddsSlopeAndUnitsUpToItsClamp) {
  const auto offset = [](float units, float scale, float clamp) {
    Scene scene(8, 2);
    Draw draw = with_depth_test(scene.draw(DTEXL_TRIANGLES, {{0, 0, 0}, {0, 64, 0}, {16, 0, 1}}));
    draw.state.raster.flags |= DTEXL_RASTER_OFFSET_SOLID;
    draw.state.raster.offset_units = units;
    draw.state.raster.offset_scale = scale;
    draw.state.raster.offset_clamp = clamp;
    const ResourceId depth = scene.target(DTEXL_FORMAT_Z16);
    scene.pass(0, depth, {draw});
    return Bench(scene).read<std::uint16_t>(depth).at(3, 0) - 3.5 / 16 * 65535;
  };
  EXPECT_NEAR(offset(-3, 0, 0), -6, 0.5);
  EXPECT_NEAR(offset(0, 2, 0), 65535.0 / 8, 0.5);
  EXPECT_NEAR(offset(0, 2, 0.01F), 655.35, 0.5);
}

TEST(Depth, ClampsToTheViewportsRangeInsteadOfClipping) {
  Scene scene(2, 1);
  std::vector draws{scene.rectangle({0, 0, 1, 1}, white, -3), scene.rectangle({1, 0, 2, 1}, white, 3)};
  for (Draw& draw : draws) {
    draw = with_depth_test(draw);
    draw.state.raster.flags |= DTEXL_RASTER_DEPTH_CLAMP;
    draw.state.raster.viewport_scale[2] = 0.25F;
  }
  const ResourceId depth = scene.target(DTEXL_FORMAT_Z32F);
  scene.pass(0, depth, draws);
  EXPECT_EQ(Bench(scene).read<float>(depth).texels, (std::vector{0.25F, 0.75F}));
}

TEST(Depth, ADiscardedFragmentWritesNothing) {
  Scene scene(4, 1);
  const ResourceId depth = scene.target(DTEXL_FORMAT_Z16);
  const std::string_view left_half_dies =
      "DCL TEMP[0]\nIMM[0] FLT32 {-0.5, 0.0, 0.0, 0.0}\nADD TEMP[0], IN[0].xxxx, IMM[0].xxxx\nKILL_IF "
      "TEMP[0]";
  scene.pass(0, depth, {with_depth_test(scene.ramp(scene.screen(), 0, left_half_dies))});
  EXPECT_EQ(Bench(scene).read<std::uint16_t>(depth).texels, (std::vector<std::uint16_t>{65535, 65535, 0, 0}));
}

TEST(AlphaTest, EachComparisonHoldsAtTheTargetsPrecision) {
  for (std::uint8_t compare = 0; compare < 8; ++compare) {
    Scene scene(3, 1);
    Draw draw = scene.draw(DTEXL_POINTS, {{0.5F, 0.5F, 0, 1, {1, 1, 1, 0.1F}},
                                          {1.5F, 0.5F, 0, 1, {1, 1, 1, 0.2005F}},
                                          {2.5F, 0.5F, 0, 1, {1, 1, 1, 0.3F}}});
    draw.state.tests = {.alpha_enable = 1, .alpha_compare = compare, .alpha_reference = 0.2F};
    const ResourceId target = scene.target();
    scene.pass(target, 0, {draw});
    Bench bench(scene);
    EXPECT_EQ(drawn(bench, target), outcomes[compare]);
  }
}

unsigned stencil_after(std::uint8_t start, dtexl_stencil_state front, bool depth_passes = true,
                       dtexl_stencil_state back = {}) {
  Scene scene(1, 1);
  Draw draw = with_depth_test(scene.rectangle(scene.screen(), white),
                              depth_passes ? DTEXL_COMPARE_ALWAYS : DTEXL_COMPARE_NEVER);
  draw.state.tests.stencil[0] = front;
  draw.state.tests.stencil[1] = back;
  draw.state.raster.flags = 0;  // a back face
  const ResourceId depth = scene.target(DTEXL_FORMAT_Z24S8);
  scene.pass(0, depth, {draw}).depth.use.clear_stencil = start;
  return Bench(scene).read<std::uint32_t>(depth).at(0, 0) >> 24;
}

TEST(Stencil, EachOperationFollowsItsRule) {
  for (const int start : {0, 77, 255}) {
    const std::array<int, 8> expected{start,
                                      0,
                                      9,
                                      std::min(start + 1, 255),
                                      std::max(start - 1, 0),
                                      (start + 1) % 256,
                                      (start + 255) % 256,
                                      255 - start};
    for (std::uint8_t op = 0; op < 8; ++op) {
      EXPECT_EQ(stencil_after(start, {1, DTEXL_COMPARE_ALWAYS, 0, 0, op, 9, 255, 255}), expected[op]);
    }
  }
}

TEST(Stencil, TheOutcomeTheMasksAndTheFacePickTheOperation) {
  dtexl_stencil_state state{1,
                            DTEXL_COMPARE_LESS,
                            DTEXL_STENCIL_ZERO,
                            DTEXL_STENCIL_DECREMENT,
                            DTEXL_STENCIL_INCREMENT,
                            0xf4,
                            0x0f,
                            0xff};
  EXPECT_EQ(stencil_after(0x15, state), 0x16);
  EXPECT_EQ(stencil_after(0x15, state, false), 0x14);
  EXPECT_EQ(stencil_after(0x14, state), 0);
  EXPECT_EQ(
      stencil_after(0x15, state, true, {1, DTEXL_COMPARE_NEVER, DTEXL_STENCIL_INVERT, 0, 0, 0, 0, 0x0f}),
      0x1a);
}

constexpr Vec4 source{0.9F, 0.5F, 0.1F, 0.7F}, destination{0.2F, 0.4F, 0.8F, 0.6F},
    constant{0.3F, 0.6F, 0.9F, 0.25F};

template <class Texel>
Texel blended(dtexl_format format, const dtexl_blend_state& blend) {
  Scene scene(1, 1);
  Draw draw = scene.rectangle(scene.screen(), source);
  draw.state.blend = blend;
  std::ranges::copy(constant, draw.state.blend.constant);
  const ResourceId target = scene.target(format);
  std::ranges::copy(destination, scene.pass(target, 0, {draw}).color[0].use.clear);
  return Bench(scene).read<Texel>(target).at(0, 0);
}

double factor_value(unsigned factor, unsigned c) {
  const double saturated = c == 3 ? 1 : std::min(source[3], 1 - destination[3]);
  const std::array<double, 8> even{0,           source[c],   source[3], destination[c], destination[3],
                                   constant[c], constant[3], saturated};
  return factor % 2 == 0 ? even[factor / 2] : 1 - even[factor / 2];
}

TEST(Blending, EachFactorAndOperationFollowsItsFormula) {
  for (std::uint8_t round = 0; round < 75; ++round) {
    const std::uint8_t op = round / 15, alpha_op = (op + 1) % 5, first = round % 15,
                       second = (round + 4) % 15;
    const dtexl_blend_state blend{.targets = {{1, op, first, second, alpha_op, second, first, 0xf}}};
    const auto floats = blended<Vec4>(DTEXL_FORMAT_RGBA32F, blend);
    const auto bytes = blended<Rgba8>(DTEXL_FORMAT_BGRA8, blend);
    for (unsigned c = 0; c < 4; ++c) {
      const double s = source[c] * factor_value(c < 3 ? first : second, c);
      const double d = destination[c] * factor_value(c < 3 ? second : first, c);
      const double expected =
          std::array<double, 5>{s + d, s - d, d - s, std::min(source[c], destination[c]),
                                std::max(source[c], destination[c])}[c < 3 ? op : alpha_op];
      EXPECT_NEAR(floats[c], expected, 1e-6) << +round;
      EXPECT_NEAR(bytes[c < 3 ? 2 - c : 3], 255 * std::clamp(expected, 0.0, 1.0), 0.501) << +round;
    }
  }
}

TEST(Blending, SrgbBlendsInLinearAndAMissingAlphaIsOne) {
  constexpr std::uint8_t src = DTEXL_FACTOR_SRC_ALPHA, dst = DTEXL_FACTOR_INV_SRC_ALPHA;
  const auto texel =
      blended<Rgba8>(DTEXL_FORMAT_RGBA8_SRGB, {.targets = {{1, 0, src, dst, 0, src, dst, 0xf}}});
  EXPECT_NEAR(texel[0], 255 * (1.055 * std::pow(0.9 * 0.7 + 0.2 * 0.3, 1 / 2.4) - 0.055), 1);
  EXPECT_EQ(
      blended<Rgba8>(DTEXL_FORMAT_RGBX8, {.targets = {{1, 0, 0, DTEXL_FACTOR_DST_ALPHA, 0, 0, 0, 0xf}}})[0],
      51);
}

TEST(Blending, AMissingAlphaIsOneAtEveryPrecision) {
  const dtexl_blend_state times_alpha{.targets = {{1, 0, 0, DTEXL_FACTOR_DST_ALPHA, 0, 0, 0, 0xf}}};
  EXPECT_EQ(blended<float>(DTEXL_FORMAT_R32F, times_alpha), destination[0]);
  EXPECT_EQ(blended<Vec4>(DTEXL_FORMAT_RGBX32F, times_alpha)[2], destination[2]);
  EXPECT_EQ(blended<std::uint32_t>(DTEXL_FORMAT_RG16, times_alpha), 0x66663333);
  EXPECT_EQ(blended<std::uint16_t>(DTEXL_FORMAT_B5G5R5X1, times_alpha), 6 << 10 | 12 << 5 | 25);
}

TEST(Blending, ClampingFragmentsLeavesAFloatTargetsConstantAlone) {
  Scene scene(1, 1);
  Draw draw = scene.rectangle(scene.screen(), Vec4{4, 0.5F, 0, 0});
  draw.state.raster.flags |= DTEXL_RASTER_CLAMP_FRAGMENT_COLORS;
  draw.state.blend = {.targets = {{1, 0, DTEXL_FACTOR_CONST_COLOR, 0, 0, 0, 0, 0xf}}};
  std::ranges::fill(draw.state.blend.constant, 3.0F);
  const ResourceId target = scene.target(DTEXL_FORMAT_RGBA32F);
  scene.pass(target, 0, {draw});
  EXPECT_EQ(Bench(scene).read<Vec4>(target).at(0, 0), (Vec4{1 * 3, 0.5F * 3, 0, 0}));
}

TEST(Blending, MasksAndLogicOperationsWorkOnTheTargetsBits) {
  EXPECT_EQ(blended<Rgba8>(DTEXL_FORMAT_BGRA8, {.targets = {{.write_mask = 0b0010}}}),
            (Rgba8{204, 128, 51, 153}));
  EXPECT_EQ(blended<std::uint16_t>(DTEXL_FORMAT_B5G6R5, {.targets = {{.write_mask = 0b0001}}}),
            28 << 11 | 25 << 5 | 25);
  EXPECT_EQ(blended<std::uint8_t>(DTEXL_FORMAT_L8, {.targets = {{.write_mask = 0b1110}}}), 51);
  const auto logic = [](std::uint8_t op) {
    return blended<Rgba8>(DTEXL_FORMAT_RGBA8,
                          {.targets = {{.write_mask = 0xf}}, .logic_enable = 1, .logic_op = op})[1];
  };
  EXPECT_EQ(logic(0b0110), 128 ^ 102);
  EXPECT_EQ(logic(0b0100), 128 & ~102);
  EXPECT_EQ(logic(0b0101), 255 - 102);
}

TEST(Blending, OverlappingPrimitivesOfOneDrawKeepTheirOrderAndTheTargetsPrecision) {
  Scene scene(4, 4);
  std::vector<Vertex> points;
  std::array<long, 16> expected{};
  for (unsigned i = 0; i < 300; ++i) {
    const unsigned pixel = i * i % 7;
    const unsigned row = pixel / 4;
    const unsigned value = i * 37 % 256;
    points.push_back({pixel % 4 + 0.5F, row + 0.5F, 0, 1, {value / 255.0F, 0, 0, 0.2F}});
    expected[pixel] = std::lround(0.2 * value + 0.8 * expected[pixel]);
  }
  const ResourceId target = scene.target();
  scene.pass(target, 0, {with_blend(scene.draw(DTEXL_POINTS, points))});
  const Image<Rgba8> image = Bench(scene).read<Rgba8>(target);
  for (unsigned i = 0; i < 16; ++i) EXPECT_EQ(image.texels[i][0], expected[i]);
}

TEST(Targets, EachTakesItsOwnOutputOrAllTakeTheFirst) {
  Scene scene(2, 2);
  const ResourceId first = scene.target();
  const ResourceId second = scene.target(DTEXL_FORMAT_RGBA32F);
  Draw draw = scene.rectangle(scene.screen(), red, 0,
                              "DCL OUT[1], COLOR[1]\nMOV OUT[0], IN[0]\nMOV OUT[1], IN[0].yxzw");
  scene.pass(first, 0, {draw}).color.push_back({.image = second});
  EXPECT_EQ(Bench(scene).read<Rgba8>(first).at(0, 0), (Rgba8{255, 0, 0, 255}));
  EXPECT_EQ(Bench(scene).read<Vec4>(second).at(0, 0), green);
  draw.fragment.program = scene.program(
      "FRAG\nPROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1\nDCL IN[0], GENERIC[0], LINEAR\nDCL OUT[0], COLOR\n"
      "MOV OUT[0], IN[0]\nEND\n");
  scene.pass(first, 0, {draw}).color.push_back({.image = second});
  EXPECT_EQ(Bench(scene).read<Vec4>(second).at(0, 0), red);
}

TEST(Targets, AClearStaysWithinThePassInEveryLayoutAndTexelSize) {
  for (const dtexl_format format :
       {DTEXL_FORMAT_R8, DTEXL_FORMAT_RG8, DTEXL_FORMAT_RGBA8, DTEXL_FORMAT_RGBA16, DTEXL_FORMAT_RGBA32F}) {
    for (const bool linear : {false, true}) {
      Scene scene(45, 21);
      const unsigned texel_bytes = dtexl_texel_bytes(format);
      Bytes expected(45 * 21 * texel_bytes);
      for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 1 + i % 251;
      const ResourceId target = scene.image({.format = format, .width = 45, .height = 21, .display = linear},
                                            share_bytes(expected));
      scene.pass(target, 0, {}).color[0].use.load = DTEXL_LOAD_KEEP;
      Pass& pass = scene.pass(target, 0, {});
      pass.width = 19;
      pass.height = 17;
      for (unsigned y = 0; y < 17; ++y) std::fill_n(&expected[y * 45 * texel_bytes], 19 * texel_bytes, 0);
      EXPECT_EQ(Bench(scene, {.tile_px = 16}).read<std::uint8_t>(target).texels, expected) << format;
    }
  }
}

TEST(Targets, DepthAndStencilClearApart) {
  Scene scene(8, 8);
  const ResourceId depth = scene.target(DTEXL_FORMAT_Z24S8);
  scene.pass(0, depth, {}).depth.use.clear_stencil = 7;
  scene.pass(0, depth, {}).depth.use = {.load = DTEXL_LOAD_DISCARD, .store = 1};
  EXPECT_EQ(Bench(scene, {.tile_px = 8}).read<std::uint32_t>(depth).at(3, 3), 0x07000000);
  scene.pass(0, depth, {});
  scene.pass(0, depth, {}).depth.use = {.stencil_load = DTEXL_LOAD_CLEAR, .store = 1, .clear_stencil = 3};
  EXPECT_EQ(Bench(scene, {.tile_px = 8}).read<std::uint32_t>(depth).at(3, 3), 0x03ffffff);
}

TEST(Queries, AddThePassingFragmentsToWhatMemoryHolds) {
  Scene scene(64, 64);
  Draw behind = with_depth_test(scene.rectangle({10, 10, 50, 40}, white, 0.7F));
  behind.query = scene.buffer(share_bytes(std::array<std::uint64_t, 1>{1000}));
  scene.pass(0, scene.target(DTEXL_FORMAT_Z16),
             {with_depth_test(scene.rectangle({0, 0, 20, 64}, white)), behind});
  EXPECT_EQ(Bench(scene, {.tile_px = 8, .threads = 3}).query(behind.query), 1000 + 30 * 30);
}

}  // namespace
}  // namespace dtexl::scene
