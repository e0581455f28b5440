#include <fmt/core.h>

#include "testbench/support/log_files.h"
#include "testbench/system/command_line.h"

namespace dtexl {
namespace {

using Json = nlohmann::json;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

constexpr std::array log_names{"draws.csv", "l2.csv", "tiles.csv", "timeline.json"};

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words two_frames() { return {"--frames", "1-2", "--set", "screen.width=100", "--set", "screen.height=70"}; }
Words all_logs() { return two_frames() + Words{"--tiles", "all", "--draws", "--l2-log", "--timeline"}; }

/// A run on the machine that the parameter names. Frame 1 warms up, and frame 2 counts.
class LoggedRun : public CommandLine, public testing::WithParamInterface<const char*> {
protected:
  using Columns = std::map<std::string, std::string>;

  void run(const Words& words) {
    succeed(Words{"simulate", "-c", GetParam(), "-o", "run"} + two_frames() + words);
    results = Json::parse(folder.read("run/results.json"));
  }

  std::uint64_t total(const std::string& counter) const { return results.at("totals").at(counter); }
  std::uint64_t in_both_frames(const std::string& counter) const {
    return total(counter) + results.at("frames").at(0).at(counter).get<std::uint64_t>();
  }

  void expect_sums(const CsvFile& file, const Columns& counters) const {
    const CsvFile counted = file.where("warmup", "0");
    EXPECT_THAT(counted.numbers("frame"), Each(2));
    for (const auto& [column, counter] : counters) {
      EXPECT_GT(total(counter), 0) << counter;
      EXPECT_EQ(counted.sum(column), total(counter)) << column;
      EXPECT_EQ(file.sum(column), in_both_frames(counter)) << column;
    }
  }

