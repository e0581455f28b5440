#include "platform/virgl/image.h"

#include <algorithm>

#include "models/texture/compression.h"
#include "models/texture/format.h"

namespace dtexl::virgl {

ImageRegion Image::level(std::uint32_t index) const {
  at_most(index, shape.levels - 1, "the image's level");
  return {.level = index,
          .width = dtexl_minify(shape.width, index),
          .height = dtexl_minify(shape.height, index),
          .layers = shape.kind == DTEXL_IMAGE_3D ? dtexl_minify(shape.layers, index) : shape.layers};
}

void Image::check(const ImageRegion& region) const {
  const ImageRegion whole = level(region.level);
  const auto fits = [](std::uint64_t first, std::uint64_t count, std::uint64_t size) {
    return count > 0 && first + count <= size;
  };
  if (!fits(region.x, region.width, whole.width) || !fits(region.y, region.height, whole.height) ||
      !fits(region.layer, region.layers, whole.layers))
    throw InputError("a box of {}x{}x{} at ({}, {}, {}) does not lie within level {}, which is {}x{}x{}",
                     region.width, region.height, region.layers, region.x, region.y, region.layer,
                     region.level, whole.width, whole.height, whole.layers);
}

dtexl_format Image::viewed_as(dtexl_format format) const {
  if (!same_layout(format, shape.format))
    throw InputError("an image of {} cannot be viewed as {}, whose texels or blocks have another size",
                     format_of(shape.format).name, format_of(format).name);
  return format;
}

Framebuffer make_framebuffer(std::vector<Surface> color, Surface depth) {
  Framebuffer framebuffer{std::move(color), std::move(depth)};
  const auto fit = [&](const Surface& surface) {
    if (!surface.image) return;
    const ImageRegion size = surface.image->level(surface.level);
    framebuffer.width = framebuffer.width ? std::min(framebuffer.width, size.width) : size.width;
    framebuffer.height = framebuffer.height ? std::min(framebuffer.height, size.height) : size.height;
  };
  std::ranges::for_each(framebuffer.color, fit);
  fit(framebuffer.depth);
  return framebuffer;
}

ImageRegion decode_region(Words& words, std::uint32_t level) {
  return {level, words.next(), words.next(), words.next(), words.next(), words.next(), words.next()};
}

}  // namespace dtexl::virgl
