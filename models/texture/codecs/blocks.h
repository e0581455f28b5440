#pragma once

#include <array>
#include <cstdint>

#include "models/texture/codecs/codecs.h"

// The decoders behind make_decoder().

namespace dtexl::codecs {

/// The texels of a 4x4 block, row by row.
using Texels = std::array<std::uint32_t, 16>;

/// Each takes 8 bytes. A colour is RGBA8, and a single channel fills the low bits.
Texels etc2_color(const std::uint8_t* block);
Texels etc2_punch_through(const std::uint8_t* block);
Texels eac_alpha(const std::uint8_t* block);
Texels eac_unorm16(const std::uint8_t* block);
Texels eac_snorm16(const std::uint8_t* block);
Texels rgtc_unorm8(const std::uint8_t* block);
Texels rgtc_snorm8(const std::uint8_t* block);

BlockDecoder astc_decoder(unsigned width, unsigned height, bool srgb);

}  // namespace dtexl::codecs
