#include <algorithm>
#include <cmath>
#include <random>

#include "testbench/unit/render/bench.h"

namespace dtexl::scene {
namespace {

Draw flagged(Draw draw, std::uint32_t flags) {
  draw.state.raster.flags |= flags;
  return draw;
}

Counts blank(const Scene& scene, char fill = '.') { return {scene.height, std::string(scene.width, fill)}; }

/// The top-left rule, as moving the sample right by a little and down by far less. Exact for small integers.
bool covers(const std::vector<Vertex>& corners, int x, int y, bool bottom_rule) {
  const long double px = x + 0.5L + 0x1p-22L;
  const long double py = y + 0.5L + (bottom_rule ? -0x1p-38L : 0x1p-38L);
  int positive = 0;
  int negative = 0;
  for (unsigned i = 0; i < 3; ++i) {
    const Vertex& a = corners[i];
    const Vertex& b = corners[(i + 1) % 3];
    const long double side = (b.x - a.x) * (py - a.y) - (b.y - a.y) * (px - a.x);
    positive += side > 0;
    negative += side < 0;
  }
  return positive == 3 || negative == 3;
}

TEST(FillRule, RandomTrianglesMatchAnExactReference) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 60; ++round) {
    const bool bottom_rule = round % 2 == 1;
    const unsigned steps = round % 3 == 0 ? 256 : 2;  // halves put many samples on edges
    const auto coordinate = [&] { return static_cast<float>(random() % (80 * steps)) / steps - 8; };
    Scene scene(64, 64);
    Counts expected = blank(scene);
    std::vector<Draw> draws;
    for (unsigned i = 0; i < 6; ++i) {
      std::vector<Vertex> corners(3);
      for (Vertex& corner : corners) corner = {coordinate(), coordinate()};
      if (i == 0) corners[1].y = corners[0].y;
      if (i == 1) corners[1].x = corners[0].x;
      draws.push_back(
          flagged(scene.draw(DTEXL_TRIANGLES, corners), bottom_rule ? DTEXL_RASTER_BOTTOM_EDGE_RULE : 0));
      for (int y = 0; y < 64; ++y) {
        for (int x = 0; x < 64; ++x) {
          char& count = expected[y][x];
          if (covers(corners, x, y, bottom_rule)) count = count == '.' ? '1' : count + 1;
        }
      }
    }
    ASSERT_EQ(count_fragments(scene, draws), expected) << "round " << round;
  }
}

TEST(FillRule, AFanCoversEachPixelOnceHoweverFarItReaches) {
  for (const float radius : {100.0F, 30000.0F, 1e7F}) {
    Scene scene(50, 38);
    std::vector<Vertex> fan{{20.5F, 17.5F}};
    for (int i = 0; i <= 24; ++i) {
      const float angle = static_cast<float>(i % 24) * 0.2617994F;
      fan.push_back({20.5F + radius * std::cos(angle), 17.5F + radius * std::sin(angle)});
    }
    EXPECT_EQ(count_fragments(scene, {scene.draw(DTEXL_TRIANGLE_FAN, fan)}), blank(scene, '1')) << radius;
  }
}

TEST(FillRule, TheLargestTargetKeepsSubPixelPrecision) {
  Scene scene(16384, 2);
  const Counts counts =
      count_fragments(scene, {scene.rectangle({0.5F + 1.0F / 256, 0, 16382.5F + 1.0F / 256, 2}, white)});
  EXPECT_EQ(counts, Counts(2, "." + std::string(16382, '1') + "."));
}

TEST(FillRule, IntegerCentersMoveTheSamples) {
  Scene scene(4, 2);
  EXPECT_EQ(count_fragments(
                scene, {flagged(scene.rectangle({0.25F, 0, 2.25F, 1}, white), DTEXL_RASTER_INTEGER_CENTERS)}),
            (Counts{".11.", "...."}));
}

