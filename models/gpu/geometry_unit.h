#pragma once

#include <deque>

#include "models/base/counters.h"
#include "models/gpu/config.h"
#include "models/gpu/items.h"
#include "models/transport/in_flight.h"
#include "models/transport/requester.h"
#include "models/transport/stream.h"

namespace dtexl {

/// Vertex fetch and primitive assembly. It reads one line a cycle through the vertex cache, and sends one
/// group of four vertices a cycle to the shader cores in turn. It assembles, clips and culls one primitive a
/// cycle, in order, once its vertices are back. A draw shades no vertex twice, as if its vertex store had no
/// limit. A geometry program runs on the cores in the same way, four primitives to a group, once their
/// vertices are back.
class GeometryUnit final : public sc_core::sc_module, private Clocked, private Requester::Owner {
public:
  StreamInput<PassItem> from_command_processor{"from_command_processor", *this, 1};
  Requester to_vertex_cache;
  std::deque<StreamOutput<VertexItem>> to_cores;
  std::deque<StreamInput<VertexItem>> from_cores;
  StreamOutput<BinItem> to_tiler{"to_tiler", *this};

  GeometryUnit(const sc_core::sc_module_name& name, Clock& clock, const GpuConfig& config,
               CounterRegistry& counters);

private:
  /// How far the pass has got. Groups go through these in order.
  struct Progress {
    std::uint32_t fetched = 0;
    std::uint32_t fetched_lines = 0;  ///< Of the next group.
    std::uint32_t dispatched = 0;
    std::uint32_t shaded = 0;
    std::uint32_t needed = 0;  ///< The latest group that assembly has asked for. Earlier ones hold no place.
    std::uint32_t assembled = 0;
    std::uint32_t sent_survivors = 0;  ///< Of the next primitive.
    std::uint32_t binned = 0;
  };

  void step(Cycle now) override;
  void fetch(const GeometryRecord& geometry, Cycle now);
  void dispatch(const GeometryRecord& geometry, Cycle now);
  void assemble(const PassItem& pass, Cycle now);
  void give_up(Cycle now);
  void end_pass(Cycle now);
  void answered(std::uintptr_t tag, Cycle cycle) override;
  void unblocked(Cycle now) override { wake(now); }

  Progress at_;
  std::vector<Answers> lines_;  ///< For each group in flight.
  Rate fetch_rate_{*this, 1};
  Rate dispatch_rate_{*this, 1};
  Rate assembly_rate_{*this, 1};

  CounterGroup group_;
  Counter vertices_{group_, "vertices", "Vertices shaded."};
  Counter primitives_{group_, "primitives", "Points, lines and triangles assembled."};
  Counter culled_{group_, "culled_primitives", "Those of them that reach no tile."};
};

}  // namespace dtexl
