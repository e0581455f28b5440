#pragma once

#include <cstdint>

#include "models/texture/image.h"

// Where the blocks of an image lie. Besides those of a compressed format there is a what-if: the lines that
// reading an image would touch if it were stored in blocks. Its texels stay as they are. Each layer of each
// level keeps its address, and its blocks fill the start of its memory, so whatever drops a layer from the
// caches drops its blocks too.

namespace dtexl {

/// The choices of `texture.compression`.
enum class TextureCompression { none, etc2, astc_4x4, astc_6x6, astc_8x8 };

/// Whether reading a checked image touches blocks. Its format is compressed, or it names a compression that
/// takes fewer bits a texel, and whose blocks fit every level.
bool is_compressed(const dtexl_image& image);

/// For such an image: a format with blocks of the same shape and size, and a level of those blocks.
dtexl_format block_format(const dtexl_image& image);
dtexl_level block_level(const dtexl_image& image, std::uint32_t index);

/// How the texels that the sampler filters are laid out. Unless its format is compressed, that is the image.
dtexl_image decoded_layout(const dtexl_image& image);

/// Whether an image of one format may be read as the other.
bool same_layout(unsigned format, unsigned other);

}  // namespace dtexl
