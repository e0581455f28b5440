#include "models/render/assembly.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace dtexl::render {

template <class Index>
void VertexList::read_indexed(const dtexl_assembly& assembly, const std::uint8_t* indices) {
  const auto index_at = [indices](std::uint32_t place) -> std::uint32_t {
    Index index;
    std::memcpy(&index, indices + place * sizeof index, sizeof index);
    return index;
  };
  const std::uint32_t count = assembly.count;
  const std::uint64_t restart = assembly.flags & DTEXL_DRAW_RESTART ? assembly.restart_index : ~0ULL;
  std::uint32_t lowest = ~0U;
  std::uint32_t highest = 0;
  for (std::uint32_t place = 0; place < count; ++place) {
    const std::uint32_t index = index_at(place);
    if (index == restart) continue;
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
  }

  // Close indices address the table directly. Scattered ones are hashed, so that it stays small.
  constexpr std::uint32_t unused = ~0U;
  const int hash_bits = std::bit_width(count) + 1;
  const bool direct = (highest - lowest) >> hash_bits == 0;
  table_.assign(direct ? highest - lowest + 1 : 1U << hash_bits, unused);
  for (std::uint32_t place = 0; place < count; ++place) {
    const std::uint32_t index = index_at(place);
    if (index == restart) {
      strip_ends.push_back(slots.size());
      continue;
    }
    const std::uint32_t vertex = index + static_cast<std::uint32_t>(assembly.index_bias);
    std::uint32_t entry = index - lowest;
    if (!direct) {
      const std::uint64_t mixed = index * 0x9e3779b97f4a7c15ULL;
      entry = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15ULL >> (64 - hash_bits);
      while (table_[entry] != unused && vertices[table_[entry]] != vertex) {
        entry = (entry + 1) & (table_.size() - 1);
      }
    }
    if (table_[entry] == unused) {
      table_[entry] = vertices.size();
      vertices.push_back(vertex);
      first_use.push_back(place);
    }
    slots.push_back(table_[entry]);
  }
}

void VertexList::read(const dtexl_assembly& assembly, std::span<const std::uint8_t> indices) {
  for (auto* list : {&vertices, &first_use, &slots, &strip_ends}) list->clear();
  switch (assembly.index_bytes) {
    case 1: read_indexed<std::uint8_t>(assembly, indices.data()); break;
    case 2: read_indexed<std::uint16_t>(assembly, indices.data()); break;
    case 4: read_indexed<std::uint32_t>(assembly, indices.data()); break;
    default:
      vertices.resize(assembly.count);
      std::iota(vertices.begin(), vertices.end(), assembly.first);
      slots.resize(assembly.count);
      std::iota(slots.begin(), slots.end(), 0);
      first_use = slots;
  }
  strip_ends.push_back(slots.size());
}

unsigned corners_of(unsigned topology) {
  switch (topology) {
    case DTEXL_POINTS: return 1;
    case DTEXL_LINES:
    case DTEXL_LINE_STRIP:
    case DTEXL_LINE_LOOP:
    case DTEXL_LINES_ADJACENCY:
    case DTEXL_LINE_STRIP_ADJACENCY: return 2;
    default: return 3;
  }
}

unsigned corners_with_adjacent(unsigned topology) {
  return corners_of(topology) * (topology >= DTEXL_LINES_ADJACENCY ? 2 : 1);
}