TEST(Bounds, ScissorAndViewportBothLimitTriangles) {
  Scene scene(8, 4);
  Draw draw = flagged(scene.rectangle({-20, -20, 30, 30}, white), DTEXL_RASTER_SCISSOR);
  dtexl_raster_state& raster = draw.state.raster;
  raster.viewport_scale[0] = 2;  // columns 2 to 5
  raster.scissor_min[1] = 1;
  raster.scissor_max[0] = 5;
  raster.scissor_max[1] = 3;
  EXPECT_EQ(count_fragments(scene, {draw}), (Counts{"........", "..111...", "..111...", "........"}));
}

TEST(Culling, FollowsWindingAndMode) {
  const auto drawn = [](bool front_ccw, dtexl_cull cull) {
    Scene scene(1, 1);
    Draw draw = scene.draw(DTEXL_TRIANGLES, {{0, 0}, {0, 4}, {4, 0}});  // counter-clockwise
    draw.state.raster.flags = front_ccw ? DTEXL_RASTER_FRONT_CCW : 0;
    draw.state.raster.cull = cull;
    return count_fragments(scene, {draw})[0] == "1";
  };
  EXPECT_TRUE(drawn(true, DTEXL_CULL_BACK));
  EXPECT_FALSE(drawn(true, DTEXL_CULL_FRONT));
  EXPECT_FALSE(drawn(false, DTEXL_CULL_BACK));
  EXPECT_TRUE(drawn(false, DTEXL_CULL_FRONT));
  EXPECT_FALSE(drawn(true, DTEXL_CULL_BOTH));
}

/// Depth runs from -0.5 at the left of 8 columns to 1.5 at the right.
Draw through_both_planes(Scene& scene) {
  return scene.draw(DTEXL_TRIANGLE_STRIP, {{0, 0, -0.5F}, {0, 1, -0.5F}, {8, 0, 1.5F}, {8, 1, 1.5F}});
}

TEST(Clipping, CutsAtTheNearAndFarPlanes) {
  Scene scene(8, 1);
  const Draw draw = through_both_planes(scene);
  EXPECT_EQ(count_fragments(scene, {draw}), Counts{"..1111.."});
  EXPECT_EQ(count_fragments(scene, {flagged(draw, DTEXL_RASTER_HALF_Z)}), Counts{"....11.."});
  EXPECT_EQ(count_fragments(scene, {flagged(draw, DTEXL_RASTER_DEPTH_CLAMP)}), Counts{"11111111"});
  EXPECT_EQ(count_fragments(scene, {flagged(draw, DTEXL_RASTER_DISCARD)}), Counts{"........"});
}

TEST(Clipping, UserPlanesTestThePositionTheClipVertexOrTheDistances) {
  Scene scene(8, 1);
  Draw draw = scene.ramp(scene.screen());
  draw.state.raster.clip_planes = 1;
  draw.state.raster.user_planes[0][0] = 1;
  draw.state.raster.user_planes[0][3] = -0.25F;  // x >= w / 4
  EXPECT_EQ(count_fragments(scene, {draw}), Counts{".....111"});

  const auto writing = [&](const std::string& semantic, const std::string& instruction) {
    draw.vertex.program = scene.program("VERT\nDCL IN[0]\nDCL IN[1]\nDCL OUT[0], POSITION\nDCL OUT[1], " +
                                        semantic + "\nMOV OUT[0], IN[0]\n" + instruction + "\nEND\n");
    return count_fragments(scene, {draw});
  };
  EXPECT_EQ(writing("CLIPVERTEX", "MOV OUT[1], IN[1]"), Counts{"..111111"});
  EXPECT_EQ(writing("CLIPDIST[0]", "MOV OUT[1], -IN[0].xxxx"), Counts{"1111...."});
}

