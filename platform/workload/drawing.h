#pragma once

#include "platform/workload/step.h"

// Pieces of state that generated workloads share.

namespace dtexl {

inline void test_depth(dtexl_state& state, dtexl_compare compare, bool write) {
  state.tests.depth_enable = 1;
  state.tests.depth_compare = compare;
  state.tests.depth_write = write;
}

/// Lays the fragment over the target. `source` is ONE if its colour is already multiplied by its alpha.
inline void blend_over(dtexl_state& state, dtexl_blend_factor source) {
  dtexl_target_blend& target = state.blend.targets[0];
  target.enable = 1;
  target.color_src = source;
  target.alpha_src = DTEXL_FACTOR_ONE;
  target.color_dst = target.alpha_dst = DTEXL_FACTOR_INV_SRC_ALPHA;
}

/// Bilinear within a level.
inline TextureBinding filtered(ResourceId image, dtexl_wrap wrap, dtexl_mip_filter mip_filter) {
  TextureBinding binding{.image = image};
  for (std::uint8_t& axis : binding.sampler.wrap) axis = wrap;
  binding.sampler.min_filter = binding.sampler.mag_filter = DTEXL_FILTER_LINEAR;
  binding.sampler.mip_filter = mip_filter;
  return binding;
}

/// Integer components are normalised.
inline Attribute vertex_attribute(BufferSlice data, std::uint32_t stride, std::uint8_t components,
                                  dtexl_component_type type = DTEXL_COMPONENT_F32) {
  const dtexl_conversion conversion =
      type == DTEXL_COMPONENT_F32 ? DTEXL_CONVERT_SCALED : DTEXL_CONVERT_NORMALIZED;
  return {data,
          {.type = static_cast<std::uint8_t>(type),
           .components = components,
           .conversion = static_cast<std::uint8_t>(conversion),
           .stride = stride}};
}

}  // namespace dtexl