void assemble_adjacent(unsigned topology, std::span<const std::uint32_t> strip,
                       std::vector<std::uint32_t>& slots) {
  const std::size_t corners = corners_with_adjacent(topology);
  if (topology != DTEXL_TRIANGLE_STRIP_ADJACENCY) {
    const std::size_t step = topology == DTEXL_LINE_STRIP_ADJACENCY ? 1 : corners;
    for (std::size_t i = 0; i + corners <= strip.size(); i += step)
      slots.insert(slots.end(), strip.data() + i, strip.data() + i + corners);
    return;
  }
  for (std::size_t i = 0; i + corners <= strip.size(); i += 2) {
    const std::size_t before = i == 0 ? 1 : i - 2, beside = i + 3,
                      beyond = i + 7 < strip.size() ? i + 6 : i + 5;
    const std::array even{i, before, i + 2, beyond, i + 4, beside},
        odd{i + 2, before, i, beside, i + 4, beyond};
    for (const std::size_t place : i % 4 == 0 ? even : odd) slots.push_back(strip[place]);
  }
}

void assemble(unsigned topology, bool first_provokes, std::span<const std::uint32_t> strip,
              std::vector<Corners>& primitives) {
  using Place = std::size_t;
  const Place count = strip.size();
  const auto add = [&](Place a, Place b, Place c, Place provoking, std::uint8_t edges = 7,
                       bool begins = true) {
    primitives.push_back({{strip[a], strip[b], strip[c]}, strip[provoking], edges, begins});
  };
  const auto line = [&](Place a, Place b, bool begins) { add(a, b, b, first_provokes ? a : b, 7, begins); };
  // The last vertex of a quad provokes under either convention.
  const auto quad = [&](Place a, Place b, Place c, Place last) {
    add(last, a, b, last, 0b011);
    add(b, c, last, last, 0b011, false);
  };
  switch (topology) {
    case DTEXL_POINTS:
      for (Place i = 0; i < count; ++i) add(i, i, i, i);
      break;
    case DTEXL_LINES:
      for (Place i = 0; i + 1 < count; i += 2) line(i, i + 1, true);
      break;
    case DTEXL_LINE_STRIP:
    case DTEXL_LINE_LOOP:
      for (Place i = 0; i + 1 < count; ++i) line(i, i + 1, i == 0);
      if (topology == DTEXL_LINE_LOOP && count >= 2) line(count - 1, 0, false);
      break;
    case DTEXL_TRIANGLES:
      for (Place i = 0; i + 2 < count; i += 3) add(i, i + 1, i + 2, first_provokes ? i : i + 2);
      break;
    case DTEXL_TRIANGLE_STRIP:
      for (Place i = 0; i + 2 < count; ++i) add(i + i % 2, i + 1 - i % 2, i + 2, first_provokes ? i : i + 2);
      break;
    case DTEXL_TRIANGLE_FAN:
      for (Place i = 1; i + 1 < count; ++i) add(0, i, i + 1, first_provokes ? i : i + 1);
      break;
    case DTEXL_QUADS:
      for (Place i = 0; i + 3 < count; i += 4) quad(i, i + 1, i + 2, i + 3);
      break;
    case DTEXL_QUAD_STRIP:
      for (Place i = 0; i + 3 < count; i += 2) quad(i + 2, i, i + 1, i + 3);
      break;
    case DTEXL_LINES_ADJACENCY:
      for (Place i = 0; i + 3 < count; i += 4) line(i + 1, i + 2, true);
      break;
    case DTEXL_LINE_STRIP_ADJACENCY:
      for (Place i = 0; i + 3 < count; ++i) line(i + 1, i + 2, i == 0);
      break;
    case DTEXL_TRIANGLES_ADJACENCY:
      for (Place i = 0; i + 5 < count; i += 6) add(i, i + 2, i + 4, first_provokes ? i : i + 4);
      break;
    case DTEXL_TRIANGLE_STRIP_ADJACENCY:
      for (Place i = 0; i + 5 < count; i += 2)
        add(i + i % 4, i + 2 - i % 4, i + 4, first_provokes ? i : i + 4);
      break;
    default:
      for (Place i = 1; i + 1 < count; ++i) {
        add(0, i, i + 1, 0, (i == 1 ? 0b011 : 0b010) | (i + 2 == count ? 0b100 : 0), i == 1);
      }
  }
}

}  // namespace dtexl::render
