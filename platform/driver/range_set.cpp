#include "platform/driver/range_set.h"

#include <algorithm>

namespace dtexl {

void RangeSet::add(AddressRange range) {
  if (range.bytes == 0) return;
  const Address start = range.address / line_bytes * line_bytes;
  Address end = round_up(range.end(), line_bytes);

  auto next = ends_.upper_bound(start);
  const bool extends = next != ends_.begin() && std::prev(next)->second >= start;
  const auto merged = extends ? std::prev(next) : ends_.emplace_hint(next, start, end);
  for (; next != ends_.end() && next->first <= end; next = ends_.erase(next))
    end = std::max(end, next->second);
  merged->second = std::max(merged->second, end);
}

std::vector<dtexl_range> RangeSet::ranges() const {
  std::vector<dtexl_range> list;
  list.reserve(ends_.size());
  for (const auto& [start, end] : ends_) list.push_back({start, end - start});
  return list;
}

}  // namespace dtexl
