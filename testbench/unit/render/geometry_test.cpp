#include <fmt/core.h>
#include <gmock/gmock.h>

#include "models/base/error.h"
#include "testbench/unit/render/bench.h"

// Geometry programs, transform feedback, and the buffers that programs read.

namespace dtexl::scene {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string geometry_program(std::string_view input, std::string_view output, unsigned vertices,
                             std::string_view rest) {
  return fmt::format(R"(GEOM
PROPERTY GS_INPUT_PRIMITIVE {}
PROPERTY GS_OUTPUT_PRIMITIVE {}
PROPERTY GS_MAX_OUTPUT_VERTICES {}
DCL IN[][0], POSITION
DCL IN[][1], GENERIC[0]
DCL SV[0], PRIM_ID
DCL OUT[0], POSITION
DCL OUT[1], GENERIC[0]
DCL TEMP[0..1]
DCL ADDR[0]
IMM[0] UINT32 {{0, 1, 0, 0}}
{}
END
)",
                     input, output, vertices, rest);
}

/// Emits each of the primitive's vertices as a point, in a loop.
std::string each_corner(std::string_view input, unsigned corners) {
  return geometry_program(input, "POINTS", corners,
                          fmt::format(R"(IMM[1] UINT32 {{{}}}
BGNLOOP
  USGE TEMP[1].x, TEMP[0].xxxx, IMM[1].xxxx
  UIF TEMP[1].xxxx
    BRK
  ENDIF
  UARL ADDR[0].x, TEMP[0].xxxx
  MOV OUT[1], IN[ADDR[0].x][1]
  EMIT IMM[0].xxxx
  UADD TEMP[0].x, TEMP[0].xxxx, IMM[0].yyyy
ENDLOOP)",
                                      corners));
}

/// Vertex i has the value (i, 10 i, 0, 0).
std::vector<Vertex> numbered(unsigned count) {
  std::vector<Vertex> vertices(count);
  for (unsigned i = 0; i < count; ++i) vertices[i].value = {1.0F * i, 10.0F * i};
  return vertices;
}

class Streams : public testing::Test {
protected:
  BufferSlice counter() { return scene.buffer(share_bytes(Bytes(8))); }

  /// Adds a buffer of -1s that takes one component of the value from each vertex.
  void stream(Draw& draw, unsigned floats, std::uint8_t component = 0, std::uint32_t stride = 4) {
    const auto slot = static_cast<std::uint8_t>(draw.stream_buffers.size());
    const ResourceId id = scene.buffer(share_bytes(std::vector<float>(floats, -1))).buffer;
    draw.stream_buffers.push_back({{id, 0, 4 * floats}, counter(), stride});
    draw.stream_outputs.push_back({1, component, 1, slot, stride - 4});
  }

  static std::vector<float> streamed(Bench& bench, const Draw& draw, unsigned slot = 0) {
    const BufferRange& range = draw.stream_buffers[slot].data;
    const Bytes bytes = bench.read_buffer(range);
    std::vector<float> values(range.bytes / 4);
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }

  std::vector<float> stream_alone(Draw draw, unsigned floats) {
    stream(draw, floats);
    scene.pass(scene.target(), 0, {draw});
    Bench bench(scene);
    return streamed(bench, draw);
  }

  Scene scene{4, 4};
};

TEST_F(Streams, AStripIsWrittenAsTrianglesThatAllTurnTheSameWay) {
  EXPECT_THAT(stream_alone(scene.draw(DTEXL_TRIANGLE_STRIP, numbered(4)), 7),
              ElementsAre(0, 1, 2, 2, 1, 3, -1));
}

TEST_F(Streams, AFanKeepsItsProvokingVertexFirst) {
  Draw fan = scene.draw(DTEXL_TRIANGLE_FAN, numbered(4));
  fan.state.raster.flags |= DTEXL_RASTER_FIRST_PROVOKES;
  EXPECT_THAT(stream_alone(fan, 6), ElementsAre(1, 2, 0, 2, 3, 0));
}

