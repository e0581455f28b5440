#include "models/render/depth_buffer.h"

#include <algorithm>

namespace dtexl::render {

std::uint8_t* DepthBuffer::texels(const Surface& surface) {
  const unsigned pixels = tile_px_ * tile_px_;
  if (surface.texel_bytes() == 2) {
    narrow_.resize(pixels);
    return reinterpret_cast<std::uint8_t*>(narrow_.data());
  }
  if (surface.texel_bytes() == 8) {
    wide_.resize(pixels);
    words_.resize(second_word + pixels);
    return reinterpret_cast<std::uint8_t*>(wide_.data());
  }
  return reinterpret_cast<std::uint8_t*>(words_.data());
}

void DepthBuffer::load(const Surface& surface, const Rect& tile, SurfaceTraffic* traffic) {
  surface.load(tile, static_cast<int>(tile_px_), texels(surface), traffic);
  if (surface.texel_bytes() == 2) std::ranges::copy(narrow_, words_.begin());
  if (surface.texel_bytes() != 8) return;
  for (std::size_t i = 0; i < wide_.size(); ++i) {
    words_[i] = static_cast<std::uint32_t>(wide_[i]);
    words_[second_word + i] = wide_[i] >> 32;
  }
}

void DepthBuffer::store(const Surface& surface, const Rect& tile, SurfaceTraffic& traffic) {
  if (!surface.stored()) return;
  if (surface.texel_bytes() == 2) std::copy_n(words_.begin(), narrow_.size(), narrow_.begin());
  if (surface.texel_bytes() == 8) {
    for (std::size_t i = 0; i < wide_.size(); ++i)
      wide_[i] = words_[i] | std::uint64_t{words_[second_word + i]} << 32;
  }
  surface.store(tile, static_cast<int>(tile_px_), texels(surface), traffic);
}

}  // namespace dtexl::render
