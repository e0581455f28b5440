#pragma once

#include <cstdint>

#include "models/texture/image.h"

// A what-if: the lines that reading an image would touch if it were stored in blocks. Its texels stay as they
// are. Each layer of each level keeps its address, and its blocks fill the start of its memory, so whatever
// drops a layer from the caches drops its blocks too.

namespace dtexl {

/// The choices of `texture.compression`.
enum class TextureCompression { none, etc2, astc_4x4, astc_6x6, astc_8x8 };

struct BlockShape {
  unsigned side_texels, bytes;
};

/// For a checked image that names a compression.
BlockShape block_shape(const dtexl_image& image);

/// A level with a block in the place of each texel.
dtexl_level block_level(const dtexl_image& image, std::uint32_t index);

/// Whether a checked image names a compression that takes fewer bits a texel, and whose blocks fit every
/// level.
bool is_compressed(const dtexl_image& image);

}  // namespace dtexl
