#include "models/display/scan_out_config.h"

#include "models/base/units.h"

namespace dtexl {

void DisplayConfig::describe(ParameterVisitor& v) {
  v.field(refresh_hz, {.name = "refresh_hz",
                       .min = 0,
                       .max = 1000,
                       .doc = "Frames a second that the display reads from DRAM. 0 turns scan-out off."});
  v.field(pixel_bits, {.name = "pixel_bits",
                       .min = 8,
                       .max = 64,
                       .power_of_two = true,
                       .doc = "Size of a pixel in the surface that the display reads."});
  v.field(fifo_kib,
          {.name = "fifo_kib", .min = 1, .max = 1024, .doc = "How far the display reads ahead of the beam."});
}

std::uint64_t DisplayConfig::surface_bytes(unsigned width, unsigned height) const {
  return round_up(std::uint64_t{width} * pixel_bits / 8, line_bytes) * height;
}

void DisplayConfig::check() const {
  if (refresh_hz == 0 || refresh_hz >= 1) return;
  throw ConfigConflict(
      {"display.refresh_hz"},
      fmt::format("display.refresh_hz = {} is too slow; give 0 for off, or at least 1", refresh_hz));
}

void DisplayConfig::check_rate(unsigned width, unsigned height, double clock_mhz) const {
  if (static_cast<double>(surface_bytes(width, height)) * refresh_hz <= line_bytes * clock_mhz * 1e6) return;
  throw ConfigConflict({"display.refresh_hz", "gpu.clock_mhz"},
                       fmt::format("display.refresh_hz = {} on {}x{} pixels needs more than {} bytes in each "
                                   "cycle of {} MHz; lower it",
                                   refresh_hz, width, height, line_bytes, clock_mhz));
}

void DisplayConfig::check_room(unsigned width, unsigned height, std::uint64_t memory_bytes) const {
  const std::uint64_t bytes = surface_bytes(width, height);
  if (refresh_hz == 0 || bytes <= memory_bytes) return;
  throw ConfigConflict(
      {"dram.size_mib"},
      fmt::format("the display's {}x{} surface takes {} MiB, and DRAM has {}; raise dram.size_mib", width,
                  height, divide_up(bytes, 1 << 20), memory_bytes >> 20));
}

}  // namespace dtexl