TEST_F(Streams, ALaterDrawAppendsUntilAPrimitiveDoesNotFitEveryBuffer) {
  Draw lines = scene.draw(DTEXL_LINES, numbered(4));
  stream(lines, 8);
  stream(lines, 15, 1, 8);
  lines.generated_query = counter();
  lines.streamed_query = counter();
  scene.pass(scene.target(), 0, {lines, lines});
  Bench bench(scene);
  EXPECT_THAT(streamed(bench, lines, 0), ElementsAre(0, 1, 2, 3, 0, 1, -1, -1));
  EXPECT_THAT(streamed(bench, lines, 1),
              ElementsAre(-1, 0, -1, 10, -1, 20, -1, 30, -1, 0, -1, 10, -1, -1, -1));
  EXPECT_EQ(bench.query(lines.generated_query), 4);
  EXPECT_EQ(bench.query(lines.streamed_query), 3);
  EXPECT_EQ(bench.query(lines.stream_buffers[1].position), 3 * 2 * 8);
}

TEST_F(Streams, AdjacentVerticesReachAGeometryProgramInOpenGlsOrder) {
  const auto seen = [&](dtexl_topology topology, unsigned vertices, const std::string& program,
                        unsigned floats) {
    Draw draw = scene.draw(topology, numbered(vertices));
    draw.geometry = {scene.program(program)};
    return stream_alone(draw, floats);
  };
  const std::string lines = each_corner("LINES_ADJACENCY", 4),
                    triangles = each_corner("TRIANGLES_ADJACENCY", 6);
  EXPECT_THAT(seen(DTEXL_LINES_ADJACENCY, 7, lines, 5), ElementsAre(0, 1, 2, 3, -1));
  EXPECT_THAT(seen(DTEXL_LINE_STRIP_ADJACENCY, 5, lines, 8), ElementsAre(0, 1, 2, 3, 1, 2, 3, 4));
  EXPECT_THAT(seen(DTEXL_TRIANGLES_ADJACENCY, 8, triangles, 7), ElementsAre(0, 1, 2, 3, 4, 5, -1));
  EXPECT_THAT(seen(DTEXL_TRIANGLE_STRIP_ADJACENCY, 6, triangles, 6), ElementsAre(0, 1, 2, 5, 4, 3));
  EXPECT_THAT(seen(DTEXL_TRIANGLE_STRIP_ADJACENCY, 10, triangles, 18),
              ElementsAre(0, 1, 2, 6, 4, 3, 4, 0, 2, 5, 6, 8, 4, 2, 6, 9, 8, 7));
}

TEST_F(Streams, WithoutAGeometryProgramAdjacentVerticesAreLeftOut) {
  EXPECT_THAT(stream_alone(scene.draw(DTEXL_LINE_STRIP_ADJACENCY, numbered(5)), 5),
              ElementsAre(1, 2, 2, 3, -1));
  EXPECT_THAT(stream_alone(scene.draw(DTEXL_TRIANGLE_STRIP_ADJACENCY, numbered(8)), 7),
              ElementsAre(0, 2, 4, 4, 2, 6, -1));
}

TEST_F(Streams, ACutStartsANewStripAndVerticesPastTheMostAreDropped) {
  std::string body = "IMM[1] FLT32 {1}\n";
  for (const char step : std::string_view("vvv|v|vvv"))
    body +=
        step == 'v' ? "EMIT IMM[0].xxxx\nADD OUT[1].x, OUT[1].xxxx, IMM[1].xxxx\n" : "ENDPRIM IMM[0].xxxx\n";
  Draw draw = scene.draw(DTEXL_POINTS, numbered(1));
  draw.geometry = {scene.program(geometry_program("POINTS", "LINE_STRIP", 6, body))};
  EXPECT_THAT(stream_alone(draw, 7), ElementsAre(0, 1, 1, 2, 4, 5, -1));
}

