#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "models/texture/codecs/codecs.h"

namespace dtexl {

/// The host's copy of a compressed image's texels, which the sampler filters. The modelled GPU has no such
/// thing. A page of blocks is decoded when a tap first falls on it. After expire(), the next tap compares the
/// page with the bytes that were decoded, so nothing that rewrites memory has to say so.
class DecodedImage {
public:
  static constexpr int page_shift = 10;

  /// For a checked image of a compressed format.
  DecodedImage(const dtexl_image& image, BlockDecoder decoder);

  /// Laid out as decoded_layout() says. Only the texels of pages that were asked for may be read.
  const std::uint8_t* texels() const { return texels_.get(); }

  /// Of host memory, once every page has been read.
  std::uint64_t bytes() const { return image_bytes_ + levels_.back().texels.address; }

  /// `blocks` is the start of the image in simulated memory. Threads may call this at once.
  void need_page(const std::uint8_t* blocks, std::uint32_t page) {
    if (checked_in_[page].load(std::memory_order_acquire) != round_) refresh(blocks, page);
  }

  /// The blocks may have changed. No thread may be sampling.
  void expire() { ++round_; }

private:
  struct Level {
    dtexl_level blocks, texels;
  };

  void refresh(const std::uint8_t* blocks, std::uint32_t page);
  void decode(std::uint32_t offset, std::uint32_t bytes);
  template <class Texel>
  void store_block(const Level& level, std::uint32_t offset, const std::uint32_t* texels);

  BlockDecoder decoder_;
  std::uint32_t block_width_, block_height_, image_bytes_;
  std::vector<Level> levels_;  ///< And one more, where the image ends.
  std::unique_ptr<std::uint8_t[]> decoded_blocks_, texels_;
  std::vector<std::atomic<std::uint64_t>> checked_in_;  ///< The last round for each page, or 0.
  std::uint64_t round_ = 1;
  std::array<std::mutex, 16> locks_;  ///< Page p takes lock p % 16.
};

}  // namespace dtexl
