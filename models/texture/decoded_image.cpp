#include "models/texture/decoded_image.h"

#include <algorithm>
#include <cstring>

#include "models/base/units.h"
#include "models/texture/compression.h"

namespace dtexl {
namespace {

constexpr std::uint32_t page_bytes = 1U << DecodedImage::page_shift;
constexpr unsigned longest_block_side = 12;

/// Undoes dtexl_spread_bits().
std::uint32_t even_bits(std::uint32_t value) {
  value &= 0x5555;
  value = (value | value >> 1) & 0x3333;
  value = (value | value >> 2) & 0x0f0f;
  return (value | value >> 4) & 0xff;
}

struct BlockPlace {
  std::uint32_t column, row, layer;
};

/// What lies `offset` bytes into a level. Padding lies past its last column or row.
BlockPlace place_of(const dtexl_level& level, std::uint32_t offset) {
  const auto layer_bytes = static_cast<std::uint32_t>(level.layer_bytes);
  const std::uint32_t in_layer = offset % layer_bytes, shift = level.block_shift;
  const std::uint32_t index = in_layer % level.pitch_bytes / level.texel_bytes;
  const std::uint32_t morton = index & ((1U << 2 * shift) - 1);
  return {index >> 2 * shift << shift | even_bits(morton),
          in_layer / level.pitch_bytes << shift | even_bits(morton >> 1), offset / layer_bytes};
}

}  // namespace

// Neither copy is cleared, so the host provides memory only for the pages that are read.
DecodedImage::DecodedImage(const dtexl_image& image, BlockDecoder decoder)
    : decoder_(std::move(decoder)),
      block_width_(dtexl_block_texels(image.format, 0)),
      block_height_(dtexl_block_texels(image.format, 1)),
      image_bytes_(dtexl_image_bytes(&image)),
      decoded_blocks_(std::make_unique_for_overwrite<std::uint8_t[]>(image_bytes_)),
      checked_in_(divide_up(image_bytes_, page_bytes)) {
  dtexl_image blocks = image;
  blocks.address = 0;
  const dtexl_image texels = decoded_layout(blocks);
  for (std::uint32_t i = 0; i <= image.levels; ++i) {
    levels_.push_back({dtexl_image_level(&blocks, i), dtexl_image_level(&texels, i)});
  }
  texels_ = std::make_unique_for_overwrite<std::uint8_t[]>(dtexl_image_bytes(&texels));
}

void DecodedImage::refresh(const std::uint8_t* blocks, std::uint32_t page) {
  const std::lock_guard lock(locks_[page % locks_.size()]);
  const std::uint64_t checked_in = checked_in_[page].load(std::memory_order_relaxed);
  if (checked_in == round_) return;
  const std::uint32_t offset = page * page_bytes, bytes = std::min(page_bytes, image_bytes_ - offset);
  if (checked_in == 0 || std::memcmp(&decoded_blocks_[offset], blocks + offset, bytes) != 0) {
    std::memcpy(&decoded_blocks_[offset], blocks + offset, bytes);
    decode(offset, bytes);
  }
  checked_in_[page].store(round_, std::memory_order_release);
}

void DecodedImage::decode(std::uint32_t offset, std::uint32_t bytes) {
  const Level* level = levels_.data();
  const std::size_t step = level->blocks.texel_bytes, area = std::size_t{block_width_} * block_height_;
  const auto texels = std::make_unique_for_overwrite<std::uint32_t[]>(bytes / step * area);
  decoder_({&decoded_blocks_[offset], bytes}, texels.get());
  const std::uint32_t* next = texels.get();
  for (std::uint32_t at = offset; at < offset + bytes; at += step, next += area) {
    while (at >= level[1].blocks.address) ++level;
    switch (level->texels.texel_bytes) {
      case 1: store_block<std::uint8_t>(*level, at, next); break;
      case 2: store_block<std::uint16_t>(*level, at, next); break;
      default: store_block<std::uint32_t>(*level, at, next);
    }
  }
}

template <class Texel>
void DecodedImage::store_block(const Level& level, std::uint32_t offset, const std::uint32_t* texels) {
  const auto [column, row, layer] = place_of(level.blocks, offset - level.blocks.address);
  if (column >= level.blocks.columns || row >= level.blocks.rows) return;
  const dtexl_level to = level.texels;
  const std::uint32_t left = column * block_width_, width = std::min(block_width_, to.width - left);
  const std::uint32_t top = row * block_height_, height = std::min(block_height_, to.height - top);
  std::array<std::uint32_t, longest_block_side> columns;
  for (std::uint32_t x = 0; x < width; ++x) columns[x] = dtexl_column_offset(&to, left + x);
  for (std::uint32_t y = 0; y < height; ++y, texels += block_width_) {
    std::uint8_t* const out = &texels_[to.address + layer * to.layer_bytes + dtexl_row_offset(&to, top + y)];
    for (std::uint32_t x = 0; x < width; ++x) std::memcpy(out + columns[x], &texels[x], sizeof(Texel));
  }
}

}  // namespace dtexl
