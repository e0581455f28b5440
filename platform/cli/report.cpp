#include "platform/cli/command.h"
#include "platform/cli/stops.h"
#include "platform/report/html_report.h"

namespace dtexl {
namespace {

int report(const Arguments& arguments) {
  announce_stops("no report was written");
  fmt::print("The report is {}\n", write_report(arguments.operands().front()).string());
  return 0;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .usage = "DIR",
          .summary = "Write DIR/report.html, from the results of a compare, a study or a single run.",
          .run = report};
}

}  // namespace dtexl
