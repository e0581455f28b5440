#include <algorithm>
#include <nlohmann/json.hpp>

#include "testbench/system/command_line.h"

namespace dtexl {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr unsigned pixels = 96 * 64;

/// The same command on a small screen.
Words small(Words words) {
  words.insert(words.end(), {"--set", "screen.width=96", "--set", "screen.height=64"});
  return words;
}

class Runs : public CommandLine {
protected:
  /// All of a run's results that must be repeatable.
  Json results(const std::string& run) const {
    Json json = Json::parse(folder.read(run + "/results.json"));
    EXPECT_GT(json.at("host").at("cpu_seconds").get<double>(), 0);
    json.erase("host");
    return json;
  }
};

TEST_F(CommandLine, EveryCommandHasHelp) {
  const std::string overview = succeed({"--help"});
  for (const std::string command : {"simulate", "render", "compare", "info", "list", "validate"}) {
    EXPECT_THAT(overview, HasSubstr("  " + command));
    EXPECT_THAT(succeed({command, "--help"}), HasSubstr("Usage: dtexl " + command));
  }
  EXPECT_THAT(succeed({"--version"}), testing::MatchesRegex("dtexl [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(CommandLine, MisspellingsGetTheNearestWord) {
  EXPECT_THAT(refusal({"simlate"}), HasSubstr(R"(did you mean "simulate"?)"));
  EXPECT_THAT(refusal({"render", "builtin:fill", "--frame=3"}), HasSubstr("did you mean --frames?"));
  EXPECT_THAT(refusal({"list", "config"}), HasSubstr(R"(did you mean "configs"?)"));
  EXPECT_THAT(refusal({"simulate", "builtin:fil"}), HasSubstr(R"(did you mean "builtin:fill"?)"));
}

TEST_F(CommandLine, WrongNumbersOfArgumentsAreRefused) {
  EXPECT_THAT(refusal({}), HasSubstr("Usage:"));
  EXPECT_THAT(refusal({"simulate"}), HasSubstr("dtexl simulate WORKLOAD"));
  EXPECT_THAT(refusal({"info", "builtin:fill", "--", "--help"}),
              HasSubstr(R"(unexpected argument "--help")"));
  EXPECT_THAT(refusal({"render", "builtin:fill", "-o", "a", "-o", "b"}), HasSubstr("--out is given twice"));
  EXPECT_THAT(refusal({"render", "builtin:fill", "--frames"}), HasSubstr("--frames"));
  EXPECT_THAT(refusal({"render", "builtin:fill", "-o", "--force"}),
              HasSubstr("--out needs a value before --force"));
}

TEST_F(CommandLine, BadValuesNameTheirOption) {
  for (const Words& option : std::vector<Words>{{"--frames", "5-2"},
                                                {"--frames", "-1"},
                                                {"--frames", "1-"},
                                                {"--frames", "4294967296"},
                                                {"--warmup", "2", "--frames", "0-1"},
                                                {"--images", "some"},
                                                {"--threads", "0"},
                                                {"--out", ""},
                                                {"--eye", "1,2,3"},
                                                {"--eye", "1,2", "--target", "0,0,0"},
                                                {"--eye", "1,2,3,4", "--target", "0,0,0"},
                                                {"--eye", "1,2,nan", "--target", "0,0,0"},
                                                {"--eye", "1,2,3", "--target", "1,2,3"},
                                                {"--camera", "0", "--eye", "1,2,3", "--target", "0,0,0"}}) {
    Words words{"simulate", "builtin:fill"};
    words.insert(words.end(), option.begin(), option.end());
    EXPECT_THAT(refusal(words), HasSubstr(option[0]));
  }
}

TEST_F(CommandLine, ACameraIsRefusedForAWorkloadThatHasNone) {
  EXPECT_THAT(refusal({"render", "builtin:fill", "--camera", "0"}), HasSubstr("glTF"));
}

TEST_F(CommandLine, ACameraCanBePlacedAtNegativeCoordinates) {
  // One triangle, from (0, 0, 0) to (1, 0, 0) and (0, 1, 0).
  folder.write("scene.gltf",
               R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                   "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36,
      "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})");
  const auto picture_from = [&](const std::string& eye) {
    succeed(small({"render", "scene.gltf", "--eye", eye, "--target", "-0.1,0,0", "--frames", "0", "-o",
                   "view", "--force"}));
    return folder.read("view/frame-0000.png");
  };
  EXPECT_NE(picture_from("-1.5,-1,3"), picture_from("1.5,-1,3"));
  EXPECT_THAT(dtexl({"info", "scene.gltf", "--eye", "1e300,0,0", "--target", "0,0,0"}).err,
              HasSubstr("too far"));
}

TEST_F(Runs, SimulateWritesItsFilesIntoANewFolderEachTime) {
  const Outcome outcome = dtexl(small({"simulate", "builtin:fill", "--frames", "3-4"}));
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("\nl2.accesses +[0-9]"), HasSubstr("out/simulate-1\n")));
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(folder.names("out/simulate-1"),
              ElementsAre("config.toml", "frame-0004.png", "frames.csv", "results.json", "tiles.csv"));
  EXPECT_THAT(folder.read("out/simulate-1/frames.csv"),
              ContainsRegex("^frame,warmup,cycles,time_us,[^\n]*\n3,1,[^\n]*\n4,0,[^\n]*\n$"));
  EXPECT_THAT(succeed(small({"simulate", "builtin:fill"})), HasSubstr("out/simulate-2\n"));
}

TEST_F(Runs, TotalsCoverTheFramesAfterTheWarmUp) {
  succeed(small({"simulate", "builtin:fill", "--frames", "0-3", "--warmup", "2", "--set", "workload.layers=5",
                 "--set", "gpu.clock_mhz=250", "-o", "run"}));
  const Json json = results("run");
  const Json& frames = json.at("frames");
  ASSERT_EQ(frames.size(), 4);
  EXPECT_EQ(frames[1].at("warmup"), true);
  EXPECT_EQ(frames[2].at("warmup"), false);
  EXPECT_EQ(frames[0].at("shader.fragments"), 5 * pixels);
  EXPECT_EQ(json.at("totals").at("shader.fragments"), 2 * 5 * pixels);
  const int cycles = frames[2].at("cycles").get<int>() + frames[3].at("cycles").get<int>();
  EXPECT_EQ(json.at("totals").at("cycles"), cycles);
  EXPECT_EQ(json.at("totals").at("time_us"), cycles / 250.0);
  for (const char* energy : {"energy.gpu_uj", "energy.dram_uj"}) {
    const double both = frames[2].at(energy).get<double>() + frames[3].at(energy).get<double>();
    EXPECT_GT(both, 0);
    EXPECT_NEAR(json.at("totals").at(energy).get<double>(), both, 1e-9 * both);
  }
}

TEST_F(Runs, TheResolvedConfigRepeatsTheRunOnAnyNumberOfThreads) {
  succeed(small({"simulate", "builtin:fill", "-c", "dtexl", "--set", "l1.size_kib=2", "-j1", "-o", "first"}));
  succeed({"simulate", "builtin:fill", "-c", "first/config.toml", "-j", "3", "-o", "second"});
  EXPECT_EQ(results("first"), results("second"));
  EXPECT_EQ(folder.read("first/frames.csv"), folder.read("second/frames.csv"));
}

// A unit that looked in every few cycles of these waits would take hours.
TEST_F(Runs, TheHostSleepsThroughTheLongestWaitsForDram) {
  folder.write("slow.toml", R"(gpu.clock_mhz = 10000
    dram = { model = "banked", data_rate_mtps = 10, controller_ns = 0, rl_clocks = 0, channel_queue_requests = 2, trefi_clocks = 0, tccd_clocks = 1000000 })");
  succeed(small({"simulate", "builtin:fill", "--frames=0", "-c", "slow.toml", "-o", "run"}));
  // A DRAM clock is 2,000 cycles. Each of four channels takes at least one tCCD for each of its lines but the
  // first.
  EXPECT_GT(results("run").at("totals").at("cycles"), (pixels * 4.0 / 64 / 4 - 1) * 2e9);
}

TEST_F(Runs, RenderAndSimulateSaveTheSameFrames) {
  succeed(small({"render", "builtin:fill", "--frames", "0-1", "--images", "all", "-o", "drawn"}));
  succeed(small({"simulate", "builtin:fill", "--frames", "0-1", "--images", "all", "-o", "timed"}));
  EXPECT_EQ(folder.read("drawn/frame-0000.png"), folder.read("timed/frame-0000.png"));
  EXPECT_EQ(folder.read("drawn/frame-0001.png"), folder.read("timed/frame-0001.png"));
}

TEST_F(Runs, EarlierResultsGoOnlyWithForce) {
  succeed(small({"render", "builtin:fill", "--frames", "7", "-o", "run"}));
  const std::string before = folder.read("run/results.json");
  EXPECT_THAT(refusal(small({"render", "builtin:fill", "-o", "run"})), HasSubstr("--force"));
  EXPECT_EQ(folder.read("run/results.json"), before);
  succeed(small({"render", "builtin:fill", "--images", "none", "-o", "run", "--force"}));
  EXPECT_THAT(folder.names("run"), ElementsAre("config.toml", "frames.csv", "results.json"));
}

TEST_F(Runs, CompareGivesWhatSeparateRunsDo) {
  const std::string table = succeed(small({"compare", "builtin:fill", "builtin:shader", "-o", "all"}));
  EXPECT_THAT(table, AllOf(StartsWith("builtin:fill: 96x64"), HasSubstr("Geometric mean of 2 workloads")));
  succeed(small({"simulate", "builtin:shader", "-c", "dtexl", "-o", "alone"}));
  EXPECT_EQ(results("all/shader/dtexl"), results("alone"));

  const std::string summary = folder.read("all/summary.csv");
  EXPECT_EQ(std::ranges::count(summary, '\n'), 5);
  EXPECT_THAT(summary,
              HasSubstr("\nbuiltin:shader,dtexl," + results("alone").at("totals").at("cycles").dump()));
}

TEST_F(Runs, VariantsThatShareARenderingWriteTheFilesOfSeparateRuns) {
  const Words variants{"baseline", "dtexl", "upper-bound", "tile-per-core", "lpddr4"};
  const auto with_all_files = [](Words words) {
    words.insert(words.end(), {"builtin:city", "--frames=1-2", "--images=all", "--tiles=all", "--draws"});
    return small(words);
  };
  Words words{"compare", "-j3", "-o", "all"};
  for (const std::string& variant : variants) words.push_back("--variant=" + variant);
  succeed(with_all_files(words));
  for (const std::string& variant : variants) {
    succeed(with_all_files({"simulate", "-c", variant, "-o", variant}));
    const std::filesystem::path shared = "all/city/" + variant, alone = variant;
    EXPECT_EQ(results(shared), results(alone));
    ASSERT_EQ(folder.names(shared), folder.names(alone));
    for (const std::string& file : folder.names(alone)) {
      EXPECT_TRUE(file == "results.json" || folder.read(shared / file) == folder.read(alone / file))
          << shared / file;
    }
  }
}

TEST_F(Runs, CompareAppliesTheVariantThenEachFileThenSet) {
  folder.write("variant.toml", "[l1]\nsize_kib = 1\nways = 1\nlatency_cycles = 11\nmisses_in_flight = 1\n");
  folder.write("a.toml", "[l1]\nsize_kib = 2\nways = 2\nlatency_cycles = 2\n");
  folder.write("b.toml", "[l1]\nsize_kib = 8\nways = 8\n");
  succeed(small({"compare", "builtin:fill", "--set", "l1.size_kib=32", "-c", "a.toml", "-c", "b.toml",
                 "--variant", "variant.toml", "-o", "all"}));
  const Json config = results("all/fill/variant").at("config");
  EXPECT_EQ(config.at("l1.misses_in_flight"), 1);
  EXPECT_EQ(config.at("l1.latency_cycles"), 2);
  EXPECT_EQ(config.at("l1.ways"), 8);
  EXPECT_EQ(config.at("l1.size_kib"), 32);
}

TEST_F(Runs, CompareKeepsVariantsOfOneNameApart) {
  folder.write("a/gpu.toml", "gpu.cores = 1");
  folder.write("b/gpu.toml", "gpu.cores = 2");
  succeed(
      small({"compare", "builtin:fill", "--variant", "a/gpu.toml", "--variant", "b/gpu.toml", "-o", "all"}));
  EXPECT_EQ(results("all/fill/gpu").at("config").at("gpu.cores"), 1);
  EXPECT_EQ(results("all/fill/gpu-2").at("config").at("gpu.cores"), 2);
  EXPECT_THAT(folder.read("all/summary.csv"),
              AllOf(HasSubstr("core1.quads"), HasSubstr(",a/gpu.toml,"), HasSubstr(",b/gpu.toml,")));
}

TEST_F(CommandLine, CompareRefusesItsLastVariantOrWorkloadBeforeTheFirstRun) {
  folder.write("bad.toml", "[l1]\nways = 3\n");
  EXPECT_THAT(refusal({"compare", "builtin:fill", "--variant", "baseline", "--variant", "bad.toml"}),
              StartsWith("error: bad.toml:2: "));
  EXPECT_THAT(refusal({"compare", "builtin:fill", "missing.glb"}), HasSubstr("missing.glb"));
}

TEST_F(CommandLine, ADisplayThatCannotShowTheWorkloadIsRefusedBeforeTheRun) {
  EXPECT_THAT(refusal({"simulate", "builtin:fill", "--set=display.refresh_hz=60", "--set=gpu.clock_mhz=5"}),
              HasSubstr("on 1960x768 pixels needs more than 64 bytes in each cycle"));
  EXPECT_THAT(refusal({"simulate", "builtin:fill", "--set=display.refresh_hz=1", "--set=screen.height=2200",
                       "--set=dram.size_mib=16", "--set=tile.parameter_buffer_mib=1"}),
              HasSubstr("surface takes 17 MiB"));
}

TEST_F(CommandLine, CompareWarnsOfVariantsThatChangeTheWork) {
  folder.write("deep.toml", "workload.layers = 5\nl1.size_kib = 32\n");
  Words words =
      small({"compare", "builtin:fill", "--variant", "baseline", "--variant", "deep.toml", "--frames", "0"});
  EXPECT_THAT(dtexl(words).err, HasSubstr("warning: workload.layers is 3 in baseline and 5 in deep"));
  words.insert(words.end(), {"--set", "workload.layers=2"});
  EXPECT_EQ(dtexl(words).err, "info: simulating 2 frames in 2 runs\n");
}

TEST_F(CommandLine, CompareGivesTheMessageAndStatusOfAFailedRun) {
  folder.write("tiny.toml", "dram.size_mib = 16\ntile.parameter_buffer_mib = 15\n");
  const Outcome outcome = dtexl({"compare", "builtin:fill", "--variant", "tiny.toml", "-o", "all"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: builtin:fill on tiny: "), HasSubstr("dram.size_mib")));
  EXPECT_THAT(folder.names("all"), ElementsAre("fill"));
  EXPECT_THAT(folder.names("all/fill/tiny"), ElementsAre("config.toml"));
}

TEST_F(CommandLine, InfoCountsTheChosenFrames) {
  EXPECT_THAT(succeed(small({"info", "builtin:fill", "--set", "workload.layers=7", "--frames", "0-1"})),
              AllOf(ContainsRegex("size +96x64\n"), ContainsRegex("draws +14 \\(7 a frame\\)\n")));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST_F(CommandLine, InfoSaysHowMuchOfWhichFrameIsCoveredAndTextured) {
  EXPECT_THAT(succeed(small({"info", "builtin:fill", "--set", "workload.texel_bits=0", "--frames", "3-4"})),
              AllOf(ContainsRegex("covered +100.0% of frame 3 \\(6,144 pixels\\)\n"),
                    ContainsRegex("textured +0.0% of frame 3 \\(0 pixels\\)\n")));
}

TEST_F(CommandLine, ListsShowEachKindOfName) {
  EXPECT_THAT(succeed({"list", "parameters"}), ContainsRegex("\ngpu.cores +4 +published +a power of two"));
  EXPECT_THAT(succeed({"list", "counters"}), HasSubstr("\ntime_us "));
  EXPECT_THAT(succeed({"list", "policies"}), ContainsRegex("\nscheduler.tile_order +hilbert "));
  EXPECT_THAT(succeed({"list", "configs"}), ContainsRegex("\nupper-bound +One core"));
  EXPECT_THAT(succeed({"list", "workloads"}), HasSubstr("\nbuiltin:fill "));
}

TEST_F(CommandLine, GeneratedPagesAreUpToDate) {
  for (const std::string topic : {"parameters", "counters"}) {
    const std::string page = "docs/" + topic + ".md";
    EXPECT_EQ(read_text(DTEXL_SOURCE_DIR "/" + page), succeed({"list", topic, "--markdown"}))
        << "To refresh it: ./run list " << topic << " --markdown > " << page;
  }
}

}  // namespace
}  // namespace dtexl
