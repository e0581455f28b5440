#pragma once

#include <cstdint>
#include <span>

#include "platform/driver/device.h"
#include "platform/workload/step.h"

namespace dtexl {

struct DriverOptions {
  dtexl_layout texture_layout = DTEXL_LAYOUT_MORTON;
  std::uint64_t parameter_buffer_bytes = std::uint64_t{256} << 20;
};

/// A frame as a display shows it: RGB, 8 bits a channel, top row first.
struct Picture {
  unsigned width = 0, height = 0;
  Bytes rgb;
};

/// Lays a workload's resources out in simulated memory, and submits its passes as jobs.
/// Consecutive passes share a job. Addresses depend only on the steps and the options.
class Driver {
public:
  /// `memory` starts at address 0 and holds zeros.
  Driver(std::span<std::uint8_t> memory, const DriverOptions& options, Device& device);

  /// Throws InputError for a step that is malformed, or that does not fit in memory.
  void apply(const Step& step);

  /// Runs the passes that are still waiting.
  void finish();

  /// Finishes, and sends later jobs to another device on the same memory.
  void switch_to(Device& device);

  /// Each of these finishes first. An image comes as rows, then layers, with no padding.
  Bytes read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes);
  Bytes read_image(ResourceId id, const ImageRegion& region);
  Picture read_picture(ResourceId id);
};

}  // namespace dtexl
