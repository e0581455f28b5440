#include <gmock/gmock.h>

#include "platform/report/draw_log.h"
#include "platform/report/l2_log.h"
#include "platform/report/tile_log.h"
#include "platform/report/timeline.h"
#include "testbench/module/gpu/rig.h"
#include "testbench/support/log_files.h"
#include "testbench/support/scene.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl {
namespace {

using testing::Each;
using testing::ElementsAre;

/// Two tiles side by side. In each, cores 0 and 1 have the upper quadrants, and 2 and 3 the lower ones.
class LogBench : public testing::Test {
protected:
  LogBench() { config.gpu.scheduler.grouping = "cg-square"; }

  /// Plays the scene `jobs` times, as one frame.
  void run(unsigned jobs = 1) {
    Rig rig(config);
    TileLog tile_log(folder.path() / "tiles", config.gpu.gpu.cores, 0);
    DrawLog draw_log(folder.path() / "draws");
    L2Log l2_log(folder.path() / "l2");
    Timeline timeline(folder.path() / "timeline", config.gpu);
    const std::array<RunLog*, 4> logs{&tile_log, &draw_log, &l2_log, &timeline};
    for (RunLog* log : logs) {
      rig.gpu.observe(*log, log->events());
      log->frame_began(0, false);
    }
    counts = rig.play(scene.steps);
    for (unsigned job = 1; job < jobs; ++job) {
      for (const auto& [name, count] : rig.play({scene.steps.back()})) counts[name] += count;
    }
    for (RunLog* log : logs) {
      log->frame_ended();
      log->finish();
    }
    tracks = read_tracks(folder.read("timeline"));
  }

  CsvFile csv(const std::string& name) const { return CsvFile(folder.read(name)); }

  /// Quads of 100 instructions: one for each core in the first tile, then 3, 1, 2 and 0 in the second.
  void uneven_tiles() {
    const std::vector<std::pair<float, float>> corners{{0, 0},  {16, 0}, {0, 16}, {16, 16}, {32, 0},
                                                       {36, 0}, {40, 0}, {48, 0}, {32, 16}, {36, 16}};
    std::vector<scene::Vertex> vertices;
    for (const auto& [x, y] : corners)
      vertices.insert(vertices.end(), {{x, y}, {x, y + 2.2F}, {x + 2.2F, y}});
    std::string program;
    for (unsigned i = 0; i < 100; ++i) program += "MOV OUT[0], IN[0]\n";
    scene.pass(color, 0, {scene.draw(DTEXL_TRIANGLES, vertices, program)});
  }

  std::vector<std::uint64_t> barrier_waits(unsigned core) const {
    return lengths(tracks.at(fmt::format("core{}", core)), "barrier");
  }

  /// 16 lines of 4x4 texels.
  ResourceId texture() { return scene.image({.format = DTEXL_FORMAT_RGBA8, .width = 16, .height = 16}); }

