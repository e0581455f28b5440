#pragma once

#include <hwy/highway.h>

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/base/units.h"
#include "models/memory/config.h"

namespace dtexl {

/// Which line each way of a cache holds. Ways are numbered across all sets.
class Tags {
public:
  static constexpr unsigned absent = ~0U;
  static constexpr Line no_line = ~Line{0};

  /// The cache sees one line in every `banks`, a power of two.
  Tags(unsigned sets, unsigned ways, unsigned banks, SetIndex index);

  unsigned size() const { return sets_ * ways_; }

  unsigned first_way(Line line) const {
    const Line index = line >> bank_bits_;
    return (plain_sets_ ? index & (sets_ - 1) : other_set(index)) * ways_;
  }

  unsigned find(Line line, unsigned first_way) const {
    if (ways_ > widest_scan) return find_indexed(line);
    // The scan may run on into the next set, which cannot hold this line.
    namespace hn = hwy::HWY_NAMESPACE;
    const hn::FixedTag<Line, 4> four;
    for (unsigned way = first_way; way < first_way + ways_; way += 4) {
      const std::intptr_t found =
          hn::FindFirstTrue(four, hn::Eq(hn::LoadU(four, &lines_[way]), hn::Set(four, line)));
      if (found >= 0) return way + found;
    }
    return absent;
  }

  Line line(unsigned way) const { return lines_[way]; }

  /// `no_line` empties the way.
  void assign(unsigned way, Line line) {
    if (ways_ > widest_scan) reindex(way, line);
    lines_[way] = line;
  }

private:
  static constexpr unsigned widest_scan = 32;

  unsigned other_set(Line index) const;
  unsigned find_indexed(Line line) const;
  void reindex(unsigned way, Line line);

  unsigned sets_, ways_, bank_bits_;
  SetIndex set_index_;
  bool plain_sets_;
  std::vector<Line> lines_;
  std::unordered_map<Line, unsigned> index_;  ///< Only for sets too wide to scan.
};

}  // namespace dtexl
