#include "models/base/log.h"
#include "platform/cli/command.h"
#include "platform/cli/progress_bar.h"
#include "platform/cli/run_options.h"
#include "platform/cli/single_run.h"
#include "platform/cli/stops.h"
#include "platform/report/comparison_report.h"
#include "platform/report/html_report.h"
#include "platform/report/output_folder.h"
#include "platform/report/results_json.h"
#include "platform/report/run_files.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;

constexpr Option variant_option{"variant", 0, "CONFIG",
                                "A machine to compare. Repeatable; the first is the reference. -c and --set "
                                "apply on top of each. Default: baseline and dtexl.",
                                true};

Comparison read_comparison(const Arguments& arguments) {
  std::vector<RunRequest> requests;
  for (const std::string& workload : arguments.operands())
    requests.push_back(read_request(arguments, workload));
  std::vector<std::string> variants = arguments.values(variant_option);
  if (variants.empty()) variants = {"baseline", "dtexl"};
  return plan_comparison(requests, variants, read_settings(arguments));
}

std::vector<fs::path> run_folders(const Comparison& comparison) {
  std::vector<fs::path> folders;
  for (const auto& subject : comparison.subjects) {
    for (const auto& variant : comparison.variants) folders.push_back(Comparison::folder(subject, variant));
  }
  return folders;
}

void run_all(const Comparison& comparison, const fs::path& out, unsigned threads) {
  std::uint64_t frames = 0;
  for (const auto& subject : comparison.subjects) {
    warn_of_ignored(subject.plan, comparison.variants.front().config);
    frames += subject.plan.frames.played.count() * comparison.variants.size();
  }
  const std::size_t runs = comparison.subjects.size() * comparison.variants.size();
  log_info(fmt::format("simulating {} frame{} in {} run{}", frames, frames == 1 ? "" : "s", runs,
                       runs == 1 ? "" : "s"));
  const auto record = [](WorkloadRun& run, const fs::path& folder, const std::vector<fs::path>& alike,
                         unsigned share, const ProgressSink& progress) {
    record_run(run, Timing::timed, share, folder, progress, alike);
  };
  ProgressBar progress(frames);
  run_comparison(comparison, out, threads, record, [&] { progress.advance(); });
}

void print_places(const Comparison& comparison, const fs::path& out) {
  fmt::print("Results are in {}: {}, and a folder for each run\n", out.string(), summary_file);
  for (const auto& subject : comparison.subjects) {
    if (subject.plan.images == Images::none) continue;
    const fs::path folder = out / Comparison::folder(subject, comparison.variants.front());
    fmt::print("Last frame of {}: {}\n", subject.label.name,
               (folder / image_file(subject.plan.frames.played.last)).string());
  }
}

int compare(const Arguments& arguments) {
  announce_stops("only the runs that have a results.json are finished");
  const unsigned threads = read_threads(arguments);
  Comparison comparison = read_comparison(arguments);
  const fs::path out = open_output(arguments, "compare", run_folders(comparison));
  const auto& reference = comparison.variants.front();
  for (const auto& variant : comparison.variants) {
    warn_of_unequal_work(reference.label.name, reference.config, variant.label.name, variant.config);
  }
  run_all(comparison, out, threads);
  for (auto& subject : comparison.subjects) {
    for (const auto& variant : comparison.variants) {
      subject.totals.push_back(read_totals(out / Comparison::folder(subject, variant) / results_file));
    }
  }
  write_whole_file(out / summary_file, format_summary(comparison));
  const fs::path report = write_report(out, manifest_of(comparison));  // before printing, which can fail
  fmt::print("{}", format_comparison(comparison));
  print_places(comparison, out);
  fmt::print("The report is {}\n", report.string());
  return 0;
}

}  // namespace

Command compare_command() {
  Options options = run_options();
  options.insert(options.begin(), variant_option);
  return {.name = "compare",
          .usage = "WORKLOAD... [--variant CONFIG]... [options]",
          .summary = "Run workloads on several machines, and show each against the first.",
          .max_operands = any_number,
          .options = options,
          .run = compare};
}

}  // namespace dtexl
