#pragma once

#include <vector>

#include "models/render/record.h"

namespace dtexl {

/// Where a pass's primitives and tile lists lie in the parameter buffer. Lines are handed out in order of
/// need: whole ones for a primitive's attributes, and one for each 15 entries of a list and the link to the
/// next. The heads of the lists stay on chip. The renderer keeps its own bins, so the bytes themselves mean
/// nothing.
class ParameterBuffer {
public:
  static constexpr unsigned entry_bytes = 4;
  static constexpr unsigned entries_per_line = line_bytes / entry_bytes - 1;

  struct Attributes {
    Line first = 0;
    std::uint32_t lines = 0;
    std::uint32_t readers = 0;  ///< Tiles that have yet to read them.
  };

  /// How much of the buffer a pass fills.
  static std::uint64_t bytes_for(const GeometryRecord& geometry, std::uint32_t tiles);

  void reset(Address base, std::uint32_t tiles);

  const Attributes& add_primitive(const GeometryRecord& geometry, const BinnedPrimitive& primitive);
  /// Returns the entry's address.
  Address add_entry(std::uint32_t tile);

  Attributes& attributes(std::uint32_t primitive) { return primitives_[primitive]; }
  Line list_line(std::uint32_t tile, std::uint32_t entry) const {
    return lists_[tile].lines[entry / entries_per_line];
  }

private:
  struct List {
    std::vector<Line> lines;
    std::uint32_t entries = 0;
  };

  Line next_ = 0;
  std::vector<Attributes> primitives_;
  std::vector<List> lists_;
};

}  // namespace dtexl
