#include "models/texture/compression.h"

#include <array>

#include "models/base/units.h"
#include "models/texture/codecs/codecs.h"

namespace dtexl {
namespace {

/// From the start of a layer to the end of its last line that holds anything.
std::uint64_t extent(const dtexl_level& level) {
  const std::uint64_t last =
      dtexl_row_offset(&level, level.rows - 1) + dtexl_column_offset(&level, level.columns - 1);
  return round_up(last + 1, line_bytes);
}

std::array<std::uint32_t, 3> shape_of(unsigned format) {
  return {dtexl_block_texels(format, 0), dtexl_block_texels(format, 1), dtexl_texel_bytes(format)};
}

}  // namespace

bool is_compressed(const dtexl_image& image) {
  if (dtexl_is_compressed(image.format)) return true;
  if (image.compression == DTEXL_UNCOMPRESSED) return false;
  const auto [width, height, bytes] = shape_of(block_format(image));
  if (bytes >= width * height * dtexl_texel_bytes(image.format)) return false;
  for (std::uint32_t index = 0; index < image.levels; ++index) {
    const dtexl_level level = block_level(image, index);
    if (extent(level) > level.layer_bytes) return false;
  }
  return true;
}

dtexl_format block_format(const dtexl_image& image) {
  if (dtexl_is_compressed(image.format)) return static_cast<dtexl_format>(image.format);
  constexpr std::array stand_ins{DTEXL_FORMAT_ETC2_RGB8, DTEXL_FORMAT_ASTC_4X4, DTEXL_FORMAT_ASTC_6X6,
                                 DTEXL_FORMAT_ASTC_8X8};
  return stand_ins.at(image.compression - DTEXL_BLOCKS_4X4_64_BITS);
}

dtexl_level block_level(const dtexl_image& image, std::uint32_t index) {
  const dtexl_level stored = dtexl_image_level(&image, index);
  dtexl_image blocks = image;
  blocks.address = stored.address;
  blocks.width = stored.width;
  blocks.height = stored.height;
  blocks.layers = stored.layers;
  blocks.format = block_format(image);
  dtexl_level level = dtexl_image_level(&blocks, 0);
  level.layer_bytes = stored.layer_bytes;
  return level;
}

dtexl_image decoded_layout(const dtexl_image& image) {
  dtexl_image decoded = image;
  if (dtexl_is_compressed(image.format)) {
    decoded.format = decoded_format(image.format);
    decoded.layout = DTEXL_LAYOUT_MORTON;
  }
  return decoded;
}

bool same_layout(unsigned format, unsigned other) { return shape_of(format) == shape_of(other); }

}  // namespace dtexl
