#include "platform/cli/single_run.h"

#include "models/base/log.h"
#include "platform/cli/progress_bar.h"
#include "platform/cli/run_options.h"
#include "platform/report/run_files.h"

namespace dtexl {

FinishedRun do_single_run(const Arguments& arguments, std::string_view command, Timing timing) {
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

}  // namespace dtexl
