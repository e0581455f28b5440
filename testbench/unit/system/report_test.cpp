#include <gmock/gmock.h>
#include <png.h>

#include "platform/report/comparison_report.h"
#include "platform/report/output_folder.h"
#include "platform/report/png.h"
#include "platform/report/results_json.h"
#include "platform/report/table.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Table, AlignsTextLeftAndNumbersRight) {
  EXPECT_EQ(format_text({{{"name", "n"}, {"é", "100"}, {"longer", ""}}}),
            "name      n\né       100\nlonger\n");
}

TEST(Table, KeepsABarInsideItsMarkdownCell) {
  EXPECT_EQ(format_markdown({{{"a", "b"}, {"x|y", "1"}}}), "| a | b |\n|---|--:|\n| x\\|y | 1 |\n");
}

TEST(Table, CsvKeepsTextAsTextAndNumbersAsNumbers) {
  const auto line = [](const std::string& text) { return format_csv({{{text, "-1"}}}); };
  EXPECT_EQ(line("plain-name"), "plain-name,-1\n");
  EXPECT_EQ(line("a,\"b\"\nc"), "\"a,\"\"b\"\"\nc\",-1\n");
  for (const std::string formula : {"=1+2", "+1", "-1", "@x"})
    EXPECT_EQ(line(formula), fmt::format("'{},-1\n", formula));
}

