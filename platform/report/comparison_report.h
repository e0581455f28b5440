#pragma once

#include <string>

#include "platform/study/comparison.h"

namespace dtexl {

/// The text of summary.csv: a row a run, and a column for each counter that any run has.
std::string format_summary(const Comparison& comparison);

/// For a terminal: each variant against the reference on each workload, then the mean over the workloads.
std::string format_comparison(const Comparison& comparison);

}  // namespace dtexl
