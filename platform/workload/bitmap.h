#pragma once

#include "platform/workload/generated.h"

namespace dtexl {

/// RGBA, 8 bits a channel, top row first.
struct Bitmap {
  unsigned width = 0, height = 0;
  Bytes rgba;
};

/// The next mip level: each texel is the mean of the area that it covers, in linear light.
/// `format` is RGBA8 or RGBA8_SRGB.
Bitmap halve(const Bitmap& source, dtexl_format format);

/// Adds an image with a whole mip chain.
ResourceId add_texture(Assets& assets, Bitmap bitmap, dtexl_format format = DTEXL_FORMAT_RGBA8);

}  // namespace dtexl
