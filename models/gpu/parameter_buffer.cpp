#include "models/gpu/parameter_buffer.h"

#include <algorithm>

namespace dtexl {
namespace {

std::uint32_t attribute_lines(const GeometryRecord& geometry, const BinnedPrimitive& primitive) {
  return std::max(1U, divide_up(geometry.draws[primitive.draw].primitive_bytes, line_bytes));
}

}  // namespace

std::uint64_t ParameterBuffer::bytes_for(const GeometryRecord& geometry, std::uint32_t tiles) {
  std::uint64_t lines = 0;
  for (const BinnedPrimitive& primitive : geometry.binned) lines += attribute_lines(geometry, primitive);
  std::vector<std::uint32_t> entries(tiles);
  for (const std::uint32_t tile : geometry.tiles) lines += entries[tile]++ % entries_per_line == 0 ? 1 : 0;
  return lines * line_bytes;
}

void ParameterBuffer::reset(Address base, std::uint32_t tiles) {
  next_ = line_of(base);
  primitives_.clear();
  lists_.resize(tiles);
  for (List& list : lists_) {
    list.lines.clear();
    list.entries = 0;
  }
}

const ParameterBuffer::Attributes& ParameterBuffer::add_primitive(const GeometryRecord& geometry,
                                                                  const BinnedPrimitive& primitive) {
  primitives_.push_back({next_, attribute_lines(geometry, primitive), primitive.tile_count});
  next_ += primitives_.back().lines;
  return primitives_.back();
}

Address ParameterBuffer::add_entry(std::uint32_t tile) {
  List& list = lists_[tile];
  const unsigned place = list.entries++ % entries_per_line;
  if (place == 0) list.lines.push_back(next_++);
  return address_of(list.lines.back()) + place * entry_bytes;
}

}  // namespace dtexl
