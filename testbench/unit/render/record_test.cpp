#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <random>

#include "models/base/error.h"
#include "testbench/unit/render/bench.h"

namespace dtexl::scene {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(GeometryRecord, ShadesEachDistinctVertexOnceInOrderOfFirstUse) {
  Scene scene(64, 64);
  std::vector<Vertex> vertices(1000);
  vertices[0] = {0, 0}, vertices[1] = {0, 8}, vertices[2] = {8, 0}, vertices[3] = {8, 8},
  vertices[999] = {0, 16};
  Draw draw = scene.draw(DTEXL_TRIANGLES, vertices);
  draw.indices = scene.buffer(share_bytes(std::vector<std::uint32_t>{0, 1, 2, 2, 1, 3, 3, 1, 999, 0, 2, 1}));
  draw.assembly = {.index_bytes = 4, .count = 12, .instances = 1};
  draw.state.raster.cull = DTEXL_CULL_BACK;
  scene.pass(scene.target(), 0, {draw});
  const GeometryRecord geometry = Bench(scene).records[0].geometry;

  ASSERT_EQ(geometry.groups.size(), 2);
  EXPECT_EQ(geometry.groups[0].vertices, 4);
  EXPECT_EQ(geometry.groups[1].vertices, 1);
  EXPECT_EQ(geometry.groups[1].fetch_count, 2);  // a line of indices, and one that holds both attributes
  EXPECT_GE(geometry.groups[0].fetch_count, 3 + (sizeof(dtexl_draw) + sizeof(dtexl_state)) / line_bytes);
  EXPECT_EQ(geometry.log.runs[geometry.groups[1].work.first_run].instructions, 2);
  EXPECT_THAT(geometry.assembled,
              ElementsAre(FieldsAre(0, 1), FieldsAre(0, 1), FieldsAre(1, 1), FieldsAre(0, 0)));
  EXPECT_EQ(geometry.draws[0].primitive_bytes, 3 * 2 * 16);
  EXPECT_EQ(geometry.draws[0].vertex.code.bytes, 2 * DTEXL_INSTRUCTION_BYTES);
}

TEST(GeometryRecord, BinsByOverlapAndCountsThePiecesOfAClippedTriangle) {
  Scene scene(96, 96);
  scene.pass(scene.target(), 0,
             {scene.draw(DTEXL_TRIANGLES, {{0, 0}, {0, 95}, {95, 0}, {70, 70}, {70, 90}, {90, 70, 2}})});
  const GeometryRecord geometry = Bench(scene).records[0].geometry;
  EXPECT_THAT(geometry.assembled, ElementsAre(FieldsAre(0, 1), FieldsAre(1, 2)));
  EXPECT_THAT(geometry.binned, ElementsAre(FieldsAre(0, 0, 6), FieldsAre(0, 6, 1), FieldsAre(0, 7, 1)));
  EXPECT_THAT(geometry.tiles, ElementsAre(0, 1, 2, 3, 4, 6, 8, 8));
}

TEST(TileRecord, ListsQuadsInMortonOrderWithTheirFateAtEachTest) {
  for (const bool late : {false, true}) {
    Scene scene(64, 32);
    Draw cover = with_depth_test(scene.draw(DTEXL_POINTS, {{47, 3, 0.25F}}));
    cover.state.raster.point_size = 2;  // quad (7, 1) of tile 1
    Draw draw = with_depth_test(scene.draw(DTEXL_POINTS, {{48.5F, 2.5F}}));
    draw.state.raster.point_size = 3;  // columns 15 to 17 and rows 1 to 3 of it
    draw.state.tests.alpha_enable = late;
    draw.state.tests.alpha_compare = DTEXL_COMPARE_GREATER;
    scene.pass(scene.target(), scene.target(DTEXL_FORMAT_Z24S8), {cover, draw});
    const PassRecords records = Bench(scene).records[0];
    const TileRecord& tile = records.tiles[1];

    EXPECT_EQ(records.geometry.draws[1].late_z, late);
    EXPECT_TRUE(records.tiles[0].primitives.empty());
    EXPECT_THAT(tile.primitives, ElementsAre(FieldsAre(0, 1), FieldsAre(1, 4)));
    const auto one_run = FieldsAre(testing::_, 1);
    EXPECT_THAT(tile.quads,
                ElementsAre(FieldsAre(7, 1, 0xf, 0xf, one_run), FieldsAre(7, 0, 0x8, 0x8, one_run),
                            FieldsAre(7, 1, late ? 0xa : 0, 0, FieldsAre(testing::_, late)),
                            FieldsAre(8, 0, 0xc, 0xc, one_run), FieldsAre(8, 1, 0xf, 0xf, one_run)));
  }
}

TEST(TileRecord, ADrawWithNoColourTargetStillReadsItsTexture) {
  Scene scene(8, 8);
  scene.pass(0, scene.target(DTEXL_FORMAT_Z16), {scene.textured(scene.screen(), scene.target())});
  const TileRecord tile = Bench(scene).records[0].tiles[0];
  ASSERT_EQ(tile.quads.size(), 16 + 4);  // the diagonal's quads come twice
  for (const QuadRecord& quad : tile.quads)
    EXPECT_EQ(tile.log.runs[quad.work.first_run].texture.line_count, 1);
}

TEST(TileRecord, SpansAreWholeLinesEvenAtTheEdge) {
  Scene scene(35, 6);
  Pass& pass = scene.pass(scene.target(DTEXL_FORMAT_RGBA8, true), scene.target(DTEXL_FORMAT_Z24S8), {});
  pass.depth.use = {.load = DTEXL_LOAD_CLEAR, .stencil_load = DTEXL_LOAD_KEEP, .store = 0};
  const PassRecords records = Bench(scene).records[0];
  const Address color = records.pass.color[0].image.address;
  const Address depth = records.pass.depth.image.address;
  const TileRecord& edge = records.tiles[1];

  EXPECT_THAT(records.written, ElementsAre(FieldsAre(color, 6 * 192)));
  EXPECT_TRUE(edge.color.loads.empty());
  ASSERT_EQ(edge.color.stores.size(), 6);
  EXPECT_THAT(edge.color.stores[5], FieldsAre(color + 5 * 192 + 128, 64, 0, 5, 16, 1));
  EXPECT_EQ(edge.color.bytes.size(), 6 * line_bytes);
  // Blocks of 8x8 texels take 256 bytes.
  EXPECT_THAT(edge.depth.loads,
              ElementsAre(FieldsAre(depth + 1024, 64, 0, 0, 4, 4), FieldsAre(depth + 1152, 64, 0, 4, 4, 4)));
  EXPECT_TRUE(edge.depth.stores.empty());
  EXPECT_THAT(Bench(scene, {.tile_px = 8}).records[0].tiles[1].color.stores[1],
              FieldsAre(color + 192 + 32, 32, 0, 1, 8, 1));
}

TEST(TileRecord, HoldsOnlyStoresUnlessRecording) {
  Scene scene(8, 8);
  scene.pass(scene.target(), 0, {scene.ramp(scene.screen())}).color[0].use.load = DTEXL_LOAD_KEEP;
  const TileRecord tile = Bench(scene, {.record = false}).records[0].tiles[0];
  EXPECT_TRUE(tile.quads.empty() && tile.primitives.empty() && tile.color.loads.empty());
  EXPECT_EQ(tile.color.stores.size(), 4);
}

/// Random, overlapping, clipped primitives of every kind, through most of the pipeline.
class Determinism : public testing::Test {
protected:
  Determinism() {
    std::mt19937 random(2);
    const auto between = [&](float low, float high) { return low + (high - low) * (random() % 4096) / 4096; };
    Bytes noise(16 * 16 * 4);
    for (std::uint8_t& byte : noise) byte = random();
    const ResourceId texture = scene_.image({.width = 16, .height = 16}, share_bytes(noise));
    std::vector<Draw> draws;
    for (unsigned i = 0; i < 30; ++i) {
      std::vector<Vertex> vertices(18);
      for (Vertex& v : vertices) {
        v = {between(-30, 180), between(-30, 120), between(-0.1F, 1.1F), between(0.2F, 3)};
        for (float& value : v.value) value = between(-0.2F, 1.2F);
      }
      Draw draw =
          scene_.draw(static_cast<dtexl_topology>(i % 10), vertices, i % 2 ? show_texture : show_value);
      draw = with_blend(with_depth_test(draw, DTEXL_COMPARE_LEQUAL, i % 4 == 0));
      draw.fragment.textures = {{.image = texture, .sampler = {.min_filter = 1, .mag_filter = 1}}};
      draw.state.raster.flags |= i % 3 == 0 ? DTEXL_RASTER_LINE_SMOOTH | DTEXL_RASTER_POINT_SMOOTH : 0;
      draw.state.raster.point_size = draw.state.raster.line_width = between(1, 9);
      draw.state.tests.alpha_enable = i % 3 == 1;
      draw.state.tests.alpha_compare = DTEXL_COMPARE_GREATER;
      draw.state.tests.alpha_reference = 0.3F;
      draw.state.tests.stencil[0] = {1, DTEXL_COMPARE_NOTEQUAL, 5, 6, 5, 3, 255, 255};
      draws.push_back(draw);
    }
    scene_.pass(targets_[0], targets_[1], draws);
    scene_.pass(targets_[2], 0, draws);
  }

