#pragma once

#include <map>
#include <string>

#include "platform/virgl/batcher.h"

namespace dtexl::virgl {

/// One end of a blit. A negative size flips it, and it may reach past the sides of the image.
struct BlitBox {
  std::shared_ptr<Image> image;
  std::uint32_t level = 0;
  dtexl_format format = DTEXL_FORMAT_NONE;
  std::int32_t x = 0, y = 0, layer = 0;
  std::int32_t width = 0, height = 0, layers = 0;
};

struct Blit {
  BlitBox to, from;
  std::uint32_t mask = 0;  ///< blit_color's bits, blit_depth and blit_stencil.
  std::uint8_t filter = DTEXL_FILTER_NEAREST;
  std::array<std::uint16_t, 2> scissor_min{}, scissor_max{UINT16_MAX, UINT16_MAX};
};

/// Does clears, blits and copies with draws of its own, so that they are timed like any other work.
class Blitter {
public:
  Blitter(Store& store, Batcher& batcher) : store_(store), batcher_(batcher) {}

  void clear(const Framebuffer& framebuffer, const Clear& clear);
  void blit(const Blit& blit);

  /// Moves the texels' bits, whatever the two formats.
  void copy(const std::shared_ptr<Image>& to, const ImageRegion& to_region,
            const std::shared_ptr<Image>& from, const ImageRegion& from_region);

private:
  using Swizzle = std::array<std::uint8_t, 4>;

  void blit_depth_stencil(const Blit& blit);
  void draw_layers(const Blit& blit, const Swizzle& swizzle);
  Draw rectangle(std::uint32_t x, std::uint32_t y, std::uint32_t width, std::uint32_t height,
                 const std::string& fragment_program);
  ResourceId program(const std::string& tgsi);

  Store& store_;
  Batcher& batcher_;
  Held corners_;
  std::map<std::string, Held> programs_;
};

}  // namespace dtexl::virgl
