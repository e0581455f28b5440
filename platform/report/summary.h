#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "platform/report/table.h"
#include "platform/system/results.h"

// What the summaries of a comparison and of a study share.

namespace dtexl {

/// Adds a column for each counter that any run has. `totals` has a run for each row below the heading.
void append_counters(Table& table, const std::vector<const Measures*>& totals);

/// Not a number if there are no ratios.
double geometric_mean(const std::vector<double>& ratios);

/// A quotient whose divisor was zero shows as a dash.
std::string shown(fmt::format_string<double&> format, double value);

}  // namespace dtexl
