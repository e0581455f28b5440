#pragma once

#include "models/base/memory_image.h"
#include "platform/driver/driver.h"
#include "platform/virgl/backend.h"

namespace dtexl {

/// Draws everything that a program sends, with no timing.
class RenderBackend : public Backend {
public:
  explicit RenderBackend(unsigned threads) : device_(memory_.bytes(), tile_px, threads) {}

  void apply(const Step& step) override { driver_.apply(step); }

  Bytes read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) override {
    return driver_.read_buffer(id, offset, bytes);
  }

  Bytes read_image(ResourceId id, ImageRegion region) override { return driver_.read_image(id, region); }
  std::optional<Bytes> present(ResourceId image, ImageRegion region) override {
    return read_image(image, region);
  }
  [[nodiscard]] bool finished() const override { return false; }

private:
  static constexpr unsigned tile_px = 32;

  MemoryImage memory_{std::uint64_t{8} << 30};
  RenderDevice device_;
  Driver driver_{memory_.bytes(), {.if_memory_is_full = use_less_memory}, device_};
};

}  // namespace dtexl
