#include "platform/virgl/layers.h"

#include <algorithm>

namespace dtexl::virgl {

void for_each_layer(Pass pass, const Framebuffer& framebuffer, const std::function<void(Pass)>& run) {
  std::uint32_t layers = framebuffer.depth.layers;
  for (const Surface& surface : framebuffer.color) layers = std::max(layers, surface.layers);
  if (layers == 1) return run(std::move(pass));

  for (Draw& draw : pass.draws) draw.layered = true;
  Pass first_layer = pass;

  // Without a geometry program, only a clear reaches the other layers. Primitives count and stream once.
  std::erase_if(pass.draws, [](const Draw& draw) {
    if (draw.state.raster.flags & DTEXL_RASTER_DISCARD) return true;
    return draw.geometry.program == 0 && !(draw.assembly.flags & DTEXL_DRAW_UTILITY);
  });
  for (Draw& draw : pass.draws) {
    draw.generated_query = draw.streamed_query = {};
    draw.stream_buffers.clear();
    draw.stream_outputs.clear();
  }
  for (std::uint32_t layer = 1; layer < layers; ++layer) {
    const auto advance = [&](Attachment& attachment, const Surface& surface) {
      ++attachment.use.layer;
      if (layer >= surface.layers) attachment = {};
    };
    for (std::size_t i = 0; i < pass.color.size(); ++i) advance(pass.color[i], framebuffer.color[i]);
    advance(pass.depth, framebuffer.depth);
    for (Draw& draw : pass.draws) draw.layer = layer;
    run(pass);
  }
  run(std::move(first_layer));  // Last, so that no layer reads what it streams.
}

}  // namespace dtexl::virgl