TEST(Clipping, AFloorThatPassesBehindTheEyeKeepsItsPerspective) {
  // The plane y = -1, from 50 behind the eye to 100 ahead. Its value is its own (x, distance).
  Scene scene(32, 32);
  Draw draw = scene.rectangle(scene.screen(), white);
  std::vector<Vec4> data;
  for (const auto& [x, distance] : {std::pair{-200.0F, -50.0F}, {200, -50}, {-200, 100}, {200, 100}}) {
    data.push_back({x, -1, distance - 0.2F, distance});
    data.push_back({x, distance, 7, 1});
  }
  draw.attributes[0].data.buffer = draw.attributes[1].data.buffer = scene.buffer(share_bytes(data)).buffer;
  for (const std::uint32_t flags : {0, +DTEXL_RASTER_DEPTH_CLAMP}) {
    const Image<Vec4> image = draw_floats(scene, {flagged(draw, flags)});
    for (unsigned y = 0; y < 32; ++y) {
      for (unsigned x = 0; x < 32; ++x) {
        const double distance = 16 / (y + 0.5 - 16);
        ASSERT_EQ(image.at(x, y)[2], y < 16 ? 0 : 7);
        if (y < 16) continue;
        ASSERT_NEAR(image.at(x, y)[1], distance, 0.004 * distance);
        ASSERT_NEAR(image.at(x, y)[0], (x + 0.5 - 16) / 16 * distance, 0.004 * distance);
      }
    }
  }
}

TEST(Clipping, DropsPrimitivesThatAreNotFiniteOrWhollyBehindTheEye) {
  for (const float w : {NAN, INFINITY, 0.0F, -1.0F}) {
    for (const dtexl_topology topology : {DTEXL_POINTS, DTEXL_LINES, DTEXL_TRIANGLES}) {
      Scene scene(4, 4);
      const Draw draw = scene.draw(topology, {{1, 1, 0.5F, w}, {1, 4, 0.5F, w}, {4, 1, 0.5F, w}});
      EXPECT_EQ(count_fragments(scene, {draw, flagged(draw, DTEXL_RASTER_DEPTH_CLAMP)}), blank(scene)) << w;
    }
  }
}

TEST(Topologies, EachCoversARectangleOnceWithFrontFaces) {
  const Vertex a{1, 1}, b{1, 3}, c{4, 3}, d{4, 1};
  const std::vector<std::pair<dtexl_topology, std::vector<Vertex>>> cases{
      {DTEXL_TRIANGLES, {a, b, c, a, c, d, a}}, {DTEXL_TRIANGLE_STRIP, {a, b, d, c}},
      {DTEXL_TRIANGLE_FAN, {a, b, c, d}},       {DTEXL_QUADS, {a, b, c, d, a}},
      {DTEXL_QUAD_STRIP, {a, b, d, c}},         {DTEXL_POLYGON, {a, b, {2, 3}, c, d}}};
  for (const auto& [topology, vertices] : cases) {
    Scene scene(5, 4);
    Draw draw = scene.draw(topology, vertices);
    draw.state.raster.cull = DTEXL_CULL_BACK;
    EXPECT_EQ(count_fragments(scene, {draw}), (Counts{".....", ".111.", ".111.", "....."})) << topology;
  }
}

TEST(Lines, DrawEachDiamondThatTheyLeave) {
  Scene scene(6, 3);
  const auto line = [&](Vertex from, Vertex to, std::uint32_t flags = 0) {
    return count_fragments(scene, {flagged(scene.draw(DTEXL_LINES, {from, to}), flags)});
  };
  EXPECT_EQ(line({0.5F, 0.5F}, {4.5F, 0.5F}), (Counts{"1111..", "......", "......"}));
  EXPECT_EQ(line({4.5F, 0.5F}, {0.5F, 0.5F}), (Counts{".1111.", "......", "......"}));
  EXPECT_EQ(line({0.5F, 0.5F}, {4.5F, 0.5F}, DTEXL_RASTER_LINE_LAST_PIXEL),
            (Counts{"11111.", "......", "......"}));
  EXPECT_EQ(line({0, 0.2F}, {6, 2.6F}), (Counts{"11....", "..11..", "....11"}));
  EXPECT_EQ(line({1.5F, 3}, {1.5F, 1}), (Counts{"......", ".1....", ".1...."}));
  EXPECT_EQ(line({0.5F, 0.5F}, {0.7F, 0.5F}), blank(scene));
  EXPECT_EQ(line({-1e6F, 1.5F}, {1e6F, 1.5F}), (Counts{"......", "111111", "......"}));
}

