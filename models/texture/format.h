#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "models/texture/image.h"

namespace dtexl {

/// Where a channel lies within a texel. It is absent if it has no bits.
struct Channel {
  std::uint8_t shift = 0;
  std::uint8_t bits = 0;
};

enum class Encoding { unorm, srgb, floating };

struct Format {
  dtexl_format id;
  std::string_view name;
  Encoding encoding;
  std::array<Channel, 4> rgba;  ///< Luminance is one channel named three times.
  Channel depth;
  Channel stencil;
};

std::span<const Format> formats();

/// Throws JobFault for a value that is no format.
const Format& format_of(unsigned id);

/// Throws JobFault, naming the field, if the image is malformed or past a limit.
void check_image(const dtexl_image& image);

/// Packed texels to and from planes of linear floats. Both touch exactly `count` elements.
/// Absent colours read as 0 and absent alpha as 1; packing clamps and rounds to nearest.
void unpack_texels(const Format& format, const std::uint8_t* texels, std::size_t count,
                   const std::array<float*, 4>& rgba);
void pack_texels(const Format& format, const std::array<const float*, 4>& rgba, std::size_t count,
                 std::uint8_t* texels);

}  // namespace dtexl
