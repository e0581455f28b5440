#pragma once

#include <string>

#include "platform/system/run.h"

namespace dtexl {

/// Such as "1960x768, frames 1-4 after 1 of warm-up".
std::string describe_plan(const RunPlan& plan);

/// A timed run's totals, for a terminal.
std::string format_totals(const RunPlan& plan, const Measures& totals);

}  // namespace dtexl
