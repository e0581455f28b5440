#include <fmt/format.h>

#include "platform/cli/command.h"
#include "platform/cli/progress_bar.h"
#include "platform/cli/run_options.h"
#include "platform/report/table.h"
#include "platform/study/validation.h"

namespace dtexl {
namespace {

using validation::Check;

constexpr Option overrides_option{"overrides", 0, "", "List what each check overrides, not just how many."};

std::vector<double> simulate(const std::vector<Check>& checks, unsigned threads) {
  ProgressBar progress(2 * checks.size());
  return validation::simulate(checks, threads, [&] { progress.advance(); });
}

void print_overrides(const std::vector<Check>& checks) {
  for (const Check& check : checks) {
    if (!check.overrides.empty()) fmt::print("{}: {}\n", check.name, fmt::join(check.overrides, " "));
  }
}

int validate(const Arguments& arguments) {
  const std::vector<Check> checks = validation::checks_for(read_settings(arguments));
  const std::vector<double> figures = simulate(checks, read_threads(arguments));

  Table table{{{"Check", "Formula", "Expected", "Simulated", "Tolerance", "Overrides", "Verdict"}}, 2};
  std::size_t misses = 0;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    const Check& check = checks[i];
    const bool holds = check.holds(figures[i]);
    misses += holds ? 0 : 1;
    table.rows.push_back({check.name, check.formula, fmt::format("{:.3f}", check.expected),
                          fmt::format("{:.3f}", figures[i]),
                          check.tolerance == 0 ? "exact" : fmt::format("{:g}%", 100 * check.tolerance),
                          std::to_string(check.overrides.size()), holds ? "ok" : "MISS"});
  }
  fmt::print(
      "{}\nread time = 1 + max(texture.filter_cycles, l1.latency_cycles) + texture.latency_cycles\n"
      "A check overrides other parameters to isolate what it measures{}\n",
      format_text(table), arguments.has(overrides_option) ? ":" : "; --overrides lists them.");
  if (arguments.has(overrides_option)) print_overrides(checks);
  fmt::print("\n{} of {} checks hold.\n", checks.size() - misses, checks.size());
  return misses == 0 ? 0 : 1;
}

}  // namespace

Command validate_command() {
  return {.name = "validate",
          .usage = "[options]",
          .summary = "Check a machine's simulated peaks and latencies against formulas.",
          .max_operands = 0,
          .options = {config_option, set_option, overrides_option, threads_option},
          .run = validate};
}

}  // namespace dtexl
