#include "platform/cli/single_run.h"

#include "models/base/log.h"
#include "platform/cli/progress_bar.h"
#include "platform/cli/run_options.h"
#include "platform/cli/stops.h"
#include "platform/report/run_files.h"

namespace dtexl {

FinishedRun do_single_run(const Arguments& arguments, std::string_view command, Timing timing) {
  announce_stops("the run is unfinished, and has no results.json");
  const Config config = resolve(read_settings(arguments));
  const unsigned threads = read_threads(arguments);
  WorkloadRun run(read_request(arguments, arguments.operands().front()), config);
  const std::filesystem::path folder = open_output(arguments, command);
  warn_of_ignored(run.plan(), config);

  ProgressBar progress(run.plan().frames.played.count());
  return {run.plan(), record_run(run, timing, threads, folder, [&] { progress.advance(); }), folder};
}

void warn_of_ignored(const RunPlan& plan, const Config& asked) {
  const WorkloadInfo& workload = plan.workload;
  for (const std::string& phrase : workload.ignored)
    log_warning(fmt::format("{}: ignored: {}", workload.name, phrase));

  const auto asked_for = [&](const ScreenConfig& screen) {
    return screen.width == asked.screen.width && screen.height == asked.screen.height;
  };
  if (!asked_for(plan.config.screen) && !asked_for(ScreenConfig{})) {
    log_warning(fmt::format("{} keeps its own size, {}x{}, whatever screen.width and screen.height say",
                            workload.name, workload.width, workload.height));
  }
}

void warn_of_unequal_work(std::string_view reference_name, const Config& reference,
                          std::string_view variant_name, const Config& variant) {
  const std::vector<ParameterEntry> expected = list_parameters(reference), entries = list_parameters(variant);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::string& key = entries[i].key;
    if (!key.starts_with("screen.") && !key.starts_with("workload.")) continue;
    if (entries[i].value == expected[i].value) continue;
    log_warning(
        fmt::format("{} is {} in {} and {} in {}, so their work may differ; --set gives both one value", key,
                    expected[i].value_text(), reference_name, entries[i].value_text(), variant_name));
  }
}

}  // namespace dtexl
