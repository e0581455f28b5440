#pragma once

#include <cstdint>
#include <string_view>

#include "models/base/error.h"

namespace dtexl {

/// Throws JobFault unless a field of an image, view or sampler lies in its range.
inline void check_field(std::string_view field, std::uint32_t value, std::uint32_t min, std::uint32_t max) {
  if (value >= min && value <= max) return;
  if (min == max) throw JobFault("{} is {}; it must be {}", field, value, min);
  throw JobFault("{} is {}; it must be from {} to {}", field, value, min, max);
}

}  // namespace dtexl
