#include "models/render/primitive.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "models/render/checks.h"

namespace dtexl::render {
namespace {

/// Drops columns that lie outside an edge in every row, so that a long sliver costs no more than its tiles.
Rect narrowed(Rect rows, const std::array<Edge, 3>& edges) {
  for (const Edge& edge : edges) {
    if (edge.a == 0) continue;
    const std::int64_t crossing = -edge.best({0, rows.y0, 1, rows.y1}) / edge.a;
    if (edge.a > 0) {
      rows.x0 = static_cast<int>(std::clamp<std::int64_t>(crossing, rows.x0, rows.x1));
    } else {
      rows.x1 = static_cast<int>(std::clamp<std::int64_t>(crossing + 1, rows.x0, rows.x1));
    }
  }
  return rows;
}

}  // namespace

float Stroke::coverage(int x, int y) const {
  const auto step = static_cast<unsigned>(std::max(count + count_per_x * x + count_per_y * y, 0));
  if (!(pattern >> (step / repeat % 16) & 1)) return 0;
  if (!smooth) return 1;
  const float dx = static_cast<float>(x) - center_x;
  const float dy = static_cast<float>(y) - center_y;
  const auto fade = [](float reach, float distance) {
    return std::clamp(reach + 0.5F - distance, 0.0F, 1.0F);
  };
  if (round) return fade(half_width, std::sqrt(dx * dx + dy * dy));
  return fade(half_width, std::abs(dx * along_y - dy * along_x)) *
         fade(half_length, std::abs(dx * along_x + dy * along_y));
}

void Geometry::reset(const Rect& area, unsigned tile_px) {
  const auto clear = [](auto&... vectors) { (vectors.clear(), ...); };
  clear(record.draws, record.groups, record.fetches, record.log.runs, record.log.lines, record.assembled,
        record.binned, record.tiles, record.streamed, record.streamed_bytes, primitives, strokes, varyings);
  tile_shift = std::countr_zero(tile_px);
  columns = divide_up(area.x1, 1 << tile_shift);
  rows = divide_up(area.y1, 1 << tile_shift);
}

void Geometry::bin(const Primitive& primitive) {
  const Rect& bounds = primitive.bounds;
  if (bounds.empty()) return;
  const auto first_tile = static_cast<std::uint32_t>(record.tiles.size());
  const int size = 1 << tile_shift;
  for (int y = bounds.y0 & -size; y < bounds.y1; y += size) {
    Rect row = bounds & Rect{bounds.x0, y, bounds.x1, y + size};
    if (row.width() > size) row = narrowed(row, primitive.edges);
    if (row.empty()) continue;
    for (int x = row.x0 & -size; x < row.x1; x += size) {
      const Rect part = row & Rect{x, y, x + size, y + size};
      const auto& [e0, e1, e2] = primitive.edges;
      if ((e0.best(part) | e1.best(part) | e2.best(part)) >= 0) {
        record.tiles.push_back((y >> tile_shift) * columns + (x >> tile_shift));
      }
    }
  }
  const auto tile_count = static_cast<std::uint32_t>(record.tiles.size()) - first_tile;
  if (tile_count == 0) return;
  if (primitives.size() == max_pass_primitives) refuse_large_pass(max_pass_primitives, "visible primitives");
  if (record.tiles.size() > max_pass_list_entries) {
    refuse_large_pass(max_pass_list_entries, "entries in its tiles' lists");
  }
  record.binned.push_back({primitive.draw, first_tile, tile_count});
  primitives.push_back(primitive);
}

void Geometry::sort_by_tile() {
  // Each start begins as its list's end, and moves down as the list fills from the back.
  list_starts.assign(static_cast<std::size_t>(columns) * rows + 1, 0);
  for (const std::uint32_t tile : record.tiles) ++list_starts[tile];
  std::partial_sum(list_starts.begin(), list_starts.end(), list_starts.begin());
  lists.resize(record.tiles.size());
  for (auto number = static_cast<std::uint32_t>(record.binned.size()); number-- > 0;) {
    const BinnedPrimitive& binned = record.binned[number];
    for (std::uint32_t i = 0; i < binned.tile_count; ++i) {
      lists[--list_starts[record.tiles[binned.first_tile + i]]] = number;
    }
  }
}

std::uint32_t Geometry::add_varyings(std::size_t count) {
  const std::size_t first = varyings.size();
  if (first + count > max_pass_varyings) refuse_large_pass(max_pass_varyings, "values to interpolate");
  varyings.resize(first + count);
  return first;
}

}  // namespace dtexl::render
