#include <gmock/gmock.h>

#include <random>

#include "models/gpu/immediate/merged_pass.h"
#include "platform/system/timed_device.h"
#include "testbench/module/gpu/rig.h"
#include "testbench/support/blend_watcher.h"
#include "testbench/support/scene.h"

namespace dtexl {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// A 32-bit surface of this screen is twice as large as its cache.
class Immediate : public testing::Test {
protected:
  static constexpr std::uint64_t lines = 128 * 128 * 4 / line_bytes;

  Counts run() { return rig.emplace(config).play(scene.steps); }

  void draw_over(ResourceId color, const Draw& draw) {
    scene.pass(color, 0, {draw}).color[0].use.load = DTEXL_LOAD_KEEP;
  }

  /// One triangle that covers the screen.
  Draw layer(float depth = 0.5F) {
    return scene.draw(DTEXL_TRIANGLES, {{0, 0, depth}, {0, 256, depth}, {256, 0, depth}});
  }

  Config config = immediate();
  scene::Scene scene{128, 128};
  std::optional<Rig> rig;
};

TEST_F(Immediate, AClearWritesEachLineOnceAndReadsNone) {
  const ResourceId color = scene.target(DTEXL_FORMAT_RGBA8, true);
  scene.pass(color, scene.target(DTEXL_FORMAT_Z16), {});
  const Counts counts = run();
  EXPECT_EQ(counts.at("clear.bytes"), 128 * 128 * (4 + 2));
  EXPECT_EQ(counts.at("dram.write_bytes"), 128 * 128 * (4 + 2));
  EXPECT_EQ(counts.at("color_cache.fetches") + counts.at("depth_cache.fetches"), 0);
  EXPECT_GT(counts.at("cycles"), 128 * 128 * (4 + 2) / config.dram.bytes_per_cycle);
}

TEST_F(Immediate, AClearOfDepthThatKeepsStencilReadsEachLine) {
  scene.pass(0, scene.target(DTEXL_FORMAT_Z24S8), {}).depth.use.stencil_load = DTEXL_LOAD_KEEP;
  const Counts counts = run();
  EXPECT_EQ(counts.at("depth_cache.fetches"), lines);
  EXPECT_EQ(counts.at("depth_cache.write_backs"), lines);
}

TEST_F(Immediate, OpaqueQuadsThatFillTheirLinesFetchNothing) {
  draw_over(scene.target(DTEXL_FORMAT_RGBA8, true), layer());
  const Counts counts = run();
  EXPECT_EQ(counts.at("color_cache.accesses"), 2 * 64 * 64);  // a quad has two rows
  EXPECT_EQ(counts.at("color_cache.fetches"), 0);
  EXPECT_EQ(counts.at("color_cache.write_backs"), lines);
}

TEST_F(Immediate, BlendingAndAMaskedChannelEachFetchEveryLine) {
  Draw masked = layer();
  masked.state.blend.targets[0].write_mask = 0b0110;
  draw_over(scene.target(), masked);
  draw_over(scene.target(DTEXL_FORMAT_B5G6R5), scene::with_blend(layer()));
  const Counts counts = run();
  EXPECT_EQ(counts.at("color_cache.fetches"), lines + lines / 2);
  EXPECT_EQ(counts.at("color_cache.partial_fetches"), 0);
  EXPECT_EQ(counts.at("color_cache.write_backs"), lines + lines / 2);
}

TEST_F(Immediate, ALineThatIsWrittenInPartIsFetchedOnce) {
  const Draw corner = scene.rectangle({0, 0, 2, 2}, scene::red);
  const Draw beside = scene::with_blend(scene.rectangle({2, 0, 4, 2}, scene::red));
  draw_over(scene.target(), corner);
  scene.pass(scene.target(), 0, {corner, beside}).color[0].use.load = DTEXL_LOAD_KEEP;
  config.gpu.gpu.cores = 1;
  const Counts counts = run();
  EXPECT_EQ(counts.at("color_cache.partial_fetches"), 2);
  EXPECT_EQ(counts.at("color_cache.fetches"), 2);
  EXPECT_EQ(counts.at("dram.write_bytes"), 2 * line_bytes);
}

TEST_F(Immediate, EveryLayerReadsDepthAndOnlyOneThatPassesWrites) {
  std::vector<Draw> draws;
  for (const float depth : {0.5F, 0.7F, 0.3F, 0.4F, 0.6F})
    draws.push_back(scene::with_depth_test(layer(depth)));
  const ResourceId color = scene.target();
  scene.pass(color, scene.target(DTEXL_FORMAT_Z24X8), draws).color[0].use.load = DTEXL_LOAD_KEEP;
  config.gpu.depth_cache.size_kib = config.gpu.color_cache.size_kib = 16;
  const Counts counts = run();
  EXPECT_EQ(counts.at("depth_cache.fetches"), 5 * lines);
  EXPECT_EQ(counts.at("depth_cache.write_backs"), (1 + 2) * lines);
  EXPECT_EQ(counts.at("color_cache.write_backs"), 2 * lines);
}

TEST_F(Immediate, DepthThatIsNotStoredLeavesOnlyToMakeRoom) {
  scene.pass(0, scene.target(DTEXL_FORMAT_Z24X8), {}).depth.use.store = 0;
  EXPECT_EQ(run().at("dram.write_bytes"), lines * line_bytes - config.gpu.depth_cache.size_kib * 1024);
}

TEST_F(Immediate, QuadsAreBlendedInApiOrderWhileLaterVerticesWait) {
  std::vector<scene::Vertex> vertices;
  for (unsigned i = 0; i < 400; ++i) {
    const float corner = i % 2 == 0 ? 100 : 0;
    vertices.insert(vertices.end(), {{corner, corner}, {corner, corner + 2.2F}, {corner + 2.2F, corner}});
  }
  draw_over(scene.target(), scene.draw(DTEXL_TRIANGLES, vertices));
  config.gpu.gpu.cores = 1;
  rig.emplace(config);
  std::vector<std::uint64_t> shaded_vertices;
  const BlendWatcher watcher(rig->gpu, [&](unsigned, const QuadItem& quad, Cycle) {
    EXPECT_EQ(quad.record->x, shaded_vertices.size() % 2 == 0 ? 100 % 32 / 2 : 0);
    shaded_vertices.push_back(rig->registry.read("geometry.vertices"));
  });
  rig->play(scene.steps);
  ASSERT_EQ(shaded_vertices.size(), 400);
  EXPECT_LT(shaded_vertices.front(), vertices.size() / 2);
}

TEST_F(Immediate, HasNoCountersOfTiles) {
  scene.pass(scene.target(), 0, {layer()});
  const Counts counts = run();
  for (const auto& [name, value] : counts) EXPECT_THAT(name, testing::Not(HasSubstr("tile")));
  EXPECT_FALSE(counts.contains("shader.busiest_quads"));
  EXPECT_EQ(counts.at("raster.primitives"), 1);
  EXPECT_EQ(counts.at("raster.blocks"), 4 * 4);
}

TEST_F(Immediate, APassWithTooManyRecordsIsRefused) {
  scene.pass(scene.target(), 0, std::vector(16, layer()));
  Renderer renderer({});
  const Scheduler scheduler({}, 4, 32);
  const MemoryImage memory(1 << 30);
  TimedDevice gpu(memory.bytes(), config.gpu, config.dram,
                  std::make_unique<MergedPass>(renderer, scheduler, 32, 1 << 20));
  Driver driver(memory.bytes(), {}, gpu);
  for (const Step& step : scene.steps) driver.apply(step);
  EXPECT_THAT([&] { driver.finish(); }, ThrowsMessage<JobFault>(HasSubstr("over 1 MiB of work records")));
}

TEST_F(Immediate, FlippedSubtilesShareTexturesAcrossBlocks) {
  config.gpu.scheduler = {"cg-square", "hilbert", "const"};
  Rig fixed(config);
  config.gpu.scheduler.assignment = "flip";
  Rig flipped(config);
  const BuiltinFrame frame("builtin:fill", {.screen = {128, 128}});
  EXPECT_LT(flipped.play(frame.steps).at("l1.misses"), fixed.play(frame.steps).at("l1.misses"));
}

TEST_F(Immediate, RefusesWholeTilesAndLooseTiming) {
  Config loose = config;
  loose.gpu.gpu.timing = TimingMode::loose;
  EXPECT_THAT([&] { loose.check(); }, ThrowsMessage<ConfigConflict>(HasSubstr("gpu.timing")));
  config.gpu.scheduler.dispatch = Dispatch::tiles;
  EXPECT_THAT([&] { config.check(); }, ThrowsMessage<ConfigConflict>(HasSubstr("no tiles")));
}

/// Passes of random sizes, loads and stores, whose draws have random tests, masks and blending.
struct Jumble : scene::Scene {
  explicit Jumble(unsigned seed) : Scene(75, 41), random(seed) {
    for (const dtexl_format format :
         {DTEXL_FORMAT_R8, DTEXL_FORMAT_B5G6R5, DTEXL_FORMAT_RGBA8, DTEXL_FORMAT_RGBA16, DTEXL_FORMAT_Z16,
          DTEXL_FORMAT_Z24S8, DTEXL_FORMAT_Z32F_S8X24}) {
      Bytes texels(width * height * dtexl_texel_bytes(format));
      for (std::uint8_t& byte : texels) byte = random();
      surfaces.push_back(image({.format = format, .width = width, .height = height}, share_bytes(texels)));
    }
    for (unsigned i = 0; i < 12; ++i) {
      std::vector<Draw> draws(below(4));
      std::ranges::generate(draws, [&] { return any_draw(); });
      const unsigned color = below(3);
      Pass& added = pass(surfaces[color], 0, draws);
      added.width -= below(2) * below(50);
      added.height -= below(2) * below(30);
      added.color = {any_use(surfaces[color]), any_use(surfaces[color + 1])};
      added.depth = any_use(surfaces[4 + below(3)]);
    }
  }