TEST(Lines, ALoopDrawsEachCornerOnceAndSoDoesAnOutlinedQuad) {
  Scene scene(5, 4);
  const std::vector<Vertex> corners{{0.5F, 0.5F}, {0.5F, 3.5F}, {4.5F, 3.5F}, {4.5F, 0.5F}};
  const Counts outline{"11111", "1...1", "1...1", "11111"};
  EXPECT_EQ(count_fragments(scene, {scene.draw(DTEXL_LINE_LOOP, corners)}), outline);
  for (const dtexl_topology topology : {DTEXL_QUADS, DTEXL_POLYGON}) {
    Draw draw = scene.draw(topology, corners);
    draw.state.raster.fill_front = DTEXL_FILL_LINES;
    EXPECT_EQ(count_fragments(scene, {draw}), outline);
    draw.state.raster.fill_front = DTEXL_FILL_POINTS;
    EXPECT_EQ(count_fragments(scene, {draw}), (Counts{"1...1", ".....", ".....", "1...1"}));
  }
}

TEST(Lines, AnEdgeFlagHidesTheEdgeThatLeavesItsVertex) {
  Scene scene(4, 4);
  Draw draw = scene.draw(DTEXL_TRIANGLES, {{0.5F, 0.5F}, {0.5F, 3.5F, 0.5F, 1, {}}, {3.5F, 0.5F}});
  draw.vertex.program = scene.program(
      "VERT\nDCL IN[0]\nDCL IN[1]\nDCL OUT[0], POSITION\nDCL OUT[1], EDGEFLAG\n"
      "MOV OUT[0], IN[0]\nMOV OUT[1], IN[1]\nEND\n");
  draw.state.raster.fill_front = DTEXL_FILL_LINES;
  EXPECT_EQ(count_fragments(scene, {draw}), (Counts{"1111", "1...", "1...", "...."}));
}

TEST(Lines, AWideLineIsAColumnOfPixelsForEachStep) {
  Scene scene(4, 6);
  Draw draw = scene.draw(DTEXL_LINES, {{0.5F, 1.5F}, {3.5F, 4.5F}});
  draw.state.raster.line_width = 3;
  EXPECT_EQ(count_fragments(scene, {draw}), (Counts{"1...", "11..", "111.", ".11.", "..1.", "...."}));
}

TEST(Lines, OnTheViewportsEdgeAreDrawnAndThoseThatCrossItAreCut) {
  Scene scene(8, 8);
  const auto pixels = [&](Vertex from, Vertex to) {
    Draw draw = scene.draw(DTEXL_LINES, {from, to});
    for (const int axis : {0, 1}) draw.state.raster.viewport_scale[axis] /= 2;  // the middle 4x4 pixels
    std::ptrdiff_t count = 0;
    for (const std::string& row : count_fragments(scene, {draw}))
      count += std::count(row.begin(), row.end(), '1');
    return count;
  };
  for (const float edge : {0.F, 8.F}) {
    EXPECT_EQ(pixels({1, edge}, {7, edge}), 3) << edge;
    EXPECT_EQ(pixels({edge, 1}, {edge, 7}), 3) << edge;
  }
  EXPECT_EQ(pixels({-8, 3}, {16, 3}), 4);
}

TEST(Lines, StippleRunsOnAlongAStripAndRestartsForEachLine) {
  Scene scene(12, 1);
  const auto stippled = [&](dtexl_topology topology, const std::vector<Vertex>& vertices) {
    Draw draw = flagged(scene.draw(topology, vertices), DTEXL_RASTER_LINE_STIPPLE);
    draw.state.raster.line_stipple_pattern = 0b101101;
    draw.state.raster.line_stipple_repeat = 2;
    return count_fragments(scene, {draw})[0];
  };
  const Vertex a{0, 0.5F}, b{5, 0.5F}, c{12, 0.5F};
  EXPECT_EQ(stippled(DTEXL_LINE_STRIP, {a, b, c}), "11..1111..11");
  EXPECT_EQ(stippled(DTEXL_LINES, {a, b, b, c}), "11..111..111");
  EXPECT_EQ(stippled(DTEXL_LINES, {b, a}), "1..11.......");
}

