#include "models/texture/codecs/codecs.h"

#include <squish.h>

#include <algorithm>
#include <vector>

#include "models/texture/codecs/blocks.h"

namespace dtexl {
namespace {

using namespace codecs;

using DecodeBlock = Texels (*)(const std::uint8_t*);

template <int kind>
Texels s3tc(const std::uint8_t* block) {
  Texels texels;
  squish::Decompress(reinterpret_cast<std::uint8_t*>(texels.data()), block, kind);
  return texels;
}

/// Puts a channel in the bits of each texel from `shift` up.
Texels merged(Texels texels, const Texels& channel, unsigned shift) {
  for (unsigned i = 0; i < texels.size(); ++i)
    texels[i] = (texels[i] & ~(~0U << shift)) | channel[i] << shift;
  return texels;
}

Texels etc2_with_alpha(const std::uint8_t* block) {
  return merged(etc2_color(block + 8), eac_alpha(block), 24);
}

template <DecodeBlock channel, unsigned bits>
Texels red_green(const std::uint8_t* block) {
  return merged(channel(block), channel(block + 8), bits);
}

struct Codec {
  dtexl_format id;
  std::string_view name;
  dtexl_format decoded;
  DecodeBlock decode = nullptr;  ///< Null for ASTC.
};

constexpr Codec table[] = {
    {DTEXL_FORMAT_ETC1, "ETC1", DTEXL_FORMAT_RGBX8, etc2_color},
    {DTEXL_FORMAT_ETC2_RGB8, "ETC2_RGB8", DTEXL_FORMAT_RGBX8, etc2_color},
    {DTEXL_FORMAT_ETC2_RGB8_SRGB, "ETC2_RGB8_SRGB", DTEXL_FORMAT_RGBX8_SRGB, etc2_color},
    {DTEXL_FORMAT_ETC2_RGB8A1, "ETC2_RGB8A1", DTEXL_FORMAT_RGBA8, etc2_punch_through},
    {DTEXL_FORMAT_ETC2_RGB8A1_SRGB, "ETC2_RGB8A1_SRGB", DTEXL_FORMAT_RGBA8_SRGB, etc2_punch_through},
    {DTEXL_FORMAT_ETC2_RGBA8, "ETC2_RGBA8", DTEXL_FORMAT_RGBA8, etc2_with_alpha},
    {DTEXL_FORMAT_ETC2_RGBA8_SRGB, "ETC2_RGBA8_SRGB", DTEXL_FORMAT_RGBA8_SRGB, etc2_with_alpha},
    {DTEXL_FORMAT_EAC_R11, "EAC_R11", DTEXL_FORMAT_R16, eac_unorm16},
    {DTEXL_FORMAT_EAC_R11_SNORM, "EAC_R11_SNORM", DTEXL_FORMAT_R16_SNORM, eac_snorm16},
    {DTEXL_FORMAT_EAC_RG11, "EAC_RG11", DTEXL_FORMAT_RG16, red_green<eac_unorm16, 16>},
    {DTEXL_FORMAT_EAC_RG11_SNORM, "EAC_RG11_SNORM", DTEXL_FORMAT_RG16_SNORM, red_green<eac_snorm16, 16>},
    {DTEXL_FORMAT_DXT1_RGB, "DXT1_RGB", DTEXL_FORMAT_RGBX8, s3tc<squish::kDxt1>},
    {DTEXL_FORMAT_DXT1_RGB_SRGB, "DXT1_RGB_SRGB", DTEXL_FORMAT_RGBX8_SRGB, s3tc<squish::kDxt1>},
    {DTEXL_FORMAT_DXT1_RGBA, "DXT1_RGBA", DTEXL_FORMAT_RGBA8, s3tc<squish::kDxt1>},
    {DTEXL_FORMAT_DXT1_RGBA_SRGB, "DXT1_RGBA_SRGB", DTEXL_FORMAT_RGBA8_SRGB, s3tc<squish::kDxt1>},
    {DTEXL_FORMAT_DXT3, "DXT3", DTEXL_FORMAT_RGBA8, s3tc<squish::kDxt3>},
    {DTEXL_FORMAT_DXT3_SRGB, "DXT3_SRGB", DTEXL_FORMAT_RGBA8_SRGB, s3tc<squish::kDxt3>},
    {DTEXL_FORMAT_DXT5, "DXT5", DTEXL_FORMAT_RGBA8, s3tc<squish::kDxt5>},
    {DTEXL_FORMAT_DXT5_SRGB, "DXT5_SRGB", DTEXL_FORMAT_RGBA8_SRGB, s3tc<squish::kDxt5>},
    {DTEXL_FORMAT_RGTC1, "RGTC1", DTEXL_FORMAT_R8, rgtc_unorm8},
    {DTEXL_FORMAT_RGTC1_SNORM, "RGTC1_SNORM", DTEXL_FORMAT_R8_SNORM, rgtc_snorm8},
    {DTEXL_FORMAT_RGTC2, "RGTC2", DTEXL_FORMAT_RG8, red_green<rgtc_unorm8, 8>},
    {DTEXL_FORMAT_RGTC2_SNORM, "RGTC2_SNORM", DTEXL_FORMAT_RG8_SNORM, red_green<rgtc_snorm8, 8>},
    {DTEXL_FORMAT_ASTC_4X4, "ASTC_4X4", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_5X4, "ASTC_5X4", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_5X5, "ASTC_5X5", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_6X5, "ASTC_6X5", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_6X6, "ASTC_6X6", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_8X5, "ASTC_8X5", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_8X6, "ASTC_8X6", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_8X8, "ASTC_8X8", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_10X5, "ASTC_10X5", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_10X6, "ASTC_10X6", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_10X8, "ASTC_10X8", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_10X10, "ASTC_10X10", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_12X10, "ASTC_12X10", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_12X12, "ASTC_12X12", DTEXL_FORMAT_RGBA8},
    {DTEXL_FORMAT_ASTC_4X4_SRGB, "ASTC_4X4_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_5X4_SRGB, "ASTC_5X4_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_5X5_SRGB, "ASTC_5X5_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_6X5_SRGB, "ASTC_6X5_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_6X6_SRGB, "ASTC_6X6_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_8X5_SRGB, "ASTC_8X5_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_8X6_SRGB, "ASTC_8X6_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_8X8_SRGB, "ASTC_8X8_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_10X5_SRGB, "ASTC_10X5_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_10X6_SRGB, "ASTC_10X6_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_10X8_SRGB, "ASTC_10X8_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_10X10_SRGB, "ASTC_10X10_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_12X10_SRGB, "ASTC_12X10_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
    {DTEXL_FORMAT_ASTC_12X12_SRGB, "ASTC_12X12_SRGB", DTEXL_FORMAT_RGBA8_SRGB},
};

const Codec& codec_of(unsigned id) { return table[&format_of(id) - compressed_formats().data()]; }

}  // namespace

std::span<const Format> compressed_formats() {
  static const std::vector<Format> rows = [] {
    std::vector<Format> list;
    for (const Codec& codec : table) {
      Format& format = list.emplace_back(format_of(codec.decoded));
      format.id = codec.id;
      format.name = codec.name;
    }
    return list;
  }();
  return rows;
}

dtexl_format decoded_format(unsigned id) {
  return dtexl_is_compressed(id) ? codec_of(id).decoded : format_of(id).id;
}

BlockDecoder make_decoder(unsigned id) {
  const DecodeBlock decode = codec_of(id).decode;
  if (decode == nullptr) {
    return astc_decoder(dtexl_block_texels(id, 0), dtexl_block_texels(id, 1),
                        format_of(id).encoding == Encoding::srgb);
  }
  return
      [decode, bytes = dtexl_texel_bytes(id)](std::span<const std::uint8_t> blocks, std::uint32_t* texels) {
        for (std::size_t at = 0; at < blocks.size(); at += bytes) {
          texels = std::ranges::copy(decode(&blocks[at]), texels).out;
        }
      };
}

}  // namespace dtexl