TEST(Table, GroupsDigitsInThrees) {
  EXPECT_EQ(format_count(999), "999");
  EXPECT_EQ(format_count(999'999.7), "1,000,000");
  EXPECT_EQ(format_count(12'345), "12,345");
}

TEST(Png, DecodesToTheSamePixels) {
  Picture picture{5, 3, Bytes(45)};
  for (std::size_t i = 0; i < picture.rgb.size(); ++i) picture.rgb[i] = i * i * 7;
  const std::string file = encode_png(picture);

  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_memory(&image, file.data(), file.size()));
  EXPECT_EQ(image.width, 5);
  Bytes decoded(PNG_IMAGE_SIZE(image));
  ASSERT_TRUE(png_image_finish_read(&image, nullptr, decoded.data(), 0, nullptr));
  EXPECT_EQ(decoded, picture.rgb);
}

TEST(OutputFolder, NewFoldersTakeTheFirstFreeNumber) {
  const ScratchFolder scratch;
  scratch.write("run-2", "a file");
  EXPECT_EQ(make_new_folder(scratch.path(), "run").filename(), "run-1");
  EXPECT_EQ(make_new_folder(scratch.path(), "run").filename(), "run-3");
}

TEST(OutputFolder, AnyEarlierResultIsKeptAndNothingIsMade) {
  for (const char* name : {"results.json", "frames.csv", "config.toml", "summary.csv", "frame-12345.png"}) {
    const ScratchFolder scratch;
    const std::filesystem::path old = scratch.write(fmt::format("old/{}", name), "kept");
    EXPECT_THAT([&] { claim_folders({scratch.path() / "new", old.parent_path()}, false); },
                ThrowsMessage<InputError>(HasSubstr("--force")));
    EXPECT_EQ(read_text(old), "kept");
    EXPECT_THAT(scratch.names(), ElementsAre("old"));
  }
}

TEST(OutputFolder, OverwritingRemovesResultsAndNothingElse) {
  const ScratchFolder scratch;
  for (const char* name : {"results.json", "frame-0007.png", "frame-0007-mine.png", "notes.txt"}) {
    scratch.write(name, "");
  }
  claim_folders({scratch.path()}, true);
  EXPECT_THAT(scratch.names(), ElementsAre("frame-0007-mine.png", "notes.txt"));
}

TEST(OutputFolder, AFileIsNoFolder) {
  const ScratchFolder scratch;
  EXPECT_THROW(claim_folders({scratch.write("file", "")}, true), InputError);
}

TEST(OutputFolder, AFailedWriteLeavesNothingBehind) {
  const ScratchFolder scratch;
  scratch.write("taken/file", "");
  EXPECT_THAT([&] { write_whole_file(scratch.path() / "taken", "text"); },
              ThrowsMessage<Error>(HasSubstr("taken")));
  EXPECT_THAT(scratch.names(), ElementsAre("taken"));
}

TEST(ResultsJson, KeepsTotalsExactEvenWithANameThatIsNotUtf8) {
  const ScratchFolder scratch;
  const RunResult result{{{"cycles", "", 9'007'199'254'740'991}, {"time_us", "", 1.0 / 3}}};
  const std::string text = format_results({.workload = {.name = "caf\xe9"}}, result);
  EXPECT_THAT(text, HasSubstr("\"cycles\": 9007199254740991,"));
  EXPECT_EQ(find_measure(read_totals(scratch.write("results.json", text)), "time_us"), 1.0 / 3);
}

/// A run of 100 quads of 4 fragments, whose tiles' busiest cores shaded 60.
Measures totals_of(unsigned cores, double l2_accesses, double time_us) {
  Measures totals{{"cycles", "", 1000},
                  {"time_us", "", time_us},
                  {"l2.accesses", "", l2_accesses},
                  {"l2.texture_accesses", "", l2_accesses - 2000},
                  {"shader.quads", "", 100},
                  {"shader.busiest_quads", "", cores == 1 ? 100.0 : 60.0},
                  {"shader.fragments", "", 400},
                  {"shader.alu_ops", "", 1000},
                  {"shader.texture_ops", "", 400},
                  {"energy.gpu_uj", "", 100 + time_us / 10},
                  {"energy.gpu_static_uj", "", time_us / 10},
                  {"energy.dram_uj", "", 50.0 * cores}};
  for (unsigned core = 0; core < cores; ++core) {
    for (const auto& [state, cycles] :
         {std::pair{"busy", 500.0}, {"texture", 250}, {"barrier", 150}, {"starved", 100}}) {
      totals.push_back({fmt::format("core{}.{}_cycles", core, state), "", cycles});
    }
  }
  return totals;
}

/// One core against two, over two counted frames of two workloads.
Comparison sample_comparison() {
  Comparison comparison{{{{"one"}}, {{"=two"}}}};
  comparison.variants[0].config.gpu.gpu.cores = 1;
  comparison.variants[1].config.gpu.gpu.cores = 2;
  const RunPlan plan{.frames = {{0, 2}, 1}};
  comparison.subjects = {{{"a"}, {}, plan, {totals_of(1, 8000, 4000), totals_of(2, 5000, 1000)}},
                         {{"b"}, {}, plan, {totals_of(1, 2000, 4000), totals_of(2, 3200, 4000)}}};
  return comparison;
}

TEST(ComparisonReport, ShowsEachVariantPerFrameAgainstTheReference) {
  const std::string text = format_comparison(sample_comparison());
  EXPECT_THAT(text, HasSubstr("frames 1-2 after 1 of warm-up; mean program length 3.5\n"));
  EXPECT_THAT(text, ContainsRegex("\none +4,000 +3,000 +2.000 ms +1.000x +0.0%\n"));
  EXPECT_THAT(text, ContainsRegex("\n=two +2,500 +-37.5% +1,500 +-50.0% +0.500 ms +4.000x +20.0%\n"));
  EXPECT_THAT(text, ContainsRegex("\n=two +100.0 uJ +-60.0% +50.0 uJ +-75.0% +50.0 uJ +[+]100.0%\n"));
  EXPECT_THAT(text, ContainsRegex("\n +1 +50.0% +25.0% +15.0% +10.0%\n"));
}

TEST(ComparisonReport, MeanIsGeometricAndHasNoValueAgainstAReferenceOfZero) {
  // L2 accesses: sqrt(5/8 * 8/5) = 1. Speed-up: sqrt(4 * 1) = 2. Workload b's reference reads no texture.
  // GPU energy: sqrt(2/5 * 1) = 0.632.
  EXPECT_THAT(format_comparison(sample_comparison()),
              ContainsRegex("\n=two +[-+]0.0% +- +2.000x +-36.8% +[+]100.0%\n"));
}

TEST(ComparisonReport, SummaryLeavesACellEmptyForACoreThatARunLacks) {
  const std::string csv = format_summary(sample_comparison());
  EXPECT_THAT(csv, testing::StartsWith("workload,variant,cycles,time_us,"));
  EXPECT_THAT(csv, HasSubstr(",core1.starved_cycles\na,one,1000,4000,8000,"));
  EXPECT_THAT(csv, HasSubstr(",500,250,150,100,,,,\na,'=two,1000,1000,5000,"));
}

}  // namespace
}  // namespace dtexl
