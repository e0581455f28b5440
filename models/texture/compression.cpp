#include "models/texture/compression.h"

#include <array>

#include "models/base/units.h"

namespace dtexl {
namespace {

/// From the start of a layer to the end of its last line that holds anything.
std::uint64_t extent(const dtexl_level& level) {
  const std::uint64_t last =
      dtexl_row_offset(&level, level.height - 1) + dtexl_column_offset(&level, level.width - 1);
  return round_up(last + 1, line_bytes);
}

}  // namespace

BlockShape block_shape(const dtexl_image& image) {
  constexpr std::array<BlockShape, 4> shapes{{{4, 8}, {4, 16}, {6, 16}, {8, 16}}};
  return shapes.at(image.compression - DTEXL_BLOCKS_4X4_64_BITS);
}

dtexl_level block_level(const dtexl_image& image, std::uint32_t index) {
  const BlockShape shape = block_shape(image);
  const dtexl_level texels = dtexl_image_level(&image, index);
  dtexl_image blocks = image;
  blocks.address = texels.address;
  blocks.width = divide_up(texels.width, shape.side_texels);
  blocks.height = divide_up(texels.height, shape.side_texels);
  blocks.layers = texels.layers;
  blocks.format = shape.bytes == 8 ? DTEXL_FORMAT_RGBA16 : DTEXL_FORMAT_RGBA32F;  // any of that size
  dtexl_level level = dtexl_image_level(&blocks, 0);
  level.layer_bytes = texels.layer_bytes;
  return level;
}

bool is_compressed(const dtexl_image& image) {
  if (image.compression == DTEXL_UNCOMPRESSED) return false;
  const BlockShape shape = block_shape(image);
  if (shape.bytes >= shape.side_texels * shape.side_texels * dtexl_texel_bytes(image.format)) return false;
  for (std::uint32_t index = 0; index < image.levels; ++index) {
    const dtexl_level level = block_level(image, index);
    if (extent(level) > level.layer_bytes) return false;
  }
  return true;
}

}  // namespace dtexl