  std::uint8_t below(unsigned end) { return random() % end; }
  float unit() { return static_cast<float>(random() % 1024) / 1024; }

  Attachment any_use(ResourceId surface) {
    return {.image = surface,
            .use = {.load = below(3), .stencil_load = below(3), .store = below(4) != 0, .clear = {unit()}}};
  }

  Draw any_draw() {
    std::vector<scene::Vertex> vertices(6);
    for (scene::Vertex& v : vertices)
      v = {unit() * 95 - 10, unit() * 60 - 10, unit(), 1, {unit(), unit(), 1, unit()}};
    Draw next = draw(DTEXL_TRIANGLES, vertices,
                     "PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1\n" + std::string(scene::show_value));
    for (dtexl_target_blend& target : next.state.blend.targets) target.write_mask = below(2) * 15 | below(16);
    const auto any_op = [&] { return static_cast<std::uint8_t>(below(2) * below(8)); };
    next.state.tests = {.depth_enable = below(2),
                        .depth_write = below(2),
                        .depth_compare = below(8),
                        .alpha_enable = below(2),
                        .alpha_compare = DTEXL_COMPARE_GREATER,
                        .alpha_reference = 0.4F,
                        .stencil = {{below(2), below(8), any_op(), any_op(), any_op(), 99, 255, 255}}};
    return below(2) == 0 ? scene::with_blend(next) : next;
  }

  std::mt19937 random;
  std::vector<ResourceId> surfaces;
};

class Jumbles : public testing::TestWithParam<unsigned> {};

TEST_P(Jumbles, LeaveEverySurfaceAsATiledGpuDoesAfterEachPass) {
  Config config;
  config.gpu.texture.layout = GetParam() % 2 == 0 ? DTEXL_LAYOUT_MORTON : DTEXL_LAYOUT_LINEAR;
  config.gpu.tile.size_px = 8 << GetParam() % 3;
  config.gpu.depth_cache.size_kib = config.gpu.color_cache.size_kib = 1;
  Rig tiled(config), direct(immediate(config));
  const Jumble jumble(GetParam());
  for (const Step& step : jumble.steps) {
    tiled.play({step});
    direct.play({step});
    if (!std::holds_alternative<Pass>(step)) continue;
    const ImageRegion all{.width = jumble.width, .height = jumble.height};
    for (const ResourceId surface : jumble.surfaces) {
      ASSERT_TRUE(direct.driver.read_image(surface, all) == tiled.driver.read_image(surface, all)) << surface;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Jumbles, testing::Range(0U, 12U));

}  // namespace
}  // namespace dtexl
