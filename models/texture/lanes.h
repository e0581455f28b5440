#pragma once

#include <cstdint>

namespace dtexl {

/// Shading works on a batch of quads, with one array of lanes for each component of each value.
/// Quad q has lanes 4q to 4q + 3: top left, top right, bottom left, bottom right.
/// Four vertices take the place of a quad in a vertex program.
inline constexpr unsigned batch_quads = 64;
inline constexpr unsigned batch_lanes = 4 * batch_quads;

/// Arrays of lanes are aligned to the widest vector, and code may compute on any bits up to the next multiple
/// of it.
inline constexpr unsigned widest_lanes = 16;

struct alignas(4 * widest_lanes) Lanes {
  float lane[batch_lanes];  ///< Integers are kept as their bits.
};

/// Bit i stands for lane i of one quad.
using QuadMask = std::uint8_t;

}  // namespace dtexl
