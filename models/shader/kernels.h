#pragma once

#include "models/shader/code.h"
#include "models/shader/lane_set.h"

namespace dtexl::tgsi {

/// The vector code for one kind of CPU. `memory` is the first plane, and `lanes` is a multiple of
/// widest_lanes.
struct Kernels {
  using Compute = void (*)(float* memory, const Op& op, unsigned lanes);

  std::array<Compute, static_cast<std::size_t>(Alu::count)> compute;
  void (*select_active)(float* memory, const Op& op, unsigned lanes, const LaneSet& active);
  LaneSet (*nonzero_lanes)(const float* memory, Operand operand, unsigned lanes);
};

const Kernels& kernels_for_this_cpu();

}  // namespace dtexl::tgsi
