#include <gmock/gmock.h>

#include <map>
#include <set>

#include "platform/system/config_file.h"
#include "platform/system/frames.h"
#include "platform/system/results.h"
#include "platform/system/shipped_configs.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using Values = std::map<std::string, std::string>;

Config from_toml(const std::string& text) { return resolve(parse_config(text, "my.toml")); }

Values changes_from_defaults(const Config& config) {
  const std::vector<ParameterEntry> defaults = list_parameters({}), entries = list_parameters(config);
  Values changes;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (entries[i].value != defaults[i].value) changes[entries[i].key] = entries[i].value_text();
  }
  return changes;
}

template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string toml_refusal(const std::string& text) {
  return refusal([&] { from_toml(text); });
}

std::string set_refusal(const std::string& assignment) {
  return refusal([&] { resolve({parse_setting(assignment)}); });
}

TEST(Parameters, HaveUniqueKeysAndADoc) {
  std::set<std::string> keys;
  for (const ParameterEntry& entry : list_parameters({})) {
    EXPECT_TRUE(keys.insert(entry.key).second) << entry.key;
    EXPECT_FALSE(entry.parameter.doc.empty()) << entry.key;
  }
}

TEST(Settings, ReachTheirOwnFieldsAndNoOthers) {
  const Config config = from_toml("[l1]\nways = 8\n[gpu]\nclock_mhz = 433.5\n[texture]\nlayout = 'linear'\n");
  EXPECT_EQ(config.gpu.l1.ways, 8);
  EXPECT_EQ(config.gpu.gpu.clock_mhz, 433.5);
  EXPECT_EQ(config.gpu.texture.layout, DTEXL_LAYOUT_LINEAR);
  EXPECT_EQ(changes_from_defaults(config).size(), 3);
}

TEST(Settings, LaterOnesWin) {
  EXPECT_EQ(resolve({parse_setting("l1.ways=2"), parse_setting("l1.ways = 8")}).gpu.l1.ways, 8);
}

TEST(Settings, OfSetMayBeQuotedAsInToml) {
  EXPECT_EQ(resolve({parse_setting("pipeline.barriers=\"decoupled\"")}).gpu.pipeline.barriers,
            Barriers::decoupled);
}

TEST(Settings, OfSetMayComeFromAScriptWithWindowsLineEnds) {
  EXPECT_EQ(resolve({parse_setting("l1.ways=8.0\r")}).gpu.l1.ways, 8);
}

TEST(ConfigFile, ReadsTheSameHoweverItWasSaved) {
  const Values expected{{"l1.size_kib", "32"}, {"scheduler.grouping", "cg-square"}};
  for (const char* text : {
           "\xef\xbb\xbf[l1]\r\nsize_kib = 32\r\n[scheduler]\r\ngrouping = \"cg-square\"",
           "\t[ l1 ]\t# larger\n\tsize_kib\t=\t32.0\n\n[scheduler]\ngrouping = 'CG-Square'\n",
           "\"l1.size_kib\" = 32\nscheduler.grouping = \"cg-square\"\n",
           "l1.size_kib = '32'\nscheduler.grouping = ' cg-square '\n",
           "l1 = {size_kib = 0x20}\nscheduler = {grouping = \"cg-square\"}\n",
       }) {
    EXPECT_EQ(changes_from_defaults(from_toml(text)), expected) << text;
  }
}

TEST(ConfigFile, UnknownKeyGetsItsLineAndTheNearestKey) {
  EXPECT_EQ(toml_refusal("# big\n\n[l1]\nsize_kb = 32\n"),
            R"(my.toml:4: unknown key "l1.size_kb"; did you mean "l1.size_kib"?)");
}

TEST(ConfigFile, KeyWithoutItsTableGetsTheFullKey) {
  EXPECT_THAT(toml_refusal("grouping = 'cg-square'"), HasSubstr(R"(did you mean "scheduler.grouping"?)"));
}

TEST(ConfigFile, TheEarliestMistakeIsTheOneReported) {
  EXPECT_THAT(toml_refusal("z = 1\na = 1\n"), StartsWith("my.toml:1:"));
}

TEST(ConfigFile, KeySetTwiceInTwoSpellingsIsRefused) {
  EXPECT_THAT(toml_refusal("\"l1.ways\" = 2\n[l1]\nways = 8\n"),
              StartsWith(R"(my.toml:3: "l1.ways" is already set on line 1)"));
}

