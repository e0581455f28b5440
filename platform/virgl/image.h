#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "platform/virgl/store.h"
#include "platform/virgl/words.h"

namespace dtexl::virgl {

/// An image of the backend, and what is known of its contents without reading them.
struct Image {
  CreateImage shape;
  Held id;
  std::uint32_t written_levels = 0;                ///< A bit for each level that may hold more than zeros.
  std::optional<std::uint8_t> uniform_stencil{0};  ///< The stencil value, if every texel has the same.

  /// Each throws InputError if the image does not have what is asked for.
  [[nodiscard]] ImageRegion level(std::uint32_t index) const;
  void check(const ImageRegion& region) const;
  [[nodiscard]] dtexl_format viewed_as(dtexl_format format) const;

  void mark_written(std::uint32_t index) {
    written_levels |= 1U << index;
    uniform_stencil.reset();
  }
};

/// Layers of one level to draw to. It is absent if it has no image.
struct Surface {
  std::shared_ptr<Image> image;
  dtexl_format format = DTEXL_FORMAT_NONE;
  std::uint32_t level = 0, layer = 0, layers = 1;

  bool operator==(const Surface&) const = default;
};

struct Framebuffer {
  std::vector<Surface> color;
  Surface depth;
  std::uint32_t width = 0, height = 0;

  bool operator==(const Framebuffer&) const = default;
};

/// Takes the size that all the surfaces have, or 0 by 0 if there is none.
Framebuffer make_framebuffer(std::vector<Surface> color, Surface depth);

/// Reads x, y, z, width, height and depth.
ImageRegion decode_region(Words& words, std::uint32_t level);

}  // namespace dtexl::virgl
