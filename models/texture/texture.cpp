#include "models/texture/texture.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "models/texture/check.h"
#include "models/texture/compression.h"
#include "models/texture/decode_cache.h"
#include "models/texture/decoded_image.h"

namespace dtexl {
namespace {

bool is_array(const dtexl_image& image) {
  return image.kind == DTEXL_IMAGE_1D_ARRAY || image.kind == DTEXL_IMAGE_2D_ARRAY;
}

unsigned axes_of(const dtexl_image& image) {
  if (image.kind == DTEXL_IMAGE_1D || image.kind == DTEXL_IMAGE_1D_ARRAY || image.kind == DTEXL_IMAGE_BUFFER)
    return 1;
  return image.kind == DTEXL_IMAGE_3D ? 3 : 2;
}

void check_view(const dtexl_view& view, const dtexl_image& image) {
  for (const std::uint8_t swizzle : view.swizzle) check_field("view.swizzle", swizzle, 0, DTEXL_SWIZZLE_ONE);
  check_field("view.first_level", view.first_level, 0, image.levels - 1);
  check_field("view.last_level", view.last_level, view.first_level, image.levels - 1);
  if (is_array(image)) {
    check_field("view.first_layer", view.first_layer, 0, image.layers - 1);
    check_field("view.last_layer", view.last_layer, view.first_layer, image.layers - 1);
  } else if (image.kind == DTEXL_IMAGE_CUBE) {
    check_field("view.first_layer of a cube", view.first_layer, 0, 0);
    check_field("view.last_layer of a cube", view.last_layer, 5, 5);
  }
}

void check_sampler(const dtexl_sampler& sampler) {
  for (const std::uint8_t wrap : sampler.wrap) {
    check_field("sampler.wrap", wrap, 0, DTEXL_WRAP_MIRROR_CLAMP_TO_BORDER);
  }
  check_field("sampler.max_anisotropy", sampler.max_anisotropy, 0, DTEXL_MAX_ANISOTROPY);
  check_field("sampler.fraction_bits", sampler.fraction_bits, 0, DTEXL_MAX_FRACTION_BITS);
  check_field("sampler.min_filter", sampler.min_filter, 0, DTEXL_FILTER_LINEAR);
  check_field("sampler.mag_filter", sampler.mag_filter, 0, DTEXL_FILTER_LINEAR);
  check_field("sampler.mip_filter", sampler.mip_filter, 0, DTEXL_MIP_LINEAR);
  check_field("sampler.compare", sampler.compare, 0, DTEXL_COMPARE_ALWAYS);
  if (std::isnan(sampler.lod_bias) || std::isnan(sampler.min_lod) || std::isnan(sampler.max_lod)) {
    throw JobFault("sampler.lod_bias, min_lod and max_lod are {}, {} and {}; each must be a number",
                   sampler.lod_bias, sampler.min_lod, sampler.max_lod);
  }
}

void set_ordering(Ordering& ordering, unsigned index, const dtexl_image& image, const dtexl_view& view,
                  const dtexl_level& level) {
  const std::uint32_t first_layer = is_array(image) ? view.first_layer : 0;
  ordering.offset[index] = level.address - image.address + first_layer * level.layer_bytes;
  ordering.layer_bytes[index] = level.layer_bytes;
  ordering.element_shift = std::countr_zero(level.texel_bytes);
  ordering.block_mask[index] = (1 << level.block_shift) - 1;
  ordering.stride[0][index] = level.texel_bytes << level.block_shift;
  ordering.stride[1][index] = level.pitch_bytes >> level.block_shift;
}

void set_blocks(TextureState& state, const dtexl_image& image, const dtexl_view& view) {
  state.in_blocks = true;
  for (unsigned axis = 0; axis < 2; ++axis) {
    state.blocks_per_texel[axis] =
        divide_up(1U << TextureState::blocks_per_texel_bits, dtexl_block_texels(block_format(image), axis));
  }
  for (unsigned i = 0; i < state.levels; ++i) {
    set_ordering(state.of_blocks, i, image, view, block_level(image, view.first_level + i));
  }
}

void set_levels(TextureState& state, const dtexl_image& image, const dtexl_view& view) {
  state.levels = view.last_level - view.first_level + 1;
  dtexl_image rest = image;  // The levels still to come, so that each is laid out once.
  dtexl_level level = dtexl_image_level(&image, view.first_level);
  for (unsigned i = 0; i < state.levels; ++i) {
    state.size[0][i] = level.width;
    state.size[1][i] = level.height;
    state.size[2][i] = is_array(image) ? view.last_layer - view.first_layer + 1 : level.layers;
    set_ordering(state.of_texels, i, image, view, level);

    rest.address = level.address;
    rest.width = level.width;
    rest.height = level.height;
    rest.layers = level.layers;
    level = dtexl_image_level(&rest, 1);
  }
}

void set_sampler(TextureState& state, dtexl_sampler sampler) {
  const bool cube = state.kind == DTEXL_IMAGE_CUBE;
  if (state.format->is_integer()) {
    sampler.min_filter = sampler.mag_filter = DTEXL_FILTER_NEAREST;
    if (sampler.mip_filter == DTEXL_MIP_LINEAR) sampler.mip_filter = DTEXL_MIP_NEAREST;
  }
  if (!cube) sampler.seamless_cube = 0;
  // Like GL_CLAMP, a seamless cube reaches half a texel past the edge, but only when it filters.
  if (sampler.seamless_cube != 0) std::ranges::fill(sampler.wrap, DTEXL_WRAP_CLAMP);
  if (cube || state.axes != 2 || sampler.min_filter != DTEXL_FILTER_LINEAR) sampler.max_anisotropy = 1;
  if (state.levels == 1) sampler.mip_filter = DTEXL_MIP_NONE;
  if (state.format->depth.bits == 0) sampler.compare_enable = 0;
  for (unsigned c = 0; c < 4; ++c) sampler.border[c] = state.format->in_range(c, sampler.border[c]);
  if (!state.format->has_linear_bytes()) sampler.fraction_bits = 0;
  if (sampler.fraction_bits != 0) state.weights = WeightGrid(sampler.fraction_bits);
  state.sampler = sampler;
  state.needs_lod = sampler.mip_filter != DTEXL_MIP_NONE || sampler.min_filter != sampler.mag_filter ||
                    sampler.max_anisotropy > 1;
  state.leaves_image = std::any_of(sampler.wrap, sampler.wrap + state.axes, [](std::uint8_t wrap) {
    return wrap == DTEXL_WRAP_CLAMP || wrap == DTEXL_WRAP_CLAMP_TO_BORDER ||
           wrap == DTEXL_WRAP_MIRROR_CLAMP || wrap == DTEXL_WRAP_MIRROR_CLAMP_TO_BORDER;
  });
}

std::uint8_t source_of(const Format& format, std::uint8_t swizzle) {
  if (swizzle > DTEXL_SWIZZLE_A) return swizzle;
  const Channel channel = format.read_as(swizzle);
  if (channel.bits == 0) return swizzle == DTEXL_SWIZZLE_A ? DTEXL_SWIZZLE_ONE : DTEXL_SWIZZLE_ZERO;
  return channel == format.read_as(0) ? std::uint8_t{DTEXL_SWIZZLE_R} : swizzle;
}

}  // namespace

Texture::Texture(const dtexl_texture& description, const MemoryView& memory, DecodeCache* cache) {
  const auto& [image, view, sampler] = description;
  if (image.format == DTEXL_FORMAT_NONE) return;
  check_image(image);
  check_view(view, image);
  check_sampler(sampler);

  state_.texels = memory.bytes({image.address, dtexl_image_bytes(&image)}, "a texture").data();
  if (dtexl_is_compressed(image.format)) {
    decoded_ = cache != nullptr ? cache->find(image) : DecodeCache().find(image);
    state_.decoded = decoded_.get();
    state_.blocks = std::exchange(state_.texels, decoded_->texels());
  }
  const dtexl_image filtered = decoded_layout(image);
  state_.first_line = line_of(image.address);
  state_.format = &format_of(filtered.format);
  const bool buffer = image.kind == DTEXL_IMAGE_BUFFER;
  state_.kind = buffer ? DTEXL_IMAGE_1D : static_cast<dtexl_image_kind>(image.kind);
  state_.axes = axes_of(image);
  for (unsigned c = 0; c < 4; ++c) state_.source[c] = source_of(*state_.format, view.swizzle[c]);
  set_levels(state_, filtered, view);
  if (is_compressed(image)) set_blocks(state_, image, view);
  set_sampler(state_, buffer ? dtexl_sampler{} : sampler);
}

std::array<std::int32_t, 4> Texture::size(std::int32_t level) const {
  const auto levels = static_cast<std::int32_t>(state_.levels);
  if (level < 0 || level >= levels) return {0, 0, 0, levels};
  return {state_.size[0][level], state_.size[1][level], state_.size[2][level], levels};
}

}  // namespace dtexl