TEST_F(Streams, PrimitivesKeepTheirNumbersAndOrderAcrossBatchesAndWaitForTheirVertices) {
  Draw draw = scene.draw(DTEXL_POINTS, numbered(600));
  draw.geometry = {scene.program(geometry_program("POINTS", "POINTS", 1, R"(DCL IN[][2], PRIM_ID
AND TEMP[0].x, IN[2].xxxx, IMM[0].yyyy
U2F OUT[1].x, SV[0].xxxx
UIF TEMP[0].xxxx
  EMIT IMM[0].xxxx
ENDIF)"))};
  stream(draw, 300);
  scene.pass(scene.target(), 0, {draw});
  Bench bench(scene);
  const std::vector<float> odd = streamed(bench, draw);
  const GeometryRecord& record = bench.records.at(0).geometry;
  ASSERT_EQ(record.groups.size(), 150 + 150);
  ASSERT_EQ(record.assembled.size(), 300);
  for (unsigned i = 0; i < 300; ++i) {
    EXPECT_EQ(odd[i], 2 * i + 1);
    EXPECT_EQ(record.groups[i].after, i < 150 ? 0 : i - 149);
    EXPECT_EQ(record.assembled[i].last_group, 150 + i / 2);
  }
}

/// A point becomes the 2x2 pixels to its lower right on a 4x4 screen, in the layer that its value names.
Draw squares(Scene& scene) {
  Draw draw = scene.draw(DTEXL_POINTS, {{0, 0, 0.5F, 1, {0}}, {1, 1, 0.5F, 1, {1}}});
  std::string body = "DCL OUT[2], LAYER\nIMM[1] FLT32 {0, 1, -1, 0}\nF2U OUT[2].x, IN[0][1].xxxx\n";
  for (const char* corner : {"xxxx", "xzxx", "yxxx", "yzxx"})
    body += fmt::format("ADD OUT[0], IN[0][0], IMM[1].{}\nEMIT IMM[0].xxxx\n", corner);
  draw.geometry = {scene.program(geometry_program("POINTS", "TRIANGLE_STRIP", 4, body))};
  return draw;
}

TEST(GeometryProgram, WhatItEmitsIsDrawn) {
  Scene scene(4, 4);
  EXPECT_EQ(count_fragments(scene, {squares(scene)}), (Counts{"11..", "121.", ".11.", "...."}));
}

TEST(GeometryProgram, ALayeredDrawShowsOnlyItsLayer) {
  Scene scene(4, 4);
  Draw draw = squares(scene);
  draw.layered = true;
  draw.layer = 1;
  EXPECT_EQ(count_fragments(scene, {draw}), (Counts{"....", ".11.", ".11.", "...."}));
}

TEST(GeometryProgram, MustSuitTheDrawAndStayWithinItsLimits) {
  const std::pair<std::string, const char*> cases[] = {
      {each_corner("LINES", 2), "takes primitives of 2 vertices, but the draw's have 1"},
      {geometry_program("POINTS", "POINTS", 1, "MOV OUT[0], IN[1][0]"),
       "the vertex is 1, but the primitive has 1"},
      {geometry_program("POINTS", "POINTS", 1, "MOV OUT[0], IN[0][2]"), "IN[][2] is not declared"},
      {geometry_program("POINTS", "QUADS", 1, ""), "GS_OUTPUT_PRIMITIVE cannot be QUADS"},
      {geometry_program("POINTS", "POINTS", 4097, ""), "may emit 8192 outputs in all"},
      {"GEOM\nEND\n", "needs the properties"},
      {std::string(plain_vertex), "bound to the geometry stage, but is a vertex program"}};
  for (const auto& [program, message] : cases) {
    Scene scene(4, 4);
    Draw draw = scene.draw(DTEXL_POINTS, numbered(1));
    draw.geometry = {scene.program(program)};
    EXPECT_THAT([&] { draw_floats(scene, {draw}); }, ThrowsMessage<JobFault>(HasSubstr(message)));
  }
}

TEST(Buffers, AUniformBufferIsReadWithinItsRange) {
  Scene scene(1, 1);
  Draw draw =
      scene.rectangle(scene.screen(), red, 0.5F, "DCL CONST[2][0..1]\nADD OUT[0], CONST[2][0], CONST[2][1]");
  const ResourceId values = scene.buffer(share_bytes(std::array{red, Vec4{1, 2, 3, 4}, green})).buffer;
  draw.fragment.uniform_buffers = {{}, {values, 16, 16}};
  EXPECT_EQ(draw_floats(scene, {draw}).at(0, 0), (Vec4{1, 2, 3, 4}));
}

TEST(Buffers, ABufferTextureHasAsManyTexelsAsFit) {
  Scene scene(1, 1);
  Draw draw = scene.rectangle(scene.screen(), red, 0.5F, R"(DCL SAMP[0]
DCL TEMP[0]
IMM[0] UINT32 {20000, 0, 0, 0}
TXF OUT[0].xy, IMM[0], SAMP[0], BUFFER
TXQ TEMP[0].x, IMM[0].yyyy, SAMP[0], BUFFER
U2F OUT[0].z, TEMP[0].xxxx)");
  std::vector<float> values(2 * 20001 + 1);
  values[40000] = 5;
  values[40001] = 6;
  draw.fragment.textures = {
      {.image = scene.buffer(share_bytes(values)).buffer, .format = DTEXL_FORMAT_RG32F}};
  EXPECT_EQ(draw_floats(scene, {draw}).at(0, 0), (Vec4{5, 6, 20001, 1}));
}

}  // namespace
}  // namespace dtexl::scene
