#pragma once

#include "platform/system/config.h"
#include "platform/system/results.h"

namespace dtexl {

/// An SRAM of any size. Between the configured points, an access is linear in the square root of the size, as
/// wire length is, and leakage is linear in the size. Beyond them, each is proportional to the same.
SramCost sram_cost(const EnergyConfig& config, double bytes);

/// The `energy.*` measures: events times their cost, plus static power times time.
/// Throws Error if a counter that it needs is missing.
Measures measure_energy(const Measures& counts, const Config& config);

}  // namespace dtexl
