#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "models/base/units.h"

namespace dtexl {

/// Which line each way of a cache holds, and which was used least recently. Ways are numbered across all
/// sets.
class Tags {
public:
  static constexpr unsigned absent = ~0U;

  /// The cache sees one line in every `banks`, a power of two.
  Tags(unsigned sets, unsigned ways, unsigned banks);

  unsigned size() const { return lines_.size(); }

  unsigned find(Address address) const {
    const std::uint64_t line = address / line_bytes;
    if (ways_ > widest_scan) return find_indexed(line);
    // No early exit: which way hits is as good as random, and a wrong guess costs more than the scan.
    const unsigned first = first_way(line);
    unsigned found = absent;
    for (unsigned way = first; way < first + ways_; ++way) found = lines_[way] == line ? way : found;
    return found;
  }

  /// The way that a miss on this address replaces: an empty one, else the least recently used.
  unsigned victim(Address address) const {
    const auto first = last_use_.begin() + first_way(address / line_bytes);
    return std::min_element(first, first + ways_) - last_use_.begin();
  }

  void touch(unsigned way) { last_use_[way] = ++uses_; }
  void assign(unsigned way, Address address);
  void clear(unsigned way);

  bool holds_line(unsigned way) const { return lines_[way] != no_line; }
  Address address(unsigned way) const { return lines_[way] * line_bytes; }

private:
  static constexpr std::uint64_t no_line = ~std::uint64_t{0};
  static constexpr unsigned widest_scan = 16;

  unsigned first_way(std::uint64_t line) const {
    const std::uint64_t index = line >> bank_bits_;
    return (sets_are_power_of_two_ ? index & (sets_ - 1) : index % sets_) * ways_;
  }
  unsigned find_indexed(std::uint64_t line) const;

  unsigned sets_, ways_, bank_bits_;
  bool sets_are_power_of_two_;
  std::vector<std::uint64_t> lines_;
  std::vector<std::uint64_t> last_use_;
  std::uint64_t uses_ = 0;
  std::unordered_map<std::uint64_t, unsigned> index_;  ///< Only for sets too wide to scan.
};

}  // namespace dtexl