TEST(ConfigFile, SyntaxErrorGetsItsLine) {
  EXPECT_THAT(toml_refusal("[pipeline]\nbarriers = decoupled\n"), StartsWith("my.toml:2:"));
}

TEST(ConfigFile, ValueOfAnotherTypeIsRefused) {
  for (const char* value : {"'8 KiB'", "true", "[4, 8]", "nan", "2024-01-01"}) {
    EXPECT_THAT(toml_refusal(fmt::format("l1.ways = {}", value)),
                AllOf(StartsWith("my.toml:1: l1.ways cannot be"), HasSubstr("a whole number")));
  }
  EXPECT_THAT(toml_refusal("pipeline.barriers = 1"), HasSubstr("coupled or decoupled"));
}

TEST(ConfigFile, NestingIsReadUpToItsLimitAndRefusedPastIt) {
  const auto key_of = [](unsigned parts, const std::string& part) {
    std::string key = part;
    for (unsigned i = 1; i < parts; ++i) key += "." + part;
    return key;
  };
  for (const char* part : {"a", R"("=\",#")", R"('\')"}) {
    EXPECT_THAT(toml_refusal(key_of(16, part) + " = 1.5"), HasSubstr("unknown key"));
    EXPECT_THAT(toml_refusal("b = '''it's''''\n[" + key_of(17, part) + "]"),
                StartsWith("my.toml:2: a key has at most 16 parts"));
  }
  EXPECT_THAT(toml_refusal("a = " + std::string(100'000, '[')), HasSubstr("nested"));
}

TEST(ConfigFile, DotsInCommentsAndStringsAreNoNesting) {
  const std::string text = fmt::format("# it's {0}\na = '{0}'\nb = '''\n'{0}'''", std::string(10'000, '.'));
  EXPECT_EQ(parse_config(text, "my.toml").size(), 2);
}

TEST(ConfigFile, AnotherEncodingIsNamed) {
  EXPECT_THAT(toml_refusal(std::string("\xff\xfe#\0", 4)), HasSubstr("this is UTF-16"));
  EXPECT_THAT(toml_refusal("# caf\xe9 noir\n"), HasSubstr("invalid utf-8"));
}

TEST(ConfigFile, FileThatCannotBeAConfigIsRefused) {
  const ScratchFolder folder;
  const std::string huge = folder.write("huge.toml", std::string((1 << 20) + 1, '\n'));
  EXPECT_THAT(refusal([&] { read_config(huge); }), HasSubstr("at most 1024 KiB"));
  EXPECT_THAT(refusal([&] { read_config(folder.path()); }), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal([] { read_config("basline"); }), HasSubstr(R"(such as "baseline")"));
}

TEST(Settings, BadNumberGetsTheNearestValidOne) {
  EXPECT_EQ(
      set_refusal("gpu.cores=7"),
      "--set gpu.cores=7: gpu.cores cannot be 7; it takes a power of two from 1 to 16, and the nearest is 8");
  for (const auto& [assignment, closest] : Values{{"gpu.cores=5", "4"},
                                                  {"gpu.cores=4294967297", "16"},
                                                  {"l1.ways=-4", "1"},
                                                  {"l1.ways=2.25", "2"},
                                                  {"gpu.clock_mhz=inf", "10000"},
                                                  {"dram.bytes_per_cycle=0", "0.25"}}) {
    EXPECT_THAT(set_refusal(assignment), testing::EndsWith("the nearest is " + closest));
  }
}

TEST(Settings, BadNameGetsTheNearestValidOne) {
  EXPECT_THAT(set_refusal("scheduler.tile_order=hilburt"), HasSubstr(R"(did you mean "hilbert"?)"));
}

TEST(Settings, SetNeedsAKeyAndABareValue) {
  EXPECT_THAT(set_refusal("l1.ways"), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(set_refusal("l1.ways="), HasSubstr("cannot be"));
  EXPECT_THAT(set_refusal("l1.size_kib=32k"), HasSubstr("no unit or comma"));
  EXPECT_THAT(set_refusal("l2.size_kib=1,024"), HasSubstr("no unit or comma"));
}

TEST(Settings, ConflictNamesWhereTheValuesInForceWereSet) {
  Settings settings = parse_config("[l1]\nways = 2\nsize_kib = 8\n", "my.toml");
  settings.push_back(parse_setting("l1.ways=3"));
  EXPECT_THAT(refusal([&] { resolve(settings); }), StartsWith("my.toml:3 and --set l1.ways=3: "));
}

TEST(Settings, ParameterBufferMustLeaveRoomInMemory) {
  EXPECT_THAT(set_refusal("dram.size_mib=1024"), HasSubstr("tile.parameter_buffer_mib = 1024"));
}

TEST(ResolvedConfig, SetsEveryKeyAndReadsBackTheSame) {
  const Config config = from_toml("gpu.clock_mhz = 333.3333333333333\nscheduler.tile_order = 'hilbert'");
  const Settings settings = parse_config(format_config(config), "config.toml");
  EXPECT_EQ(settings.size(), list_parameters(config).size());
  EXPECT_EQ(changes_from_defaults(resolve(settings)),
            (Values{{"gpu.clock_mhz", "333.3333333333333"}, {"scheduler.tile_order", "hilbert"}}));
}

TEST(ShippedConfigs, AreDescribedAndHoldOnlyDifferences) {
  for (const ShippedConfig& shipped : shipped_configs()) {
    const Settings settings = read_config(std::string(shipped.name));
    EXPECT_EQ(changes_from_defaults(resolve(settings)).size(), settings.size()) << shipped.name;
    EXPECT_FALSE(shipped.doc().empty()) << shipped.name;
  }
}

TEST(ShippedConfigs, DtexlIsTheSumOfItsTwoHalves) {
  const auto changes = [](const std::string& name) {
    return changes_from_defaults(resolve(read_config(name)));
  };
  Values halves = changes("coarse-coupled");
  halves.merge(changes("fine-decoupled"));
  EXPECT_EQ(changes("dtexl"), halves);
  EXPECT_EQ(halves, (Values{{"scheduler.grouping", "cg-square"},
                            {"scheduler.tile_order", "hilbert"},
                            {"scheduler.assignment", "flip-swap"},
                            {"pipeline.barriers", "decoupled"}}));
  EXPECT_THAT(changes("baseline"), testing::IsEmpty());
}

WorkloadInfo ten_frames() { return {.name = "game", .frame_count = 10, .default_frames = 4}; }

TEST(FramePlan, WarmsUpForOneFrameUnlessThereIsOnlyOne) {
  EXPECT_EQ(plan_frames(ten_frames(), {}, {}).counted().text(), "frames 1-3");
  EXPECT_EQ(plan_frames(ten_frames(), FrameRange{9, 9}, {}).counted().text(), "frame 9");
  EXPECT_EQ(plan_frames(ten_frames(), FrameRange{2, 5}, 0).counted().text(), "frames 2-5");
  EXPECT_EQ(plan_frames(ten_frames(), FrameRange{2, 5}, 3).counted().text(), "frame 5");
}

TEST(FramePlan, RefusesWhatCannotBePlayedOrCounted) {
  EXPECT_THAT(refusal([] { plan_frames(ten_frames(), FrameRange{0, 10}, {}); }),
              HasSubstr("game has only frames 0-9"));
  EXPECT_THAT(refusal([] { plan_frames(ten_frames(), FrameRange{2, 5}, 4); }), HasSubstr("--warmup 4"));
  EXPECT_THAT(refusal([] { plan_frames({}, FrameRange{0, 100'000}, {}); }), HasSubstr("at most 100000"));
  EXPECT_THAT(refusal([] { plan_frames({.frame_count = 0}, {}, {}); }), HasSubstr("no frames"));
}

TEST(Measures, AreDifferencesWithTheTimeAfterTheCycles) {
  const Measures measures =
      measure({{"cycles", "", 100}, {"quads", "", 7}}, {{"cycles", "", 1000}, {"quads", "", 9}}, 600);
  ASSERT_EQ(measures.size(), 3);
  EXPECT_EQ(measures[1].name, "time_us");
  EXPECT_EQ(find_measure(measures, "cycles"), 900);
  EXPECT_EQ(find_measure(measures, "time_us"), 1.5);
  EXPECT_EQ(find_measure(measures, "quads"), 2);
}

}  // namespace
}  // namespace dtexl
