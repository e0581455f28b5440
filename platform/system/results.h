#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/base/counters.h"

namespace dtexl {

/// A number that a run reports. Counts are exact, since they stay far below 2^53.
struct Measure {
  std::string name;
  std::string_view doc;
  double value = 0;
};

using Measures = std::vector<Measure>;

/// What happened between two readings of a device's counters, and what follows from it, such as `time_us`.
Measures measure(const std::vector<CounterValue>& before, const std::vector<CounterValue>& after,
                 double clock_mhz);

std::optional<double> find_measure(const Measures& measures, std::string_view name);
/// Throws Error if there is none of that name.
double measure_of(const Measures& measures, std::string_view name);

struct FrameResult {
  unsigned frame = 0;
  bool warmup = false;
  std::vector<double> values;  ///< In the order of the totals.
};

struct RunResult {
  Measures totals;  ///< Over the frames after the warm-up. Empty if the run was not timed.
  std::vector<FrameResult> frames;
  double wall_seconds = 0;
  double cpu_seconds = 0;
};

}  // namespace dtexl
