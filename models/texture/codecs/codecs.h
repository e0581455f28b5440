#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "models/texture/format.h"

namespace dtexl {

std::span<const Format> compressed_formats();

/// The format that holds every texel of a compressed one. Any other format is its own.
dtexl_format decoded_format(unsigned id);

/// Gives each block's texels in turn, row by row. A texel of the decoded format fills the low bits of a word.
/// Any bits are a block. Threads may share one decoder.
using BlockDecoder = std::function<void(std::span<const std::uint8_t> blocks, std::uint32_t* texels)>;

/// For a compressed format. An ASTC decoder builds megabytes of tables, so keep it.
BlockDecoder make_decoder(unsigned id);

}  // namespace dtexl