  std::vector<Bytes> images(Bench& bench) {
    std::vector<Bytes> all;
    all.reserve(targets_.size());
    for (const ResourceId target : targets_) all.push_back(bench.read<std::uint8_t>(target).texels);
    return all;
  }

  /// The first pass's tile records, with each quad's work spelt out.
  static std::vector<std::uint32_t> digest(const Bench& bench) {
    std::vector<std::uint32_t> words;
    for (const TileRecord& tile : bench.records[0].tiles) {
      for (const QuadRecord& quad : tile.quads) {
        words.insert(words.end(), {tile.tile, quad.x, quad.y, quad.shaded, quad.passed});
        for (const dtexl::Run& run :
             std::span(tile.log.runs).subspan(quad.work.first_run, quad.work.run_count)) {
          words.push_back(run.instructions);
          for (unsigned i = 0; i < run.texture.line_count; ++i)
            words.push_back(tile.log.lines[run.texture.first_line + i]);
        }
      }
    }
    return words;
  }

  Scene scene_{150, 90};
  std::array<ResourceId, 3> targets_{scene_.target(DTEXL_FORMAT_BGRA8, true),
                                     scene_.target(DTEXL_FORMAT_Z24S8), scene_.target(DTEXL_FORMAT_RGBA32F)};
};

TEST_F(Determinism, TheImageIsTheSameAtEveryTileSize) {
  Bench reference(scene_);
  for (const unsigned tile_px : {8, 16, 64, 128}) {
    Bench other(scene_, {.tile_px = tile_px});
    EXPECT_TRUE(images(other) == images(reference)) << tile_px;
  }
}

TEST_F(Determinism, ImageAndRecordsAreTheSameWithAnyThreadsOrVectors) {
  Bench reference(scene_, {.tile_px = 8});
  ASSERT_GT(digest(reference).size(), 100000);
  unsigned threads = 2;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Bench other(scene_, {.tile_px = 8, .threads = threads++});
    EXPECT_TRUE(images(other) == images(reference)) << hwy::TargetName(target);
    EXPECT_TRUE(digest(other) == digest(reference)) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

struct BadJob {
  std::string message;
  std::function<void(dtexl_pass&, dtexl_draw&, dtexl_state&)> damage;
};

TEST(BadJobs, FaultAndNameTheField) {
  Scene scene(16, 16);
  scene.pass(scene.target(), scene.target(DTEXL_FORMAT_Z24S8),
             {scene.textured(scene.screen(), scene.target())});
  constexpr Address nowhere = ~Address{0} - 8;
  const std::vector<BadJob> jobs{
      {"width is 0", [](auto& pass, auto&, auto&) { pass.width = 0; }},
      {"no larger than its 16x16", [](auto& pass, auto&, auto&) { pass.height = 17; }},
      {"level is 1", [](auto& pass, auto&, auto&) { pass.color[0].use.level = 1; }},
      {"layer is 1", [](auto& pass, auto&, auto&) { pass.depth.use.layer = 1; }},
      {"a depth format", [](auto& pass, auto&, auto&) { pass.depth = pass.color[0]; }},
      {"overlap",
       [](auto& pass, auto&, auto&) { pass.depth.image.address = pass.color[0].image.address + 64; }},
      {"more than 1048576 draws", [](auto& pass, auto&, auto&) { pass.draw_count = ~0U; }},
      {"more than 16777216 vertices", [](auto&, auto& draw, auto&) { draw.assembly.instances = ~0U; }},
      {"draw 0: assembly.topology is 14", [](auto&, auto& draw, auto&) { draw.assembly.topology = 14; }},
      {"index_bytes is 3", [](auto&, auto& draw, auto&) { draw.assembly.index_bytes = 3; }},
      {"4 indices", [](auto&, auto& draw, auto&) { draw.assembly.index_bytes = 2; }},
      {"attribute_count is 33", [](auto&, auto& draw, auto&) { draw.attribute_count = 33; }},
      {"texture_count is 33", [](auto&, auto& draw, auto&) { draw.vertex.texture_count = 33; }},
      {"the state", [=](auto&, auto& draw, auto&) { draw.state = nowhere; }},
      {"the extras", [=](auto&, auto& draw, auto&) { draw.extras = nowhere; }},
      {"16777217 bytes of text",
       [](auto&, auto& draw, auto&) { draw.vertex.program.bytes = (16 << 20) + 1; }},
      {"but is a vertex program",
       [](auto&, auto& draw, auto&) { draw.fragment.program = draw.vertex.program; }},
      {"raster.cull is 4", [](auto&, auto&, auto& state) { state.raster.cull = 4; }},
      {"viewport", [](auto&, auto&, auto& state) { state.raster.viewport_scale[1] = NAN; }},
      {"stencil operation is 8", [](auto&, auto&, auto& state) { state.tests.stencil[1].on_pass = 8; }},
      {"blend factor is 15", [](auto&, auto&, auto& state) { state.blend.targets[7].alpha_dst = 15; }}};
  for (const BadJob& job : jobs) {
    const auto tamper = [&](dtexl_pass& pass, std::span<std::uint8_t> memory) {
      auto& draw = *reinterpret_cast<dtexl_draw*>(&memory[pass.draws]);
      job.damage(pass, draw, *reinterpret_cast<dtexl_state*>(&memory[draw.state]));
    };
    EXPECT_THAT([&] { Bench(scene, {}, tamper); }, ThrowsMessage<JobFault>(HasSubstr(job.message)));
  }
  EXPECT_THAT([] { check_job({}); }, ThrowsMessage<JobFault>(HasSubstr("magic")));
  EXPECT_THAT([] { check_job({DTEXL_JOB_MAGIC, 2}); }, ThrowsMessage<JobFault>(HasSubstr("version is 2")));
  EXPECT_THAT([] { check_job({.magic = DTEXL_JOB_MAGIC, .version = 1, .used_count = (1 << 20) + 1}); },
              ThrowsMessage<JobFault>(HasSubstr("lists 1048577 ranges")));
}

TEST(BadJobs, ShortProgramsCannotDecodeToGigabytes) {
  // Each line decodes to an IF, a read and an ENDIF for each of 32 slots: over 4 KiB.
  std::string text = "DCL ADDR[0] DCL SAMP[0..31]\n";
  for (unsigned line = 0; line < 512; ++line) text += "TEX OUT[0], IN[0], SAMP[ADDR[0].x], 2D\n";
  Scene scene(16, 16);
  std::vector<Draw> draws(512);
  for (Draw& draw : draws) draw = scene.draw(DTEXL_POINTS, {{-1, -1}}, text);
  scene.pass(scene.target(), 0, draws);
  EXPECT_THAT([&] { Bench{scene}; }, ThrowsMessage<JobFault>(HasSubstr("1073741824 bytes of programs")));
}

/// Runs a job's first pass on two threads, expecting only tile 9 to fault, and abandons it part way.
struct FaultingDevice : Device {
  void run(Address job) override {
    MemoryView view;
    view.add(0, memory.bytes());
    const auto pass = view.read<dtexl_pass>(view.read<dtexl_job>(job, "the job").passes, "the pass");
    for (unsigned round = 0; round < 2; ++round) {
      renderer.begin_pass(pass, view);
      renderer.start_tiles(std::vector<std::uint32_t>{15, 14, 9, 3, 2, 1, 0, 4, 5, 6});
      EXPECT_EQ(renderer.next_tile()->tile, 15);
      EXPECT_EQ(renderer.next_tile()->tile, 14);
      EXPECT_THAT([&] { renderer.next_tile(); }, ThrowsMessage<JobFault>(HasSubstr("draw 1")));
      EXPECT_EQ(renderer.next_tile()->tile, 3);
    }
    EXPECT_THAT(renderer.end_pass(), ElementsAre(FieldsAre(testing::_, 3 * 64)));
  }

  MemoryImage memory{16U << 20};
  Renderer renderer{{.tile_px = 8, .threads = 2}};
};

TEST(BadJobs, AFaultInATileSurfacesWithThatTileAndTheRendererGoesOn) {
  Scene scene(32, 32);
  Draw fill = scene.rectangle(scene.screen(), white);
  fill.query = scene.buffer(share_bytes(std::array<std::uint64_t, 1>{}));
  scene.pass(scene.target(), 0, {fill, scene.draw(DTEXL_POINTS, {{10.5F, 18.5F}}, "BGNLOOP\nENDLOOP")});
  FaultingDevice device;
  Driver driver(device.memory.bytes(), {.parameter_buffer_bytes = 1U << 20}, device);
  for (const Step& step : scene.steps) driver.apply(step);
  driver.finish();
}

}  // namespace
}  // namespace dtexl::scene
