#include "platform/cli/command.h"
#include "platform/cli/run_options.h"
#include "platform/cli/single_run.h"
#include "platform/report/run_report.h"

namespace dtexl {
namespace {

int simulate(const Arguments& arguments) {
  const FinishedRun run = do_single_run(arguments, "simulate", Timing::timed);
  fmt::print("{}\nResults are in {}\n", format_totals(run.plan, run.result.totals), run.folder.string());
  return 0;
}

}  // namespace

Command simulate_command() {
  return {.name = "simulate",
          .usage = "WORKLOAD [options]",
          .summary = "Run a workload on the timed GPU, and report its counters.",
          .options = run_options(),
          .run = simulate};
}

}  // namespace dtexl
