#pragma once

#include <cstdint>
#include <span>

#include "models/render/job.h"

namespace dtexl::virgl {

struct ImageFormat {
  std::uint32_t number;  ///< In the protocol.
  dtexl_format format;
};

/// The image formats that Mesa is offered. Format::is_drawable says which are also targets.
std::span<const ImageFormat> image_formats();

/// The first so many are all that OpenGL 2.1 gets.
inline constexpr std::size_t gl2_image_formats = 35;

/// Each throws InputError for a number that is not offered.
dtexl_format image_format(std::uint32_t number);
dtexl_attribute_format vertex_format(std::uint32_t number);

/// Mesa cannot widen a buffer's texels, so it names alpha, intensity and luminance formats that it was never
/// offered. Those are read as red and green, by a change to the view's swizzle.
dtexl_format buffer_format(std::uint32_t number, dtexl_view& view);

/// The size of one element.
std::uint32_t vertex_bytes(const dtexl_attribute_format& format);

}  // namespace dtexl::virgl
