#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "models/base/memory_image.h"
#include "platform/driver/driver.h"
#include "testbench/support/scene.h"

namespace dtexl::scene {

using Rgba8 = std::array<std::uint8_t, 4>;

/// Level 0 of an image, as rows.
template <class Texel>
struct Image {
  std::uint32_t width = 0;
  std::vector<Texel> texels;

  const Texel& at(unsigned x, unsigned y) const { return texels.at(y * width + x); }
};

struct PassRecords {
  dtexl_pass pass{};
  GeometryRecord geometry;
  std::vector<AddressRange> written;
  std::vector<TileRecord> tiles;
};

/// Runs a scene's steps on the renderer, and keeps the records of each pass.
class Bench : private Device {
public:
  /// Changes a pass, or the memory that it points to, on its way to the renderer.
  using Tamper = std::function<void(dtexl_pass&, std::span<std::uint8_t>)>;

  explicit Bench(const Scene& scene, const RenderOptions& options = {}, Tamper tamper = nullptr);

  template <class Texel>
  Image<Texel> read(ResourceId image, std::uint32_t level = 0) {
    const ImageRegion region{.level = level, .width = width_ >> level, .height = height_ >> level};
    const Bytes bytes = driver_.read_image(image, region);
    Image<Texel> result{region.width, std::vector<Texel>(bytes.size() / sizeof(Texel))};
    std::memcpy(result.texels.data(), bytes.data(), bytes.size());
    return result;
  }

  Bytes read_buffer(const BufferRange& range) {
    return driver_.read_buffer(range.buffer, range.offset, range.bytes);
  }
  std::uint64_t query(BufferSlice slice);
  Picture picture(ResourceId image) { return driver_.read_picture(image); }

  std::vector<PassRecords> records;

private:
  void run(Address job) override;

  std::uint32_t width_, height_;
  RenderOptions options_;
  Tamper tamper_;
  MemoryImage memory_;
  Renderer recorder_;
  RenderDevice device_;
  Driver driver_;
};

/// What the draws leave on a cleared float target.
Image<Vec4> draw_floats(Scene& scene, std::vector<Draw> draws);

/// How many fragments of the draws land on each pixel, as a row of digits for each row; '.' is none.
using Counts = std::vector<std::string>;
Counts count_fragments(Scene& scene, std::vector<Draw> draws);

}  // namespace dtexl::scene
