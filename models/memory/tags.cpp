#include "models/memory/tags.h"

#include <bit>

namespace dtexl {

Tags::Tags(unsigned sets, unsigned ways, unsigned banks, SetIndex index)
    : sets_(sets),
      ways_(ways),
      bank_bits_(std::countr_zero(banks)),
      set_index_(index),
      plain_sets_(index == SetIndex::modulo && std::has_single_bit(sets)),
      lines_(sets * ways + 3, no_line) {}

unsigned Tags::other_set(Line index) const {
  const unsigned bits = std::bit_width(sets_ - 1);
  if (set_index_ == SetIndex::xor_fold) index ^= (index ^ index >> bits) >> bits;
  return index % sets_;
}

unsigned Tags::find_indexed(Line line) const {
  const auto entry = index_.find(line);
  return entry == index_.end() ? absent : entry->second;
}

void Tags::reindex(unsigned way, Line line) {
  index_.erase(lines_[way]);
  if (line != no_line) index_.emplace(line, way);
}

}  // namespace dtexl
