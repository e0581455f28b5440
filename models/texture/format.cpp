#include "models/texture/format.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "models/base/units.h"
#include "models/texture/check.h"
#include "models/texture/codecs/codecs.h"
#include "models/texture/compression.h"

namespace dtexl {
namespace {

using enum Encoding;

constexpr Channel none{}, byte0{0, 8}, byte1{8, 8}, byte2{16, 8}, byte3{24, 8};
constexpr Channel half0{0, 16}, half1{16, 16}, half2{32, 16}, half3{48, 16};
constexpr Channel word0{0, 32}, word1{32, 32}, word2{64, 32}, word3{96, 32};
constexpr Channel ten0{0, 10}, ten1{10, 10}, ten2{20, 10};

constexpr Format table[] = {
    {DTEXL_FORMAT_R8, "R8", unorm, {byte0}},
    {DTEXL_FORMAT_A8, "A8", unorm, {none, none, none, byte0}},
    {DTEXL_FORMAT_L8, "L8", unorm, {byte0, byte0, byte0}},
    {DTEXL_FORMAT_RG8, "RG8", unorm, {byte0, byte1}},
    {DTEXL_FORMAT_L8A8, "L8A8", unorm, {byte0, byte0, byte0, byte1}},
    {DTEXL_FORMAT_B5G6R5, "B5G6R5", unorm, {{{11, 5}, {5, 6}, {0, 5}}}},
    {DTEXL_FORMAT_B5G5R5A1, "B5G5R5A1", unorm, {{{10, 5}, {5, 5}, {0, 5}, {15, 1}}}},
    {DTEXL_FORMAT_B4G4R4A4, "B4G4R4A4", unorm, {{{8, 4}, {4, 4}, {0, 4}, {12, 4}}}},
    {DTEXL_FORMAT_Z16, "Z16", unorm, {}, {0, 16}},
    {DTEXL_FORMAT_RGBA8, "RGBA8", unorm, {byte0, byte1, byte2, byte3}},
    {DTEXL_FORMAT_RGBX8, "RGBX8", unorm, {byte0, byte1, byte2}},
    {DTEXL_FORMAT_BGRA8, "BGRA8", unorm, {byte2, byte1, byte0, byte3}},
    {DTEXL_FORMAT_BGRX8, "BGRX8", unorm, {byte2, byte1, byte0}},
    {DTEXL_FORMAT_RGBA8_SRGB, "RGBA8_SRGB", srgb, {byte0, byte1, byte2, byte3}},
    {DTEXL_FORMAT_RGBX8_SRGB, "RGBX8_SRGB", srgb, {byte0, byte1, byte2}},
    {DTEXL_FORMAT_BGRA8_SRGB, "BGRA8_SRGB", srgb, {byte2, byte1, byte0, byte3}},
    {DTEXL_FORMAT_BGRX8_SRGB, "BGRX8_SRGB", srgb, {byte2, byte1, byte0}},
    {DTEXL_FORMAT_Z24X8, "Z24X8", unorm, {}, {0, 24}},
    {DTEXL_FORMAT_Z24S8, "Z24S8", unorm, {}, {0, 24}, byte3},
    {DTEXL_FORMAT_S8Z24, "S8Z24", unorm, {}, {8, 24}, byte0},
    {DTEXL_FORMAT_Z32F, "Z32F", floating, {}, {0, 32}},
    {DTEXL_FORMAT_RGBA16, "RGBA16", unorm, {half0, half1, half2, half3}},
    {DTEXL_FORMAT_RGBA16F, "RGBA16F", floating, {half0, half1, half2, half3}},
    {DTEXL_FORMAT_RGBA32F, "RGBA32F", floating, {word0, word1, word2, word3}},
    {DTEXL_FORMAT_B5G5R5X1, "B5G5R5X1", unorm, {{{10, 5}, {5, 5}, {0, 5}}}},
    {DTEXL_FORMAT_B4G4R4X4, "B4G4R4X4", unorm, {{{8, 4}, {4, 4}, {0, 4}}}},
    {DTEXL_FORMAT_R16, "R16", unorm, {half0}},
    {DTEXL_FORMAT_RG16, "RG16", unorm, {half0, half1}},
    {DTEXL_FORMAT_RGBX16, "RGBX16", unorm, {half0, half1, half2}},
    {DTEXL_FORMAT_R16F, "R16F", floating, {half0}},
    {DTEXL_FORMAT_RG16F, "RG16F", floating, {half0, half1}},
    {DTEXL_FORMAT_RGBX16F, "RGBX16F", floating, {half0, half1, half2}},
    {DTEXL_FORMAT_R32F, "R32F", floating, {word0}},
    {DTEXL_FORMAT_RG32F, "RG32F", floating, {word0, word1}},
    {DTEXL_FORMAT_RGBX32F, "RGBX32F", floating, {word0, word1, word2}},
    {DTEXL_FORMAT_R8_SNORM, "R8_SNORM", snorm, {byte0}},
    {DTEXL_FORMAT_RG8_SNORM, "RG8_SNORM", snorm, {byte0, byte1}},
    {DTEXL_FORMAT_RGBX8_SNORM, "RGBX8_SNORM", snorm, {byte0, byte1, byte2}},
    {DTEXL_FORMAT_RGBA8_SNORM, "RGBA8_SNORM", snorm, {byte0, byte1, byte2, byte3}},
    {DTEXL_FORMAT_R16_SNORM, "R16_SNORM", snorm, {half0}},
    {DTEXL_FORMAT_RG16_SNORM, "RG16_SNORM", snorm, {half0, half1}},
    {DTEXL_FORMAT_RGBX16_SNORM, "RGBX16_SNORM", snorm, {half0, half1, half2}},
    {DTEXL_FORMAT_RGBA16_SNORM, "RGBA16_SNORM", snorm, {half0, half1, half2, half3}},
    {DTEXL_FORMAT_R8_UINT, "R8_UINT", uint, {byte0}},
    {DTEXL_FORMAT_RG8_UINT, "RG8_UINT", uint, {byte0, byte1}},
    {DTEXL_FORMAT_RGBX8_UINT, "RGBX8_UINT", uint, {byte0, byte1, byte2}},
    {DTEXL_FORMAT_RGBA8_UINT, "RGBA8_UINT", uint, {byte0, byte1, byte2, byte3}},
    {DTEXL_FORMAT_R16_UINT, "R16_UINT", uint, {half0}},
    {DTEXL_FORMAT_RG16_UINT, "RG16_UINT", uint, {half0, half1}},
    {DTEXL_FORMAT_RGBX16_UINT, "RGBX16_UINT", uint, {half0, half1, half2}},
    {DTEXL_FORMAT_RGBA16_UINT, "RGBA16_UINT", uint, {half0, half1, half2, half3}},
    {DTEXL_FORMAT_R32_UINT, "R32_UINT", uint, {word0}},
    {DTEXL_FORMAT_RG32_UINT, "RG32_UINT", uint, {word0, word1}},
    {DTEXL_FORMAT_RGBX32_UINT, "RGBX32_UINT", uint, {word0, word1, word2}},
    {DTEXL_FORMAT_RGBA32_UINT, "RGBA32_UINT", uint, {word0, word1, word2, word3}},
    {DTEXL_FORMAT_R8_SINT, "R8_SINT", sint, {byte0}},
    {DTEXL_FORMAT_RG8_SINT, "RG8_SINT", sint, {byte0, byte1}},
    {DTEXL_FORMAT_RGBX8_SINT, "RGBX8_SINT", sint, {byte0, byte1, byte2}},
    {DTEXL_FORMAT_RGBA8_SINT, "RGBA8_SINT", sint, {byte0, byte1, byte2, byte3}},
    {DTEXL_FORMAT_R16_SINT, "R16_SINT", sint, {half0}},
    {DTEXL_FORMAT_RG16_SINT, "RG16_SINT", sint, {half0, half1}},
    {DTEXL_FORMAT_RGBX16_SINT, "RGBX16_SINT", sint, {half0, half1, half2}},
    {DTEXL_FORMAT_RGBA16_SINT, "RGBA16_SINT", sint, {half0, half1, half2, half3}},
    {DTEXL_FORMAT_R32_SINT, "R32_SINT", sint, {word0}},
    {DTEXL_FORMAT_RG32_SINT, "RG32_SINT", sint, {word0, word1}},
    {DTEXL_FORMAT_RGBX32_SINT, "RGBX32_SINT", sint, {word0, word1, word2}},
    {DTEXL_FORMAT_RGBA32_SINT, "RGBA32_SINT", sint, {word0, word1, word2, word3}},
    {DTEXL_FORMAT_RGB10A2, "RGB10A2", unorm, {ten0, ten1, ten2, {30, 2}}},
    {DTEXL_FORMAT_RGB10X2, "RGB10X2", unorm, {ten0, ten1, ten2}},
    {DTEXL_FORMAT_RGB10A2_UINT, "RGB10A2_UINT", uint, {ten0, ten1, ten2, {30, 2}}},
    {DTEXL_FORMAT_R11G11B10F, "R11G11B10F", floating, {{{0, 11}, {11, 11}, {22, 10}}}},
    {DTEXL_FORMAT_RGB9E5, "RGB9E5", shared_exponent, {{{0, 9}, {9, 9}, {18, 9}}}},
    {DTEXL_FORMAT_Z32F_S8X24, "Z32F_S8X24", floating, {}, word0, {32, 8}},
    {DTEXL_FORMAT_L8_SRGB, "L8_SRGB", srgb, {byte0, byte0, byte0}},
    {DTEXL_FORMAT_L8A8_SRGB, "L8A8_SRGB", srgb, {byte0, byte0, byte0, byte1}},
    {DTEXL_FORMAT_A16, "A16", unorm, {none, none, none, half0}},
    {DTEXL_FORMAT_L16, "L16", unorm, {half0, half0, half0}},
    {DTEXL_FORMAT_L16A16, "L16A16", unorm, {half0, half0, half0, half1}},
    {DTEXL_FORMAT_A16F, "A16F", floating, {none, none, none, half0}},
    {DTEXL_FORMAT_L16F, "L16F", floating, {half0, half0, half0}},
    {DTEXL_FORMAT_L16A16F, "L16A16F", floating, {half0, half0, half0, half1}},
    {DTEXL_FORMAT_A32F, "A32F", floating, {none, none, none, word0}},
    {DTEXL_FORMAT_L32F, "L32F", floating, {word0, word0, word0}},
    {DTEXL_FORMAT_L32A32F, "L32A32F", floating, {word0, word0, word0, word1}},
    {DTEXL_FORMAT_A8_SNORM, "A8_SNORM", snorm, {none, none, none, byte0}},
    {DTEXL_FORMAT_L8_SNORM, "L8_SNORM", snorm, {byte0, byte0, byte0}},
    {DTEXL_FORMAT_L8A8_SNORM, "L8A8_SNORM", snorm, {byte0, byte0, byte0, byte1}},
    {DTEXL_FORMAT_A16_SNORM, "A16_SNORM", snorm, {none, none, none, half0}},
    {DTEXL_FORMAT_L16_SNORM, "L16_SNORM", snorm, {half0, half0, half0}},
    {DTEXL_FORMAT_L16A16_SNORM, "L16A16_SNORM", snorm, {half0, half0, half0, half1}},
};

void check_buffer(const dtexl_image& image) {
  check_field("image.width of a buffer", image.width, 1, DTEXL_MAX_BUFFER_TEXELS);
  check_field("image.height of a buffer", image.height, 1, 1);
  check_field("image.layers of a buffer", image.layers, 1, 1);
  check_field("image.levels of a buffer", image.levels, 1, 1);
  check_field("image.layout of a buffer", image.layout, DTEXL_LAYOUT_LINEAR, DTEXL_LAYOUT_LINEAR);
  check_field("image.compression of a buffer", image.compression, 0, DTEXL_UNCOMPRESSED);
}

void check_shape(const dtexl_image& image) {
  check_field("image.kind", image.kind, 0, DTEXL_IMAGE_BUFFER);
  if (image.kind == DTEXL_IMAGE_BUFFER) return check_buffer(image);
  check_field("image.width", image.width, 1, DTEXL_MAX_IMAGE_SIZE);
  check_field("image.height", image.height, 1, DTEXL_MAX_IMAGE_SIZE);
  check_field("image.layers", image.layers, 1, DTEXL_MAX_IMAGE_LAYERS);
  if (image.kind == DTEXL_IMAGE_1D || image.kind == DTEXL_IMAGE_1D_ARRAY) {
    check_field("image.height of a 1D image", image.height, 1, 1);
  }
  if (image.kind == DTEXL_IMAGE_1D || image.kind == DTEXL_IMAGE_2D) {
    check_field("image.layers of an image that is no array", image.layers, 1, 1);
  }
  if (image.kind == DTEXL_IMAGE_CUBE) {
    check_field("image.height of a cube", image.height, image.width, image.width);
    check_field("image.layers of a cube", image.layers, 6, 6);
  }
  const std::uint32_t slices = image.kind == DTEXL_IMAGE_3D ? image.layers : 1;
  check_field("image.levels", image.levels, 1, std::bit_width(std::max({image.width, image.height, slices})));
}

void check_decoded_size(const dtexl_image& image) {
  const dtexl_image decoded = decoded_layout(image);
  if (dtexl_image_bytes(&decoded) <= max_image_bytes) return;
  throw JobFault("an image of {}x{}x{} {} texels takes {} bytes once decoded; the limit is {}", image.width,
                 image.height, image.layers, format_of(image.format).name, dtexl_image_bytes(&decoded),
                 max_image_bytes);
}

}  // namespace

float Format::in_range(unsigned c, float value) const {
  const Channel channel = read_as(c);
  if (channel.bits == 0) return 0;
  const auto from = [&](float low, float high) { return value > low ? std::min(value, high) : low; };
  const std::uint32_t largest = ~0U >> (32 - channel.bits);
  switch (encoding) {
    case unorm:
    case srgb: return from(0, 1);
    case snorm: return from(-1, 1);
    case uint: return std::bit_cast<float>(std::min(std::bit_cast<std::uint32_t>(value), largest));
    case sint: {
      const auto high = static_cast<std::int32_t>(largest / 2);
      return std::bit_cast<float>(std::clamp(std::bit_cast<std::int32_t>(value), -high - 1, high));
    }
    default: return channel.bits < 16 ? from(0, INFINITY) : value;
  }
}

std::span<const Format> formats() { return table; }

const Format& format_of(unsigned id) {
  const std::span<const Format> rows = dtexl_is_compressed(id) ? compressed_formats() : formats();
  const auto found = std::ranges::find(rows, id, [](const Format& format) -> unsigned { return format.id; });
  if (found == rows.end()) throw JobFault("image.format is {:#x}; it must be a dtexl_format", id);
  return *found;
}

void check_image(const dtexl_image& image) {
  const Format& format = format_of(image.format);
  check_field("image.layout", image.layout, 0, DTEXL_LAYOUT_LINEAR);
  check_field("image.compression", image.compression, 0, DTEXL_BLOCKS_8X8_128_BITS);
  check_shape(image);
  if (image.address % line_bytes != 0) {
    throw JobFault("image.address is {:#x}; it must be a multiple of {}", image.address, line_bytes);
  }
  const std::uint64_t bytes = dtexl_image_bytes(&image);
  if (bytes > max_image_bytes) {
    throw JobFault("an image of {}x{}x{} {} texels takes {} bytes; the limit is {}", image.width,
                   image.height, image.layers, format.name, bytes, max_image_bytes);
  }
  if (dtexl_is_compressed(image.format)) check_decoded_size(image);
  if (image.address > address_limit - bytes) {
    throw JobFault("image.address is {:#x}; the image's {} bytes must end by {:#x}", image.address, bytes,
                   address_limit);
  }
}

}  // namespace dtexl