  Json results;
};

TEST_P(LoggedRun, TilesAndDrawsSumToTheCounters) {
  run({"builtin:city", "--tiles", "all", "--draws"});
  const CsvFile tiles(folder.read("run/tiles.csv")), draws(folder.read("run/draws.csv"));
  for (const CsvFile* file : {&tiles, &draws}) {
    expect_sums(*file, {{"raster_quads", "raster.quads"},
                        {"quads", "shader.quads"},
                        {"fragments", "shader.fragments"},
                        {"l1_accesses", "l1.accesses"},
                        {"l2_texture_accesses", "l2.texture_accesses"}});
  }
  expect_sums(draws, {{"vertices", "geometry.vertices"},
                      {"primitives", "geometry.primitives"},
                      {"culled_primitives", "geometry.culled_primitives"},
                      {"tile_entries", "tiler.entries"},
                      {"blend_fragments", "blend.fragments"},
                      {"instructions", "shader.instructions"},
                      {"alu_ops", "shader.alu_ops"},
                      {"texture_ops", "shader.texture_ops"},
                      {"texture_reads", "texture.reads"}});
  EXPECT_EQ(draws.size(), in_both_frames("command.draws"));

  expect_sums(tiles, {{"primitives", "tiler.entries"}});
  std::uint64_t shading = 0;
  for (unsigned core = 0; core < 4; ++core) {
    expect_sums(tiles, {{fmt::format("core{}_quads", core), fmt::format("core{}.quads", core)}});
    shading += tiles.sum(fmt::format("core{}_cycles", core));
  }
  EXPECT_EQ(shading, in_both_frames("shader.subtile_cycles"));
  EXPECT_EQ(tiles.size(), in_both_frames("raster.tiles"));
  EXPECT_THAT(tiles.where("frame", "2").numbers("end_cycle"), Each(testing::Le(total("cycles"))));
}

TEST_P(LoggedRun, L2RowsSumToTheCounters) {
  run({"builtin:fill", "--l2-log", "--set", "workload.layers=8", "--set", "tile_cache.size_kib=1", "--set",
       "l2.size_kib=64"});
  const CsvFile all(folder.read("run/l2.csv")), counted = all.where("warmup", "0");
  EXPECT_EQ(all.size(), in_both_frames("l2.accesses"));
  EXPECT_EQ(counted.size(), total("l2.accesses"));
  for (const std::string client : {"texture", "vertex", "tile", "instruction"}) {
    EXPECT_GT(in_both_frames("l2." + client + "_accesses"), 0) << client;
    EXPECT_EQ(all.where("client", client).size(), in_both_frames("l2." + client + "_accesses")) << client;
  }
  for (const auto& [result, counter] :
       Columns{{"hit", "l2.hits"}, {"merged", "l2.merged"}, {"miss", "l2.misses"}}) {
    EXPECT_GT(total(counter), 0) << result;
    EXPECT_EQ(counted.where("result", result).size(), total(counter)) << result;
  }
  EXPECT_GT(total("l2.writes"), 0);
  EXPECT_EQ(counted.sum("write"), total("l2.writes"));

  const std::vector<std::uint64_t> cycles = counted.where("bank", "0").numbers("cycle");
  EXPECT_TRUE(std::ranges::is_sorted(cycles));
  EXPECT_LT(cycles.back(), total("cycles"));
}

bool lies_within(const TraceSlice& slice, const std::vector<TraceSlice>& track) {
  return std::ranges::any_of(track, [&](const TraceSlice& outer) {
    return outer.start <= slice.start && slice.end() <= outer.end();
  });
}

TEST_P(LoggedRun, TimelineSlicesNestInPassesAndNeverOverlap) {
  run({"builtin:city", "--timeline"});
  const TraceTracks tracks = read_tracks(folder.read("run/timeline.json"));
  const unsigned rasterizers = results.at("config").at("scheduler.dispatch") == "tiles" ? 4 : 1;
  EXPECT_EQ(tracks.size(), 3 + 2 * rasterizers + 3 * 4);
  std::uint64_t rasterized = 0;
  for (const auto& [name, track] : tracks) {
    std::uint64_t free_from = 0;
    for (const TraceSlice& slice : track) {
      ASSERT_LE(free_from, slice.start) << name << ": " << slice.name;
      free_from = slice.end();
      ASSERT_TRUE(lies_within(slice, tracks.at(name == "frames" || name == "passes" ? "frames" : "passes")))
          << name << ": " << slice.name;
    }
    if (name.starts_with("rasterizer")) rasterized += track.size();
  }
  EXPECT_EQ(rasterized, in_both_frames("raster.tiles"));
  EXPECT_EQ(tracks.at("geometry").size(), in_both_frames("command.passes"));
  EXPECT_EQ(tracks.at("frames").at(0).name, "frame 1 (warm-up)");
  EXPECT_EQ(tracks.at("frames").at(1).cycles, total("cycles"));

  std::uint64_t quads = 0, waits = 0;
  for (const TraceSlice& slice : tracks.at("core2")) {
    if (slice.category == "tile") quads += slice.arguments.at("quads");
    waits += slice.category == "tile" ? slice.arguments.at("blender_cycles") : slice.cycles;
  }
  EXPECT_EQ(quads, in_both_frames("core2.quads"));
  EXPECT_LE(waits, in_both_frames("core2.barrier_cycles"));
}

INSTANTIATE_TEST_SUITE_P(Machines, LoggedRun, testing::Values("baseline", "dtexl", "tile-per-core"));

using LogOptions = CommandLine;

TEST_F(LogOptions, TilesCoverTheLastFrameUnlessTurnedOff) {
  succeed(Words{"simulate", "builtin:fill", "-o", "run"} + two_frames());
  EXPECT_THAT(CsvFile(folder.read("run/tiles.csv")).numbers("frame"),
              testing::AllOf(testing::SizeIs(4 * 3), Each(2)));
  succeed(Words{"simulate", "builtin:fill", "-o", "run", "--force", "--tiles", "none"} + two_frames());
  EXPECT_THAT(folder.names("run"), Not(Contains("tiles.csv")));
  EXPECT_THAT(refusal({"simulate", "builtin:fill", "--tiles", "some"}), HasSubstr("none, last or all"));
  EXPECT_THAT(refusal({"render", "builtin:fill", "--timeline"}), HasSubstr("--timeline"));
}

TEST_F(LogOptions, LogsChangeNoCounterAndRepeatInAComparisonOnOtherThreads) {
  succeed(Words{"simulate", "builtin:city", "-c", "dtexl", "-o", "plain"} + two_frames());
  succeed(Words{"simulate", "builtin:city", "-c", "dtexl", "-o", "alone", "-j1"} + all_logs());
  succeed(Words{"compare", "builtin:city", "-o", "all", "-j3"} + all_logs());
  EXPECT_EQ(folder.read("alone/frames.csv"), folder.read("plain/frames.csv"));
  for (const std::string name : log_names)
    EXPECT_TRUE(folder.read("alone/" + name) == folder.read("all/city/dtexl/" + name)) << name;
}

TEST_F(LogOptions, AStudyDoesNotReuseARunThatLacksALog) {
  folder.write("s.toml", "workloads = [\"builtin:fill\"]\nvariants = [\"baseline\"]\n");
  succeed(Words{"study", "s.toml"} + two_frames());
  succeed(Words{"study", "s.toml"} + all_logs());
  std::vector<std::set<std::string>> runs;
  for (const std::string& run : folder.names("out/s/runs")) {
    if (run.starts_with("fill")) runs.push_back(folder.names("out/s/runs/" + run));
  }
  EXPECT_THAT(runs, Contains(IsSupersetOf(log_names)));
}

TEST_F(LogOptions, AFailedRunLeavesNoLogOfItsOwnOrOfAnEarlierRun) {
  for (const std::string name : log_names) folder.write("run/" + name, "earlier");
  folder.write("run/.l2.csv.123.part", "of a killed run");
  const Words too_small{"--set", "dram.size_mib=16", "--set", "tile.parameter_buffer_mib=15"};
  const Outcome outcome =
      dtexl(Words{"simulate", "builtin:city", "-o", "run", "--force"} + too_small + all_logs());
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(folder.names("run"), ElementsAre("config.toml"));
}

TEST_F(CommandLine, ALogThatTheMachineLacksIsRefusedAndNotDropped) {
  for (const std::string machine :
       {"gpu.architecture=immediate", "gpu.timing=loose", "system.device=sprite-engine"}) {
    const Words run{"simulate", "builtin:nes", "--frames", "0", "--set", machine};
    for (const char* frames : {"last", "all"})
      EXPECT_THAT(refusal(run + Words{"--tiles", frames}), HasSubstr(machine.substr(0, machine.find('='))));
    succeed(run + Words{"--tiles", "none"});
  }
}

TEST_F(CommandLine, ImmediateModeHasEveryLogButThatOfTiles) {
  const Words run = Words{"simulate", "builtin:fill", "-c", "immediate"} + two_frames();
  succeed(run + Words{"-o", "run", "--warmup", "0", "--draws", "--l2-log", "--timeline"});
  EXPECT_THAT(folder.names("run"), Not(Contains("tiles.csv")));
  const Json totals = Json::parse(folder.read("run/results.json")).at("totals");
  const CsvFile draws(folder.read("run/draws.csv"));
  EXPECT_THAT(draws.numbers("blend_fragments"), ElementsAre(7000, 7000, 7000, 7000, 7000, 7000));
  EXPECT_EQ(draws.sum("tile_entries"), totals.at("raster.blocks"));
  EXPECT_EQ(draws.sum("l1_accesses"), totals.at("l1.accesses"));
  EXPECT_EQ(CsvFile(folder.read("run/l2.csv")).size(), totals.at("l2.accesses"));

  const TraceTracks tracks = read_tracks(folder.read("run/timeline.json"));
  const std::vector<TraceSlice>& blender = tracks.at("blender0");
  const TraceSlice &clear = tracks.at("surfaces").at(0), &flush = tracks.at("surfaces").at(1);
  ASSERT_EQ(blender.size(), 6);
  EXPECT_THAT((Words{clear.name, blender[0].name, blender[2].name, flush.name}),
              ElementsAre("clear", "draw 0", "draw 2", "flush"));
  EXPECT_LT(clear.end(), blender[0].start);
  EXPECT_LE(blender[2].end(), flush.start);
  EXPECT_EQ(flush.end(), tracks.at("passes").at(0).end());
}

}  // namespace
}  // namespace dtexl