  Config config;
  scene::Scene scene{64, 32};
  ResourceId color = scene.target(DTEXL_FORMAT_RGBA8, true);
  ScratchFolder folder;
  Counts counts;
  TraceTracks tracks;
};

// The cores start the second tile together, and finish after 300, 100, 200 and 0 cycles.
// The barrier opens in the cycle after the last.
TEST_F(LogBench, CoupledCoresWaitForTheSlowest) {
  uneven_tiles();
  run();
  const std::array<std::uint64_t, 4> expected{1, 201, 101, 301};
  for (unsigned core = 0; core < 4; ++core) {
    const std::vector<std::uint64_t> waits = barrier_waits(core);
    EXPECT_EQ(waits.at(1), expected[core]);
    EXPECT_EQ(waits[0] + waits[1], counts.at(fmt::format("core{}.barrier_cycles", core)));
  }
  EXPECT_THAT(lengths(tracks.at("core0"), "tile"), ElementsAre(100, 300));
}

TEST_F(LogBench, DecoupledCoresWaitOneCycle) {
  config.gpu.pipeline.barriers = Barriers::decoupled;
  uneven_tiles();
  run();
  for (unsigned core = 0; core < 4; ++core) EXPECT_THAT(barrier_waits(core), ElementsAre(1, 1));
}

TEST_F(LogBench, TileRowsHoldEachCoresShare) {
  uneven_tiles();
  run();
  const CsvFile tiles = csv("tiles");
  EXPECT_THAT(tiles.numbers("width_px"), Each(64));
  EXPECT_THAT(tiles.numbers("height_px"), Each(32));
  EXPECT_THAT(tiles.numbers("column"), ElementsAre(0, 1));
  EXPECT_THAT(tiles.numbers("row"), Each(0));
  EXPECT_THAT(tiles.numbers("fragments"), ElementsAre(4 * 3, 6 * 3));
  EXPECT_THAT(tiles.numbers("instructions"), ElementsAre(400, 600));
  EXPECT_THAT(tiles.numbers("core0_quads"), ElementsAre(1, 3));
  EXPECT_THAT(tiles.numbers("core2_cycles"), ElementsAre(100, 200));
  EXPECT_THAT(tiles.numbers("core3_cycles"), ElementsAre(100, 0));
  EXPECT_EQ(tiles.numbers("start_cycle").front(), tracks.at("early_z0").front().start);
}

TEST_F(LogBench, LoadsAndFlushesShowOnTheBanksThatMakeThem) {
  Pass& pass =
      scene.pass(color, scene.target(DTEXL_FORMAT_Z16), {scene.rectangle(scene.screen(), scene::red)});
  pass.depth.use = {.load = DTEXL_LOAD_KEEP, .store = 0};
  run();
  // DRAM takes at least 50 cycles, and a bank's 1024 bytes take 16 to read out.
  EXPECT_THAT(lengths(tracks.at("early_z1"), "load"), ElementsAre(testing::Ge(50), testing::Ge(50)));
  EXPECT_THAT(lengths(tracks.at("blender1"), "flush"), ElementsAre(testing::Ge(16), testing::Ge(16)));
  EXPECT_THAT(lengths(tracks.at("early_z1"), "flush"), ElementsAre());
  EXPECT_THAT(lengths(tracks.at("blender1"), "load"), ElementsAre());
}

// All three draws are in core 1's quadrant of the second tile. The last finds the first one's lines.
TEST_F(LogBench, MissesGoToTheDrawTileAndCoreThatMadeThem) {
  const Draw textured = scene.textured({48, 0, 64, 16}, texture());
  scene.pass(color, 0, {textured, scene.rectangle({48, 0, 64, 16}, scene::red), textured});
  run();
  EXPECT_THAT(csv("draws").numbers("l2_texture_accesses"), ElementsAre(16, 0, 0));
  // 64 quads, and the 8 on the diagonal again, each within one line.
  EXPECT_THAT(csv("draws").numbers("l1_accesses"), ElementsAre(72, 0, 72));
  EXPECT_THAT(csv("tiles").numbers("l2_texture_accesses"), ElementsAre(0, 16));

  const CsvFile reads = csv("l2").where("client", "texture");
  EXPECT_EQ(reads.where("core", "1").where("result", "miss").where("write", "0").size(), 16);
  EXPECT_EQ(reads.where("bank", "1").size(), 8);
  const std::vector<std::uint64_t> addresses = reads.numbers("address");
  EXPECT_EQ(std::ranges::max(addresses) - std::ranges::min(addresses), 15 * 64);
}

TEST_F(LogBench, AVertexProgramsReadsBelongToItsDrawAndToNoTile) {
  Draw displaced = scene.rectangle(scene.screen(), scene::red);
  displaced.vertex = {
      scene.program("VERT\nDCL IN[0]\nDCL IN[1]\nDCL OUT[0], POSITION\nDCL OUT[1], GENERIC[0]\n"
                    "DCL SAMP[0]\nMOV OUT[0], IN[0]\nTXL OUT[1], IN[1], SAMP[0], 2D\nEND\n")};
  displaced.vertex.textures = {{.image = texture()}};
  scene.pass(color, 0, {scene.rectangle(scene.screen(), scene::red), displaced});
  run();
  EXPECT_THAT(csv("draws").numbers("l2_texture_accesses"), ElementsAre(0, 1));
  EXPECT_THAT(csv("draws").numbers("texture_reads"), ElementsAre(0, 1));
  EXPECT_EQ(csv("tiles").sum("l2_texture_accesses"), 0);
}

TEST_F(LogBench, AFramesJobsFollowOneAnother) {
  uneven_tiles();
  run(2);
  EXPECT_THAT(csv("tiles").numbers("pass"), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(lengths(tracks.at("frames"), "frame"), ElementsAre(counts.at("cycles")));
  EXPECT_LT(tracks.at("passes").at(0).end(), tracks.at("passes").at(1).start);
  EXPECT_EQ(tracks.at("passes").at(1).end(), counts.at("cycles"));
}

TEST_F(LogBench, ALogThatIsNotFinishedLeavesNothing) {
  {
    L2Log log(folder.path() / "l2");
    GpuObserver& observer = log;
    for (unsigned i = 0; i < 20'000; ++i) observer.l2_accessed({});
    log.frame_ended();
  }
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST_F(LogBench, AFailedWriteStopsTheRunAtTheFramesEnd) {
  L2Log log(folder.path() / "missing/l2");
  GpuObserver& observer = log;
  for (unsigned i = 0; i < 20'000; ++i) observer.l2_accessed({});
  EXPECT_THAT([&] { log.frame_ended(); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("missing/l2\": No such file")));
}

}  // namespace
}  // namespace dtexl
