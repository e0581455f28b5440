#pragma once

#include <span>
#include <vector>

#include "models/texture/compression.h"
#include "platform/driver/resources.h"

// Which images count as compressed under `texture.compression`, from what has been put in them so far.

namespace dtexl {

dtexl_compression choose_compression(TextureCompression policy, const Resource& image);

/// These two take a checked step, and update the images that it writes. This one says if the image changed.
bool note_upload(TextureCompression policy, Resource& image, std::span<const std::uint8_t> texels);
/// Returns the images whose compression has changed.
std::vector<Resource*> note_pass(TextureCompression policy, Resources& resources, const Pass& pass);

/// The blocks of a region that is not empty, in one layer of a compressed image.
AddressRange block_range(const dtexl_image& image, const ImageRegion& region, std::uint32_t layer);

}  // namespace dtexl
