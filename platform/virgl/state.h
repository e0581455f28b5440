#pragma once

#include <vector>

#include "platform/virgl/words.h"

// Gallium's state objects, decoded to the job format. Each function reads the words that follow the handle,
// and changes only the fields that its object owns.

namespace dtexl::virgl {

void decode_blend(Words& words, dtexl_blend_state& blend);
void decode_rasterizer(Words& words, dtexl_raster_state& raster);
void decode_tests(Words& words, dtexl_test_state& tests);

dtexl_sampler decode_sampler(Words& words);

/// Reads the layers, levels and swizzle.
dtexl_view decode_view(Words& words);

struct VertexElement {
  std::uint32_t slot = 0, offset = 0;
  dtexl_attribute_format format{};  ///< Its stride comes from the buffer in the slot.
};

std::vector<VertexElement> decode_vertex_elements(Words& words);

dtexl_topology decode_topology(std::uint32_t mode);

}  // namespace dtexl::virgl
