#include "platform/report/run_report.h"

#include "platform/report/table.h"

namespace dtexl {
namespace {

/// Small values, such as a short frame's microseconds, would lose too much as whole numbers.
std::string format_value(double value) {
  return value < 1000 ? fmt::format("{:.4g}", value) : format_count(value);
}

}  // namespace

std::string describe_plan(const RunPlan& plan) {
  const unsigned warmup = plan.frames.warmup;
  return fmt::format("{}x{}, {}{}", plan.workload.width, plan.workload.height, plan.frames.counted().text(),
                     warmup == 0 ? "" : fmt::format(" after {} of warm-up", warmup));
}

std::string format_totals(const RunPlan& plan, const Measures& totals) {
  Table table{{{"counter", "total", "per frame"}}};
  for (const Measure& total : totals) {
    table.rows.push_back(
        {total.name, format_value(total.value), format_value(total.value / plan.frames.counted().count())});
  }
  return fmt::format("{}: {}\n\n{}", plan.workload.name, describe_plan(plan), format_text(table));
}

}  // namespace dtexl