TEST(Lines, ASmoothLineSharesItsAlphaBetweenRows) {
  Scene scene(8, 4);
  const Image<Vec4> image = draw_floats(
      scene, {flagged(scene.draw(DTEXL_LINES, {{1, 1.75F}, {7, 1.75F}}), DTEXL_RASTER_LINE_SMOOTH)});
  EXPECT_EQ(image.at(4, 0), Vec4{});
  EXPECT_EQ(image.at(4, 1), (Vec4{1, 1, 1, 0.75F}));
  EXPECT_EQ(image.at(4, 2), (Vec4{1, 1, 1, 0.25F}));
  EXPECT_EQ(image.at(0, 1), Vec4{});
}

TEST(Points, AreSquaresOfTheRoundedSizeAndAreCulledByTheirCenters) {
  Scene scene(8, 4);
  Draw draw = scene.draw(DTEXL_POINTS, {{1.6F, 1.2F}, {8.1F, 2}});
  draw.state.raster.point_size = 2.8F;
  EXPECT_EQ(count_fragments(scene, {draw}), (Counts{"111.....", "111.....", "111.....", "........"}));
  draw.state.raster.point_size = 2;
  EXPECT_EQ(count_fragments(scene, {draw}), (Counts{".11.....", ".11.....", "........", "........"}));
}

TEST(Points, SpritesTakeTheirSizeFromTheProgramAndReplaceCoordinates) {
  Scene scene(8, 8);
  Draw draw = flagged(scene.draw(DTEXL_POINTS, {{4, 4, 0.5F, 1, {4, 5, 6, 7}}}),
                      DTEXL_RASTER_POINT_SPRITES | DTEXL_RASTER_POINT_SIZE_PER_VERTEX);
  draw.vertex.program = scene.program(
      "VERT\nDCL IN[0]\nDCL IN[1]\nDCL OUT[0], POSITION\nDCL OUT[1], GENERIC[0]\nDCL OUT[2], PSIZE\n"
      "MOV OUT[0], IN[0]\nMOV OUT[1], IN[1]\nMOV OUT[2], IN[1]\nEND\n");
  EXPECT_EQ(draw_floats(scene, {draw}).at(5, 2), (Vec4{4, 5, 6, 7}));
  EXPECT_EQ(draw_floats(scene, {draw}).at(6, 2), Vec4{});
  draw.state.raster.sprite_coords = 1;
  EXPECT_EQ(draw_floats(scene, {draw}).at(5, 2), (Vec4{0.875F, 0.125F, 0, 1}));
  EXPECT_EQ(draw_floats(scene, {flagged(draw, DTEXL_RASTER_SPRITE_ORIGIN_BOTTOM)}).at(5, 2),
            (Vec4{0.875F, 0.875F, 0, 1}));
}

TEST(Points, ASmoothPointsAlphaAddsUpToItsArea) {
  Scene scene(16, 16);
  Draw draw = flagged(scene.draw(DTEXL_POINTS, {{8.3F, 7.6F}}), DTEXL_RASTER_POINT_SMOOTH);
  draw.state.raster.point_size = 10;
  double area = 0;
  for (const Vec4& texel : draw_floats(scene, {draw}).texels) area += texel[3];
  EXPECT_NEAR(area, 3.14159 * 25, 1);
}

TEST(PolygonStipple, RepeatsEvery32Pixels) {
  Scene scene(36, 2);
  Draw draw = flagged(scene.rectangle(scene.screen(), white), DTEXL_RASTER_POLYGON_STIPPLE);
  draw.state.raster.polygon_stipple[1] = 0xa0000001;
  EXPECT_EQ(count_fragments(scene, {draw}),
            (Counts{std::string(36, '.'), "1.1" + std::string(28, '.') + "11.1."}));
}

}  // namespace
}  // namespace dtexl::scene
