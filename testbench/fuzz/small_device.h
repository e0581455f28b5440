#pragma once

#include "models/base/memory_image.h"
#include "platform/driver/driver.h"

namespace dtexl::fuzz {

/// The renderer, in a memory so small that no image is large. It throws TooLarge for a job with large passes,
/// many vertices or loops. Under ASan, touching memory that a job does not list is an error.
class SmallDevice : public Device {
public:
  static constexpr std::uint64_t memory_bytes = 2 << 20;
  static constexpr DriverOptions driver_options{.parameter_buffer_bytes = 4096};

  /// With `records`, it first makes each pass's work records, as for the timed GPU.
  explicit SmallDevice(bool records = false) : records_(records) {}

  std::span<std::uint8_t> memory() const { return memory_.bytes(); }
  void run(Address job) override;

private:
  static constexpr unsigned tile_px = 8;

  static void make_records(const dtexl_pass& pass, const MemoryView& memory);

  bool records_;
  MemoryImage memory_{memory_bytes};
  RenderDevice device_{memory(), tile_px, 1};
};

}  // namespace dtexl::fuzz
