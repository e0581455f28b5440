#include <cmath>

#include "testbench/unit/render/bench.h"

namespace dtexl::scene {
namespace {

TEST(Interpolation, IsPerspectiveCorrectUnlessItIsLinear) {
  Scene scene(16, 16);
  const Vec4 near{0, 0.3F, 0, 0}, far{1, 0.3F, 0, 0};
  Draw draw = scene.draw(
      DTEXL_TRIANGLE_STRIP,
      {{0, 0, 0.5F, 1, near}, {0, 16, 0.5F, 1, near}, {16, 0, 0.5F, 4, far}, {16, 16, 0.5F, 4, far}});
  const Image<Vec4> perspective = draw_floats(scene, {draw});
  draw.fragment.program =
      scene.program("FRAG\nDCL IN[0], GENERIC[0], LINEAR\nDCL OUT[0], COLOR\nMOV OUT[0], IN[0]\nEND\n");
  const Image<Vec4> linear = draw_floats(scene, {draw});
  for (unsigned i = 0; i < 256; ++i) {
    const double t = (i % 16 + 0.5) / 16;
    EXPECT_NEAR(linear.texels[i][0], t, 1e-6);
    EXPECT_NEAR(perspective.texels[i][0], t / 4 / (1 - t + t / 4), 1e-6);
    EXPECT_EQ(perspective.texels[i][1], 0.3F);
  }
}

TEST(Interpolation, HelperLanesGiveDerivativesToALonePixel) {
  Scene scene(4, 4);
  const Draw draw =
      scene.draw(DTEXL_TRIANGLES, {{1, 1, 0.5F, 1, {0}}, {1, 2.25F, 0.5F, 1, {10}}, {2.25F, 1, 0.5F, 1, {5}}},
                 "DDX OUT[0].x, IN[0].xxxx\nDDY OUT[0].y, IN[0].xxxx");
  const Image<Vec4> image = draw_floats(scene, {draw});
  EXPECT_NEAR(image.at(1, 1)[0], 4, 1e-5);
  EXPECT_NEAR(image.at(1, 1)[1], 8, 1e-5);
  EXPECT_EQ(image.at(0, 1), Vec4{});
}

TEST(Inputs, PositionFaceAndUnwrittenOnes) {
  Scene scene(64, 64);
  Draw draw = scene.draw(DTEXL_TRIANGLES, {{0, 0, 0.25F, 2}, {128, 0, 0.25F, 2}, {0, 128, 0.25F, 2}});
  const auto input = [&](const std::string& declaration) {
    draw.fragment.program =
        scene.program("FRAG\n" + declaration + "\nDCL OUT[0], COLOR\nMOV OUT[0], IN[0]\nEND\n");
    return draw_floats(scene, {draw}).at(37, 42);
  };
  EXPECT_EQ(input("DCL IN[0], POSITION, LINEAR"), (Vec4{37.5F, 42.5F, 0.25F, 0.5F}));
  EXPECT_EQ(input("PROPERTY FS_COORD_ORIGIN LOWER_LEFT\nPROPERTY FS_COORD_PIXEL_CENTER INTEGER\n"
                  "DCL IN[0], POSITION, LINEAR"),
            (Vec4{37, 21, 0.25F, 0.5F}));
  EXPECT_EQ(input("DCL IN[0], FACE, CONSTANT")[0], -1);
  EXPECT_EQ(input("DCL IN[0], GENERIC[5], PERSPECTIVE"), (Vec4{0, 0, 0, 1}));
}

TEST(Colors, AreFlatTwoSidedAndClampedAsTheStateSays) {
  Scene scene(2, 2);
  // Clockwise, so a back face, and cut by the far plane.
  Draw draw = scene.draw(DTEXL_TRIANGLES,
                         {{0, 0, 0.5F, 1, {2, 0, 0, -1}}, {8, 0, 0.5F, 1, green}, {0, 8, 2, 1, blue}});
  draw.vertex.program = scene.program(
      "VERT\nDCL IN[0]\nDCL IN[1]\nDCL OUT[0], POSITION\nDCL OUT[1], COLOR\nDCL OUT[2], BCOLOR\n"
      "MOV OUT[0], IN[0]\nMOV OUT[1], IN[1]\nMOV OUT[2], IN[1].zyxw\nEND\n");
  draw.fragment.program =
      scene.program("FRAG\nDCL IN[0], COLOR, COLOR\nDCL OUT[0], COLOR\nMOV OUT[0], IN[0]\nEND\n");
  const auto color = [&](std::uint32_t flags) {
    draw.state.raster.flags = DTEXL_RASTER_FRONT_CCW | DTEXL_RASTER_FLAT_COLORS | flags;
    return draw_floats(scene, {draw}).at(0, 0);
  };
  EXPECT_EQ(color(0), blue);
  EXPECT_EQ(color(DTEXL_RASTER_TWO_SIDED_COLORS), red);
  EXPECT_EQ(color(DTEXL_RASTER_FIRST_PROVOKES), (Vec4{2, 0, 0, -1}));
  EXPECT_EQ(color(DTEXL_RASTER_FIRST_PROVOKES | DTEXL_RASTER_CLAMP_VERTEX_COLORS), (Vec4{1, 0, 0, 0}));
  EXPECT_EQ(color(DTEXL_RASTER_FIRST_PROVOKES | DTEXL_RASTER_CLAMP_FRAGMENT_COLORS), (Vec4{1, 0, 0, 0}));
}

TEST(Colors, EachPointOfAnUnfilledPolygonHasItsOwn) {
  Scene scene(4, 4);
  Draw draw = scene.draw(DTEXL_TRIANGLES,
                         {{0.5F, 0.5F, 0, 1, red}, {0.5F, 3.5F, 0, 1, green}, {3.5F, 0.5F, 0, 1, blue}});
  draw.state.raster.fill_front = DTEXL_FILL_POINTS;
  const Image<Vec4> image = draw_floats(scene, {draw});
  EXPECT_EQ(image.at(0, 0), red);
  EXPECT_EQ(image.at(0, 3), green);
}

TEST(Interpolation, RunsAlongALineWithPerspective) {
  Scene scene(1, 8);
  const Image<Vec4> image =
      draw_floats(scene, {scene.draw(DTEXL_LINES, {{0.5F, 8, 0, 1, {0}}, {0.5F, 0, 0, 2, {1}}})});
  for (unsigned y = 0; y < 8; ++y) {
    const double t = (7.5 - y) / 8;
    EXPECT_NEAR(image.at(0, y)[0], t / 2 / (1 - t / 2), 1e-6);
  }
}

template <class T>
Vec4 fetched(const std::vector<T>& data, dtexl_component_type type, std::uint8_t components,
             dtexl_conversion conversion, bool swap = false) {
  Scene scene(1, 1);
  Draw draw = scene.draw(DTEXL_POINTS, {{0.5F, 0.5F}});
  draw.attributes[1] = {
      scene.buffer(share_bytes(data)),
      {static_cast<std::uint8_t>(type), components, static_cast<std::uint8_t>(conversion), swap}};
  return draw_floats(scene, {draw}).at(0, 0);
}

TEST(Attributes, EachTypeConverts) {
  constexpr auto scaled = DTEXL_CONVERT_SCALED;
  constexpr auto normalized = DTEXL_CONVERT_NORMALIZED;
  EXPECT_EQ(fetched<float>({2, 3}, DTEXL_COMPONENT_F32, 2, scaled), (Vec4{2, 3, 0, 1}));
  EXPECT_EQ(fetched<std::uint16_t>({0x3800, 0xc000}, DTEXL_COMPONENT_F16, 2, scaled), (Vec4{0.5F, -2, 0, 1}));
  EXPECT_EQ(fetched<double>({1.5, 7}, DTEXL_COMPONENT_F64, 2, scaled), (Vec4{1.5F, 7, 0, 1}));
  EXPECT_EQ(fetched<std::int32_t>({-0x18000}, DTEXL_COMPONENT_FIXED, 1, scaled), (Vec4{-1.5F, 0, 0, 1}));
  EXPECT_EQ(fetched<std::uint8_t>({255, 51, 0, 0}, DTEXL_COMPONENT_U8, 4, normalized, true),
            (Vec4{0, 0.2F, 1, 0}));
  EXPECT_EQ(fetched<std::int8_t>({-128, -127, 127}, DTEXL_COMPONENT_S8, 3, normalized), (Vec4{-1, -1, 1, 1}));
  EXPECT_EQ(fetched<std::uint16_t>({65535}, DTEXL_COMPONENT_U16, 1, scaled), (Vec4{65535, 0, 0, 1}));
  EXPECT_EQ(fetched<std::int16_t>({-300}, DTEXL_COMPONENT_S16, 1, scaled), (Vec4{-300, 0, 0, 1}));
  EXPECT_EQ(fetched<std::uint32_t>({0xffffffff}, DTEXL_COMPONENT_U32, 1, normalized), red);
  EXPECT_EQ(fetched<std::int32_t>({0x40000000}, DTEXL_COMPONENT_S32, 1, DTEXL_CONVERT_INTEGER)[0], 2);
  const std::vector<std::uint32_t> packed{5U | 1023U << 10 | 512U << 20 | 2U << 30};
  EXPECT_EQ(fetched(packed, DTEXL_COMPONENT_U10_10_10_2, 4, scaled), (Vec4{5, 1023, 512, 2}));
  EXPECT_EQ(fetched(packed, DTEXL_COMPONENT_S10_10_10_2, 4, scaled), (Vec4{5, -1, -512, -2}));
}

TEST(Attributes, AnElementPastTheEndReadsAsTheDefault) {
  EXPECT_EQ(fetched<float>({2, 3}, DTEXL_COMPONENT_F32, 3, DTEXL_CONVERT_SCALED), (Vec4{0, 0, 0, 1}));
}

TEST(Indices, TakeABiasAFirstAndARestart) {
  Scene scene(8, 1);
  Draw draw = scene.draw(DTEXL_LINE_STRIP, {{}, {0, 0.5F}, {2, 0.5F}, {5, 0.5F}, {7, 0.5F}});
  draw.indices = scene.buffer(share_bytes(std::vector<std::uint16_t>{13, 10, 11, 0xffff, 12, 13}));
  draw.assembly = {DTEXL_LINE_STRIP, 2, DTEXL_DRAW_RESTART, 1, 5, -9, 0xffff, 0, 1};
  EXPECT_EQ(count_fragments(scene, {draw}), Counts{"11...11."});
}

TEST(Instances, StepAttributesByTheirDivisor) {
  Scene scene(4, 1);
  Draw draw = scene.draw(DTEXL_POINTS, {{0.5F, 0.5F}, {1.5F, 0.5F}, {2.5F, 0.5F}, {3.5F, 0.5F}});
  draw.attributes[0].format.instance_divisor = 2;
  draw.assembly = {.topology = DTEXL_POINTS, .count = 1, .first_instance = 1, .instances = 5};
  EXPECT_EQ(count_fragments(scene, {draw}), Counts{".221"});
}

TEST(Textures, APassSamplesWhatAnEarlierOneDrew) {
  Scene scene(40, 24);
  const ResourceId first = scene.target();
  const ResourceId second = scene.target(DTEXL_FORMAT_RGBA8, true);
  scene.pass(first, 0, {scene.ramp({3, 2, 37, 21})});
  scene.pass(second, 0, {scene.textured(scene.screen(), first)});
  Bench bench(scene);
  EXPECT_EQ(bench.read<Rgba8>(second).at(11, 11), (Rgba8{64, 128, 0, 255}));
  EXPECT_EQ(bench.read<Rgba8>(second).texels, bench.read<Rgba8>(first).texels);
}

TEST(Textures, APassSeesItsOwnTargetAsItWasAtTheStart) {
  Scene scene(64, 64);
  const ResourceId target = scene.target();
  scene.pass(target, 0, {scene.rectangle({0, 0, 64, 32}, red), scene.rectangle({0, 32, 64, 64}, blue)});
  scene.pass(target, 0, {scene.textured({0, 64, 64, 0}, target)});  // upside down
  const Image<Rgba8> image = Bench(scene, {.tile_px = 8}).read<Rgba8>(target);
  EXPECT_EQ(image.at(5, 0), (Rgba8{0, 0, 255, 255}));
  EXPECT_EQ(image.at(5, 63), (Rgba8{255, 0, 0, 255}));
}

TEST(Textures, OneLevelIsDrawnFromAnother) {
  Scene scene(16, 16);
  const ResourceId image = scene.image({.width = 16, .height = 16, .levels = 2});
  scene.pass(image, 0, {scene.rectangle({0, 0, 1, 16}, red)});
  Draw reduce = scene.textured(scene.screen(), image);
  reduce.state = default_state(8, 8);
  reduce.fragment.textures[0].view.last_level = 0;
  reduce.fragment.textures[0].sampler.min_filter = DTEXL_FILTER_LINEAR;
  Pass& pass = scene.pass(image, 0, {reduce});
  pass.width = pass.height = 8;
  pass.color[0].use.level = 1;
  const Image<Rgba8> level = Bench(scene).read<Rgba8>(image, 1);
  EXPECT_NEAR(level.at(0, 3)[0], 127.5, 0.5);
  EXPECT_EQ(level.at(1, 3), Rgba8{});
}

}  // namespace
}  // namespace dtexl::scene
