#pragma once

#include <span>
#include <string_view>

#include "models/base/units.h"

namespace dtexl {

/// Each count is a power of two, given by its exponent.
struct DramShape {
  unsigned channel_bits;
  unsigned interleave_bits;  ///< Consecutive bytes in one channel.
  unsigned bank_bits;
  unsigned row_bits;  ///< Bytes in a row.
};

struct DramPlace {
  unsigned channel;
  unsigned bank;
  std::uint64_t row;
};

struct DramMapping {
  std::string_view name;
  std::string_view doc;
  DramPlace (*place)(Address address, const DramShape& shape);
};

std::span<const DramMapping> dram_mappings();

/// Throws InputError for an unknown name.
const DramMapping& dram_mapping(std::string_view name);

}  // namespace dtexl
