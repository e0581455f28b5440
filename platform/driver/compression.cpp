#include "platform/driver/compression.h"

#include <algorithm>
#include <array>
#include <utility>

#include "models/texture/format.h"

namespace dtexl {
namespace {

bool is_opaque(const Format& format, std::span<const std::uint8_t> texels) {
  if (format.rgba[3].bits == 0) return true;
  if (dtexl_is_compressed(format.id))
    return false;  // It matters only to an image that this one is blitted to.
  const std::size_t texel_bytes = dtexl_texel_bytes(format.id);
  std::array<float, 1024> alpha;
  while (!texels.empty()) {
    const std::size_t count = std::min(alpha.size(), texels.size() / texel_bytes);
    unpack_texels(format, texels.data(), count, {nullptr, nullptr, nullptr, alpha.data()});
    if (std::any_of(alpha.begin(), alpha.begin() + count, [](float a) { return a != 1; })) return false;
    texels = texels.subspan(count * texel_bytes);
  }
  return true;
}

/// A blit passes on what its source holds. Anything else is drawing.
Contents contents_after(Resources& resources, const Draw& draw) {
  const std::vector<TextureBinding>& sources = draw.fragment.textures;
  const bool blit =
      (draw.assembly.flags & DTEXL_DRAW_UTILITY) != 0 && !sources.empty() && sources[0].image != 0;
  return blit ? resources.find(sources[0].image).contents : Contents::drawn;
}

}  // namespace

dtexl_compression choose_compression(TextureCompression policy, const Resource& image) {
  const Format& format = format_of(image.image.format);
  if (image.contents == Contents::drawn || format.depth.bits != 0 || format.is_integer() ||
      dtexl_is_compressed(format.id))
    return DTEXL_UNCOMPRESSED;
  const bool opaque = image.contents == Contents::opaque || format.rgba[3].bits == 0;
  switch (policy) {
    case TextureCompression::etc2: return opaque ? DTEXL_BLOCKS_4X4_64_BITS : DTEXL_BLOCKS_4X4_128_BITS;
    case TextureCompression::astc_4x4: return DTEXL_BLOCKS_4X4_128_BITS;
    case TextureCompression::astc_6x6: return DTEXL_BLOCKS_6X6_128_BITS;
    case TextureCompression::astc_8x8: return DTEXL_BLOCKS_8X8_128_BITS;
    case TextureCompression::none: break;
  }
  return DTEXL_UNCOMPRESSED;
}

bool note_upload(TextureCompression policy, Resource& image, std::span<const std::uint8_t> texels) {
  // Only ETC2's size depends on alpha, so the others need not read it.
  if (policy != TextureCompression::etc2 || image.contents != Contents::opaque) return false;
  if (is_opaque(format_of(image.image.format), texels)) return false;
  image.contents = Contents::translucent;
  const dtexl_compression compression = choose_compression(policy, image);
  return std::exchange(image.image.compression, compression) != compression;
}

std::vector<Resource*> note_pass(TextureCompression policy, Resources& resources, const Pass& pass) {
  std::vector<Resource*> changed;
  if (policy == TextureCompression::none) return changed;
  Contents contents = Contents::opaque;
  for (const Draw& draw : pass.draws) contents = std::max(contents, contents_after(resources, draw));
  for (const Attachment& color : pass.color) {
    if (color.image == 0) continue;
    Resource& target = resources.find(color.image);
    target.contents =
        color.use.load == DTEXL_LOAD_CLEAR ? Contents::drawn : std::max(target.contents, contents);
    const dtexl_compression compression = choose_compression(policy, target);
    if (std::exchange(target.image.compression, compression) != compression) changed.push_back(&target);
  }
  return changed;
}

AddressRange block_range(const dtexl_image& image, const ImageRegion& region, std::uint32_t layer) {
  return bounding_range(block_level(image, region.level), in_blocks(block_format(image), region), layer);
}

}  // namespace dtexl
