#pragma once

#include <array>
#include <bit>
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

  bool operator==(const Channel&) const = default;
};

enum class Encoding {
  unorm,
  srgb,
  floating,  ///< Of 32 or 16 bits, or of 11 or 10 with no sign.
  snorm,
  uint,
  sint,
  shared_exponent  ///< The channels are mantissas, and the top five bits of the texel scale them all.
};

struct Format {
  dtexl_format id;
  std::string_view name;
  Encoding encoding;
  std::array<Channel, 4> rgba;  ///< Luminance is one channel named three times.
  Channel depth;
  Channel stencil;

  /// What is read as channel `c` of RGBA. Depth reads like luminance.
  constexpr Channel read_as(unsigned c) const { return depth.bits != 0 && c < 3 ? depth : rgba[c]; }

  /// The alpha of an sRGB format is linear.
  constexpr Encoding encoding_of(unsigned c) const {
    return encoding == Encoding::srgb && c == 3 ? Encoding::unorm : encoding;
  }

  /// Its values travel as the bits of floats, and are neither filtered nor blended.
  constexpr bool is_integer() const { return encoding == Encoding::uint || encoding == Encoding::sint; }

  /// Whether it can be packed, and so be an attachment.
  bool is_drawable() const { return encoding != Encoding::shared_exponent && !dtexl_is_compressed(id); }

  /// Clamps a value to the range of channel `c`. 0 if there is no such channel.
  float in_range(unsigned c, float value) const;

  /// Whether each channel is 8 bits of linear colour, which is what the fixed-point filter takes.
  constexpr bool has_linear_bytes() const {
    return encoding == Encoding::unorm && (rgba[0].bits | rgba[1].bits | rgba[2].bits | rgba[3].bits) == 8;
  }
};

/// Those that are not compressed.
std::span<const Format> formats();

/// Throws JobFault for a value that is no format. A compressed one has the channels that it decodes to.
const Format& format_of(unsigned id);

/// What an absent alpha and the swizzle ONE read as.
constexpr float one_of(const Format& format) { return format.is_integer() ? std::bit_cast<float>(1) : 1; }

/// With all its levels and layers. Texels are found by signed 32-bit offsets.
inline constexpr std::uint64_t max_image_bytes = std::uint64_t{1} << 31;

/// Throws JobFault, naming the field, if the image is malformed or past a limit.
void check_image(const dtexl_image& image);

/// Packed texels to and from planes of linear floats, or of integers' bits. Both touch exactly `count`
/// elements. Absent colours read as 0 and absent alpha as 1; depth reads as (z, z, z, 1). Unpacking skips
/// null planes. Packing rounds to nearest, clamps all but floating formats, and leaves stencil bits as they
/// are. It takes luminance and depth from plane 0, and reads no plane that the format lacks. The format must
/// be drawable.
void unpack_texels(const Format& format, const std::uint8_t* texels, std::size_t count,
                   const std::array<float*, 4>& rgba);
void pack_texels(const Format& format, const std::array<const float*, 4>& rgba, std::size_t count,
                 std::uint8_t* texels);

}  // namespace dtexl
