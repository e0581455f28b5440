#include "models/memory/tags.h"

#include <bit>

namespace dtexl {

Tags::Tags(unsigned sets, unsigned ways, unsigned banks)
    : sets_(sets),
      ways_(ways),
      bank_bits_(std::countr_zero(banks)),
      sets_are_power_of_two_(std::has_single_bit(sets)),
      lines_(sets * ways, no_line),
      last_use_(sets * ways) {}

unsigned Tags::find_indexed(std::uint64_t line) const {
  const auto entry = index_.find(line);
  return entry == index_.end() ? absent : entry->second;
}

void Tags::assign(unsigned way, Address address) {
  clear(way);
  lines_[way] = address / line_bytes;
  if (ways_ > widest_scan) index_.emplace(lines_[way], way);
}

void Tags::clear(unsigned way) {
  if (ways_ > widest_scan) index_.erase(lines_[way]);
  lines_[way] = no_line;
  last_use_[way] = 0;
}

}  // namespace dtexl
