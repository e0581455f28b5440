#pragma once

#include <array>
#include <cstdint>

#include "models/base/units.h"
#include "models/texture/format.h"

namespace dtexl {

class DecodedImage;

/// One value for each level of a view, padded so that it loads as whole vectors.
using PerLevel = std::array<std::int32_t, DTEXL_MAX_IMAGE_LEVELS + 1>;

/// How the elements of a view, which are texels or compressed blocks, lie in memory.
struct Ordering {
  PerLevel offset{};  ///< From the start of the image to the view's first layer.
  PerLevel layer_bytes{};
  int element_shift = 0;             ///< log2 of an element's bytes.
  PerLevel block_mask{};             ///< The bits of x and y that Morton order interleaves.
  std::array<PerLevel, 2> stride{};  ///< Bytes for each unit of the other bits of x, and of y.
};

/// How finely filter weights between texels and between levels are rounded.
struct WeightGrid {
  static constexpr int float_filter_bits = 8;  ///< As in most hardware.

  explicit constexpr WeightGrid(int fraction_bits = float_filter_bits)
      : bits(fraction_bits), half(1 << (bits - 1)), mask(2 * half - 1), one(2.0F * half), step(1 / one) {}

  std::int32_t bits, half, mask;
  float one, step;
};

/// A checked dtexl_texture, in the form that the vector code reads.
struct TextureState {
  const std::uint8_t* texels = nullptr;  ///< The start of the image. Null if the slot is unbound.
  Line first_line = 0;
  const Format* format = nullptr;  ///< Of `texels`.

  /// Null unless the image's format is compressed. Then `texels` are those of `decoded`, read from `blocks`.
  DecodedImage* decoded = nullptr;
  const std::uint8_t* blocks = nullptr;

  dtexl_image_kind kind = DTEXL_IMAGE_2D;
  unsigned axes = 2;  ///< Those that are filtered: an array's layer is not one.
  unsigned levels = 0;

  /// Without what cannot apply to this image, and with the border colour limited to the format's range.
  dtexl_sampler sampler{};
  WeightGrid weights;
  bool needs_lod = false;     ///< False if every level of detail gives the same result.
  bool leaves_image = false;  ///< A tap may fall on the border or on another face.

  /// For each output, the stored channel or the constant that it shows, as a dtexl_swizzle.
  std::array<std::uint8_t, 4> source{DTEXL_SWIZZLE_ZERO, DTEXL_SWIZZLE_ZERO, DTEXL_SWIZZLE_ZERO,
                                     DTEXL_SWIZZLE_ONE};

  std::array<PerLevel, 3> size{};  ///< Width, height, and slices or layers.
  Ordering of_texels, of_blocks;

  bool in_blocks = false;  ///< The lines that a read touches are those of `of_blocks`.
  /// Along x and y, texels become compressed blocks when multiplied by this and shifted.
  std::array<std::int32_t, 2> blocks_per_texel{};
  static constexpr int blocks_per_texel_bits = 18;  ///< Exact for every size of image and of block.
};

}  // namespace dtexl
