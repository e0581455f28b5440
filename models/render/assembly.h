#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/render/job.h"

namespace dtexl::render {

/// A draw's indices, with its distinct vertices numbered in order of first use. Those numbers are slots.
class VertexList {
public:
  void read(const dtexl_assembly& assembly, std::span<const std::uint8_t> indices);

  std::vector<std::uint32_t> vertices;    ///< For each slot, its index with the bias added.
  std::vector<std::uint32_t> first_use;   ///< For each slot, the place of its first index in the draw.
  std::vector<std::uint32_t> slots;       ///< For each index that is not a restart.
  std::vector<std::uint32_t> strip_ends;  ///< In `slots`.

private:
  template <class Index>
  void read_indexed(const dtexl_assembly& assembly, const std::uint8_t* indices);

  std::vector<std::uint32_t> table_;
};

/// A point, line or triangle, as slots.
struct Corners {
  std::array<std::uint32_t, 3> slots{};  ///< A point or line repeats its last.
  std::uint32_t provoking = 0;
  std::uint8_t edges = 7;        ///< Bit i: the edge from corner i is on its polygon's outline.
  bool restarts_stipple = true;  ///< It begins a strip or polygon.
};

unsigned corners_of(unsigned topology);
/// What a geometry program sees: twice that, for a topology with adjacency.
unsigned corners_with_adjacent(unsigned topology);

/// Appends the primitives of one strip.
void assemble(unsigned topology, bool first_provokes, std::span<const std::uint32_t> strip,
              std::vector<Corners>& primitives);

/// Appends `corners_with_adjacent` slots for each primitive of one strip of a topology with adjacency.
void assemble_adjacent(unsigned topology, std::span<const std::uint32_t> strip,
                       std::vector<std::uint32_t>& slots);

}  // namespace dtexl::render
