#pragma once

#include <cstdint>

#include "models/base/parameters.h"

namespace dtexl {

struct DisplayConfig {
  double refresh_hz = 0;
  unsigned pixel_bits = 32;
  unsigned fifo_kib = 8;

  void describe(ParameterVisitor& v);
  /// What a surface takes in memory.
  std::uint64_t surface_bytes(unsigned width, unsigned height) const;

  // Each throws ConfigConflict.
  void check() const;
  void check_rate(unsigned width, unsigned height, double clock_mhz) const;
  void check_room(unsigned width, unsigned height, std::uint64_t memory_bytes) const;
};

}  // namespace dtexl
