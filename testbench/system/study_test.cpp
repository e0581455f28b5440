#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <map>
#include <nlohmann/json.hpp>

#include "testbench/system/command_line.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Cells = std::map<std::string, std::string>;

Words split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

Words column(const std::vector<Cells>& rows, const std::string& name) {
  Words cells;
  for (const Cells& row : rows) cells.push_back(row.at(name));
  return cells;
}

double number(const Cells& row, const std::string& name) { return std::stod(row.at(name)); }

class StudyCommand : public CommandLine {
protected:
  /// A study on a small screen.
  void write_study(const std::string& name, const std::string& text, const std::string& sweep = "") const {
    folder.write(name,
                 fmt::format("{}\n[set]\nscreen = {{ width = 64, height = 32 }}\n[sweep]\n{}", text, sweep));
  }

  /// The log of a study that must succeed.
  std::string log_of(Words words) const {
    words.insert(words.begin(), "study");
    const Outcome outcome = dtexl(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }

  /// For a file with no quoted cells.
  std::vector<Cells> csv(const std::string& file) const {
    const Words lines = split(folder.read(file), '\n');
    const Words heading = split(lines.at(0), ',');
    std::vector<Cells> rows(lines.size() - 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Words cells = split(lines[i + 1], ',');
      for (std::size_t j = 0; j < heading.size(); ++j) rows[i][heading[j]] = cells.at(j);
    }
    return rows;
  }

  nlohmann::json results(const std::string& run) const {
    nlohmann::json json = nlohmann::json::parse(folder.read(run + "/results.json"));
    json.erase("host");
    return json;
  }
};

constexpr const char* fill = "workloads = ['builtin:fill']\nframes = 0\n";
constexpr const char* fill_and_shader = "workloads = ['builtin:fill', 'builtin:shader']\nframes = 0\n";

TEST_F(StudyCommand, HasARowForEveryCombination) {
  write_study("s.toml", fill, "workload.layers = [1, 2]\n'l1.size_kib' = [8, 32]");
  EXPECT_THAT(log_of({"s.toml"}), AllOf(HasSubstr("4/8 frames, about "), HasSubstr("8/8 frames\n")));
  EXPECT_THAT(folder.read("out/s/summary.csv"),
              StartsWith("workload,variant,workload.layers,l1.size_kib,cycles,"));
  const auto rows = csv("out/s/summary.csv");
  ASSERT_EQ(rows.size(), 8);
  for (unsigned i = 0; i < 8; ++i) {
    EXPECT_EQ(rows[i].at("variant"), i % 2 == 0 ? "baseline" : "dtexl");
    EXPECT_EQ(number(rows[i], "l1.size_kib"), i / 2 % 2 == 0 ? 8 : 32);
    EXPECT_EQ(number(rows[i], "shader.fragments"), 64 * 32 * (1 + i / 4));
    EXPECT_NEAR(number(rows[i], "speed_up"), number(rows[i - i % 2], "cycles") / number(rows[i], "cycles"),
                1e-7);
  }
}

TEST_F(StudyCommand, APointIsTheRunThatSimulateMakes) {
  write_study("s.toml", "workloads = ['builtin:fill']\nvariants = ['dtexl']\nframes = '1-3'\nwarmup = 2");
  log_of({"s.toml", "-o", "o"});
  succeed({"simulate", "builtin:fill", "-c", "dtexl", "--set", "screen.width=64", "--set", "screen.height=32",
           "--frames", "1-3", "--warmup", "2", "-o", "one"});
  EXPECT_EQ(results("o/" + csv("o/summary.csv").at(0).at("folder")), results("one"));
}

TEST_F(StudyCommand, MeansAreGeometricAndALoneVariantIsAgainstTheFirstRow) {
  write_study("s.toml", fmt::format("{}variants = ['baseline']", fill_and_shader),
              "workload.layers = [1, 4]");
  const std::string out = succeed({"study", "s.toml", "-o", "o"});
  const auto rows = csv("o/summary.csv");
  const auto speed_up = [&](unsigned row) {
    return number(rows.at(row - 1), "cycles") / number(rows.at(row), "cycles");
  };
  ASSERT_LT(speed_up(1), 0.9 * speed_up(3));
  const double mean = std::sqrt(speed_up(1) * speed_up(3));
  EXPECT_NEAR(number(csv("o/means.csv").at(1), "speed_up"), mean, 1e-7);
  for (const unsigned row : {1, 3}) EXPECT_NEAR(number(rows.at(row), "geomean.speed_up"), mean, 1e-7);
  EXPECT_THAT(out, AllOf(HasSubstr("against the first row"), HasSubstr(fmt::format("{:.3f}x", mean))));
}

TEST_F(StudyCommand, SettingsApplyInOrderAndPathsAreFromTheFile) {
  folder.write("d/my.toml", "l1 = { ways = 2, latency_cycles = 2, misses_in_flight = 2, size_kib = 2 }");
  folder.write("d/list.toml", fill);
  folder.write("d/s.toml", R"(
    workloads = "list.toml"
    variants = [{ name = "=1+1", config = "my.toml", set.l1 = { misses_in_flight = 4, size_kib = 4 } }]
    cases = [{ name = "c", config = "lpddr4", set = { l1.size_kib = 8, screen.width = 16 } }]
    set = { l1.latency_cycles = 3, l1.misses_in_flight = 3, screen.height = 32 })");
  log_of({"d/s.toml", "-o", "o", "--set", "screen.width=64"});
  const Cells row = csv("o/summary.csv").at(0);
  EXPECT_EQ(row.at("variant"), "'=1+1");
  EXPECT_EQ(row.at("case"), "c");
  const nlohmann::json config = results("o/" + row.at("folder")).at("config");
  EXPECT_EQ(config.at("l1.ways"), 2);
  EXPECT_EQ(config.at("l1.latency_cycles"), 3);
  EXPECT_EQ(config.at("l1.misses_in_flight"), 4);
  EXPECT_EQ(config.at("l1.size_kib"), 8);
  EXPECT_EQ(config.at("dram.model"), "banked");
  EXPECT_EQ(config.at("screen.width"), 64);
}

TEST_F(StudyCommand, IdenticalPointsRunOnce) {
  write_study("a.toml", fmt::format("{}variants = ['baseline', 'fine-decoupled']", fill),
              "pipeline.barriers = ['coupled', 'decoupled']");
  write_study("b.toml", fill);
  EXPECT_THAT(log_of({"a.toml", "b.toml", "-o", "o"}), HasSubstr("6 points in 3 distinct runs"));
  EXPECT_EQ(csv("o/a/summary.csv").at(0).at("folder"), csv("o/b/summary.csv").at(0).at("folder"));
}

TEST_F(StudyCommand, ReusesOnlyWhatIsUnchanged) {
  write_study("s.toml", fill);
  EXPECT_THAT(log_of({"s.toml"}), HasSubstr("reusing 0 runs"));
  EXPECT_THAT(log_of({"s.toml", "-j", "1"}), HasSubstr("reusing 2 runs, simulating 0"));
  EXPECT_THAT(log_of({"s.toml", "--set", "l1.ways=2"}), HasSubstr("reusing 0 runs"));
  EXPECT_THAT(log_of({"s.toml", "--frames", "0-1"}), HasSubstr("reusing 0 runs"));
  EXPECT_THAT(log_of({"s.toml", "--frames", "0-1", "--warmup", "0"}), HasSubstr("reusing 0 runs"));
  EXPECT_THAT(log_of({"s.toml", "--force"}), HasSubstr("reusing 0 runs"));

  folder.write("out/s/" + csv("out/s/summary.csv").at(0).at("folder") + "/results.json", "{");
  EXPECT_THAT(log_of({"s.toml"}), HasSubstr("reusing 1 runs, simulating 1"));
}

TEST_F(StudyCommand, AChangedWorkloadOrProgramRunsAgain) {
  const auto write_scene = [&](const char* x) {
    folder.write("d/t.gltf", fmt::format(R"({{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}],
      "nodes": [{{"mesh": 0, "scale": [{}, 1, 1]}}], "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
      "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}}],
      "bufferViews": [{{"buffer": 0, "byteLength": 36}}], "buffers": [{{"byteLength": 36,
      "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}}]}})",
                                         x));
  };
  write_study("d/s.toml", "workloads = ['t.gltf']\nframes = 0");
  write_scene("1");
  log_of({"d/s.toml"});
  write_scene("1");
  EXPECT_THAT(log_of({"d/s.toml"}), HasSubstr("reusing 2 runs"));
  write_scene("2");
  EXPECT_THAT(log_of({"d/s.toml"}), HasSubstr("reusing 0 runs"));

  fs::copy_file(DTEXL_PROGRAM, folder.path() / "other");
  std::ofstream(folder.path() / "other", std::ios::app) << '\0';
  ASSERT_EQ(
      std::system(fmt::format("cd '{}' && ./other study d/s.toml >log 2>&1", folder.path().string()).c_str()),
      0);
  EXPECT_THAT(folder.read("log"), HasSubstr("reusing 0 runs"));
}

TEST_F(StudyCommand, KilledHalfWayGivesTheSameSummary) {
  write_study("s.toml", fill_and_shader,
              "l1.size_kib = [1, 2, 4, 8, 16]\nl2.latency_cycles = [1, 2, 3, 4, 5]");
  log_of({"s.toml", "-o", "unbroken"});

  const std::string command = fmt::format("cd '{}' && echo $$ && exec '{}' study s.toml -j 1 2>&1",
                                          folder.path().string(), DTEXL_PROGRAM);
  FILE* log = popen(command.c_str(), "r");
  std::array<char, 256> line{};
  ASSERT_NE(std::fgets(line.data(), line.size(), log), nullptr);
  const pid_t pid = std::stoi(line.data());
  while (std::fgets(line.data(), line.size(), log) != nullptr) {
    if (std::string_view(line.data()).starts_with("info: 50/100 frames")) kill(pid, SIGKILL);
  }
  ASSERT_TRUE(WIFSIGNALED(pclose(log)));
  EXPECT_THAT(folder.names("out/s"), ElementsAre("runs"));

  EXPECT_THAT(log_of({"s.toml"}), testing::ContainsRegex("reusing [4-9][0-9] runs"));
  EXPECT_EQ(folder.read("out/s/summary.csv"), folder.read("unbroken/summary.csv"));
}

TEST_F(StudyCommand, AFailedPointIsListedAndTheOthersGoOn) {
  // Two MiB are left for the workload, which is too little for the sprites.
  write_study("s.toml", R"(workloads = ["builtin:sprites", "builtin:fill"]
    variants = ["baseline", { name = "cramped", set.dram.size_mib = 16 }]
    frames = 0)",
              "tile.parameter_buffer_mib = [14]\nworkload.texel_bits = [0]");
  const Outcome outcome = dtexl({"study", "s.toml", "-j", "1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("only 1 of 2"), HasSubstr("Failed: builtin:sprites on cramped, ")));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("4/4 frames"), HasSubstr("error: 1 of 4 runs failed")));
  const auto rows = csv("out/s/summary.csv");
  EXPECT_THAT(column(rows, "status"), ElementsAre("ok", "failed", "ok", "ok"));
  EXPECT_EQ(rows.at(1).at("cycles") + rows.at(1).at("speed_up"), "");
  EXPECT_THAT(column(csv("out/s/means.csv"), "workloads_left_out"), ElementsAre("0", "1"));
  EXPECT_THAT(column(rows, "geomean.workloads_left_out"), ElementsAre("0", "1", "0", "1"));
  EXPECT_THAT(dtexl({"study", "s.toml"}).err, HasSubstr("reusing 3 runs, simulating 1"));
}

TEST_F(StudyCommand, MistakesNameTheirLineBeforeAnythingRuns) {
  const std::string ten = "[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"variant = ['dtexl']", R"(s.toml:2: unknown key "variant"; did you mean "variants"?)"},
      {"variants = []", "s.toml:2: variants cannot be"},
      {"variants = [3]", "s.toml:2: a config cannot be"},
      {"variants = ['dtexel']", R"(s.toml:2: cannot read the config "dtexel")"},
      {"variants = ['dtexl',\n'dtexl']", R"(s.toml:3: two variants are called "dtexl")"},
      {"cases = [{ config = 'dtexl' }]", "s.toml:2: this table needs a name"},
      {"cases = [{ name = 'a', l1.ways = 2 }]", R"(s.toml:2: unknown key "l1")"},
      {"cases = [{ name = 'a', set.l1.wais = 2 }]", R"(s.toml:2: unknown key "l1.wais")"},
      {"frames = '4-2'", R"(s.toml:2: frames cannot be "4-2")"},
      {"warmup = -1", R"(s.toml:2: warmup cannot be "-1")"},
      {"frames = 3\nwarmup = 1", "s.toml:2: --warmup 1 leaves nothing"},
      {"[set]\nl1.ways = 2\nframes = 3", R"(s.toml:4: "frames" is under [set]; move it above)"},
      {"sweep.texture.layout = ['morton', 'Morton']", "has morton twice"},
      {"set = 3", "s.toml:2: set cannot be"},
      {"[sweep]\nl1.ways = 2", "s.toml:3: l1.ways cannot be"},
      {"[sweep]\ngpu.cores = [2,\n3]", "s.toml:4: gpu.cores cannot be 3"},
      {"[sweep]\ndram.size_mib = [8192, 16]", "s.toml:3: tile.parameter_buffer_mib"},
      {"set.l1.ways = 2\nsweep.l1.ways = [4]", R"(s.toml:2: "l1.ways" is swept at s.toml:3)"},
      {fmt::format("sweep = {{ a = {0}, b = {0}, c = {0}, d = {0}, e = {0} }}", ten),
       "200000 points are more"},
      {"[sweep", "s.toml:2: "}};
  for (const auto& [text, message] : mistakes) {
    folder.write("s.toml", "workloads = ['builtin:fill']\n" + text);
    EXPECT_THAT(refusal({"study", "s.toml"}), HasSubstr(message));
  }
  folder.write("s.toml", "workloads = [\n'builtin:shader',\n'absent.dtx']");
  EXPECT_THAT(refusal({"study", "s.toml"}), AllOf(HasSubstr("s.toml:3: "), HasSubstr("absent.dtx")));
  folder.write("s.toml", "workloads = 's.toml'");
  EXPECT_THAT(refusal({"study", "s.toml"}), HasSubstr("s.toml:1: workloads cannot be"));
  folder.write("s.toml", "");
  EXPECT_THAT(refusal({"study", "s.toml"}), HasSubstr("no workloads"));
  EXPECT_THAT(refusal({"study", "absent.toml"}), HasSubstr(R"(cannot read the study "absent.toml")"));
}

TEST_F(StudyCommand, AJobMakesOnlyThePlannedRunAndOnlyOnce) {
  write_study("s.toml", fill);
  log_of({"s.toml", "-o", "o"});
  const std::string run = "o/" + csv("o/summary.csv").at(0).at("folder");
  const auto job = [&](const std::string& frames) {
    return dtexl({"study-run", "builtin:fill", "--set=screen.width=64", "--set=screen.height=32", "-o", run,
                  "--frames", frames});
  };
  EXPECT_THAT(job("0"), testing::FieldsAre(0, "", ""));
  fs::remove(folder.path() / run / "results.json");
  EXPECT_THAT(job("1").err, HasSubstr("builtin:fill has changed since the study began"));
  EXPECT_THAT(job("0"), testing::FieldsAre(0, ".", ""));
}

TEST_F(StudyCommand, RefusesABadChoiceOfExecutor) {
  write_study("s.toml", fill);
  EXPECT_THAT(refusal({"study", "s.toml", "--executor", "pbs"}), HasSubstr("it takes local or slurm"));
  EXPECT_THAT(refusal({"study", "s.toml", "--sbatch=-t5"}), HasSubstr("add --executor slurm"));
  for (const std::string options : {"-t 5 --array=1-3", "-a1-3"}) {
    EXPECT_THAT(refusal({"study", "s.toml", "--executor=slurm", "--sbatch=" + options}),
                HasSubstr("cannot pass --array"));
  }
}

TEST_F(StudyCommand, WarnsOfAVariantThatChangesTheWork) {
  write_study("s.toml",
              fmt::format("{}variants = ['baseline', {{ name = 'thin', set.workload.layers = 1 }}]", fill));
  EXPECT_THAT(log_of({"s.toml", "--check"}), HasSubstr("workload.layers is 3 in baseline and 1 in thin"));
}

TEST_F(StudyCommand, LeavesAnotherCommandsResultsAlone) {
  write_study("s.toml", fill);
  folder.write("o/summary.csv", "mine");
  EXPECT_THAT(refusal({"study", "s.toml", "-o", "o"}), HasSubstr("--force"));
  EXPECT_THAT(succeed({"study", "s.toml", "-o", "o", "--check"}), StartsWith("2 points in 2 distinct runs"));
  EXPECT_EQ(folder.read("o/summary.csv"), "mine");
}

TEST_F(StudyCommand, LeavesAloneAFolderThatMerelyHasRuns) {
  write_study("s.toml", R"(workloads = ["builtin:fill"])");
  folder.write("mine/runs/notes.txt", "mine");
  folder.write("mine/summary.csv", "mine");
  EXPECT_THAT(refusal({"study", "s.toml", "-o", "mine"}), HasSubstr("--force"));
  EXPECT_EQ(folder.read("mine/summary.csv"), "mine");
}

TEST_F(StudyCommand, AnotherFilesSummaryIsReplacedOnlyWhenAsked) {
  write_study("s.toml", fill);
  write_study("other/s.toml", fill_and_shader);
  log_of({"s.toml"});
  const std::string first = folder.read("out/s/summary.csv");
  for (const Words& words : {Words{"study", "other/s.toml"}, Words{"study", "other/s.toml", "-o", "out/s"}})
    EXPECT_THAT(refusal(words), HasSubstr("out/s/summary.csv is the result of s.toml"));
  EXPECT_EQ(folder.read("out/s/summary.csv"), first);
  fs::remove(folder.path() / "out/s/summary.csv");
  EXPECT_THAT(log_of({"other/s.toml"}), HasSubstr("reusing 2 runs"));
  log_of({"s.toml", "--force"});
  EXPECT_EQ(folder.read("out/s/summary.csv"), first);
}

TEST_F(StudyCommand, GivesTheSameSummaryHoweverItWasSavedOrMoved) {
  write_study("clean.toml", "workloads = ['builtin:fill']\nframes = '0-1'\nwarmup = 1",
              "l1.size_kib = [8, 16]\ntexture.layout = ['linear']");
  folder.write("Année 2/List.TOML", "workloads = ['Builtin:Fill']");
  write_study("Année 2/s.toml",
              "\xef\xbb\xbfworkloads = 'List.TOML'\r\n\tvariants = ['Baseline', 'DTexL'] # ours\r\n"
              "frames = '0 - 1'\r\nwarmup = 1.0\r",
              "l1.size_kib = [8.0, '16.0']\r\ntexture.layout = ['Linear']");
  log_of({"clean.toml"});
  log_of({"Année 2/s.toml", "-o", "Année 2/o", "--executor", "Local", "--images", "LAST", "-j", "2.0"});
  EXPECT_EQ(folder.read("Année 2/o/summary.csv"), folder.read("out/clean/summary.csv"));
  fs::rename(folder.path() / "Année 2", folder.path() / "moved");
  EXPECT_THAT(log_of({"moved/s.toml", "-o", "moved/o"}), HasSubstr("simulating 0"));
}

TEST_F(StudyCommand, AListLongerThanAnyStudyIsRefusedBeforeItsItemsAreRead) {
  std::string cases;
  for (int i = 0; i < 20'001; ++i) cases += "'absent',";
  write_study("s.toml", fmt::format("{}cases = [{}]", fill, cases));
  EXPECT_THAT(refusal({"study", "s.toml"}), HasSubstr("s.toml:3: cases lists 20001 values"));
}

TEST_F(StudyCommand, RefusesASweepThatRepeatsAValueOrUndoesAVariant) {
  write_study("twice.toml", R"(workloads = ["builtin:fill"])", "l1.size_kib = [8, 16, 8]");
  EXPECT_THAT(refusal({"study", "twice.toml"}), HasSubstr("has 8 twice"));
  write_study("undone.toml", R"(workloads = ["builtin:fill"]
variants = [{ name = "big L1", set = { l1.size_kib = 32 } }])",
              "l1.size_kib = [8, 16]");
  EXPECT_THAT(refusal({"study", "undone.toml"}), AllOf(HasSubstr("l1.size_kib"), HasSubstr("swe")));
}

}  // namespace
}  // namespace dtexl
