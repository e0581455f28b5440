#pragma once

#include <cstdint>
#include <vector>

#include "models/render/surface.h"

namespace dtexl::render {

/// A tile's depth and stencil as 32-bit words in Morton order, whatever the size of the format's texels.
class DepthBuffer {
public:
  /// The second word of an 8-byte texel lies this many words after its first.
  static constexpr unsigned second_word = max_tile_px * max_tile_px;

  explicit DepthBuffer(unsigned tile_px) : tile_px_(tile_px), words_(tile_px * tile_px) {}

  std::uint32_t* words() { return words_.data(); }

  /// As those of Surface.
  void load(const Surface& surface, const Rect& tile, SurfaceTraffic* traffic);
  void store(const Surface& surface, const Rect& tile, SurfaceTraffic& traffic);

private:
  std::uint8_t* texels(const Surface& surface);

  unsigned tile_px_;
  std::vector<std::uint32_t> words_;
  // Texels of other sizes, on their way to or from memory.
  std::vector<std::uint16_t> narrow_;
  std::vector<std::uint64_t> wide_;
};

}  // namespace dtexl::render
