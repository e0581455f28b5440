#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "models/base/units.h"
#include "models/render/renderer.h"

namespace dtexl {

/// Something that runs jobs that lie in simulated memory.
class Device {
public:
  virtual ~Device() = default;

  /// Returns once the job's last write is in memory. Throws SimulationError if it faults or stalls.
  virtual void run(Address job) = 0;
};

/// The renderer alone: pixels, with no timing.
class RenderDevice : public Device {
public:
  using Watcher = std::function<void(const GeometryRecord&, const TileRecord&)>;

  /// A watcher is shown each tile's full record, which takes longer to make.
  RenderDevice(std::span<std::uint8_t> memory, unsigned tile_px, unsigned threads, Watcher watcher = {});
  void run(Address job) override;

private:
  std::span<std::uint8_t> memory_;
  unsigned tile_px_;
  Watcher watcher_;
  Renderer renderer_;
};

}  // namespace dtexl
