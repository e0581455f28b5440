#pragma once

#include <span>
#include <vector>

#include "models/render/assembly.h"
#include "models/render/outputs.h"
#include "models/render/pass.h"

namespace dtexl::render {

/// The topology of what a geometry program emits.
dtexl_topology emitted_topology(const Program& program);

/// Runs a draw's geometry program, on a batch of primitives at a time.
class Amplifier {
public:
  /// `slots` are the vertices of up to `batch_lanes` primitives, in `inputs`; `first_id` numbers the first.
  /// With a record, the batch's groups are added to it. Slot 0 was shaded in its group `first_group`.
  void run(const DecodedDraw& draw, std::uint32_t number, const OutputTable& inputs,
           std::span<const std::uint32_t> slots, std::uint32_t first_id, std::uint32_t first_group,
           GeometryRecord* record);

  // What the last batch emitted, in order.
  OutputTable vertices;
  std::vector<Corners> primitives;
  std::vector<std::uint8_t> lanes;  ///< For each primitive, the one of the batch that it came from.

private:
  void fill_inputs(const Pipeline& pipeline, const OutputTable& inputs, std::span<const std::uint32_t> slots,
                   std::uint32_t first_id);
  void collect(const Pipeline& pipeline, unsigned lane);

  Interpreter interpreter_;
  std::vector<std::uint32_t> strip_;
};

}  // namespace dtexl::render
