#include "platform/virgl/open_pass.h"

#include <algorithm>

#include "models/texture/format.h"
#include "platform/virgl/protocol.h"

namespace dtexl::virgl {
namespace {

constexpr std::uint32_t depth_and_stencil = clear_depth | clear_stencil;
constexpr std::size_t max_draws = 65536;
constexpr std::uint64_t max_vertices =
    1 << 23;  ///< Half of what a pass may have, to leave room for the next draw.
constexpr std::uint64_t max_retained_bytes = 256 << 20;

/// A level that was never written holds zeros, just as a discarded tile does.
Attachment attach(const Surface& surface) {
  if (!surface.image) return {};
  const bool written = surface.image->written_levels >> surface.level & 1;
  const std::uint8_t load = written ? DTEXL_LOAD_KEEP : DTEXL_LOAD_DISCARD;
  return {*surface.image->id, surface.format, {surface.level, surface.layer, load, load, 1}};
}

bool writes_stencil(const dtexl_stencil_state& face) {
  return face.enable && face.write_mask &&
         (face.on_fail != DTEXL_STENCIL_KEEP || face.on_depth_fail != DTEXL_STENCIL_KEEP ||
          face.on_pass != DTEXL_STENCIL_KEEP);
}

}  // namespace

OpenPass::OpenPass(Framebuffer framebuffer)
    : framebuffer_(std::move(framebuffer)),
      pass_{.width = framebuffer_.width, .height = framebuffer_.height, .depth = attach(framebuffer_.depth)} {
  for (const Surface& surface : framebuffer_.color) {
    if (surface.image) present_ |= clear_color0 << pass_.color.size();
    pass_.color.push_back(attach(surface));
  }
  if (framebuffer_.depth.image)
    present_ |= format_of(framebuffer_.depth.format).stencil.bits ? depth_and_stencil : clear_depth;
}

std::uint32_t OpenPass::clear_on_load(const Clear& clear) {
  const std::uint32_t on_load = clear.buffers & present_ & ~touched_;
  cleared_ |= on_load;
  for (std::size_t i = 0; i < pass_.color.size(); ++i) {
    if (!(on_load & clear_color0 << i)) continue;
    pass_.color[i].use.load = DTEXL_LOAD_CLEAR;
    std::ranges::copy(clear.color, pass_.color[i].use.clear);
  }
  dtexl_attachment_use& depth = pass_.depth.use;
  if (on_load & clear_depth) {
    depth.load = DTEXL_LOAD_CLEAR;
    depth.clear[0] = clear.depth;
  }
  if (on_load & clear_stencil) {
    depth.stencil_load = DTEXL_LOAD_CLEAR;
    depth.clear_stencil = clear.stencil;
  }
  return clear.buffers & touched_;
}

void OpenPass::discard_color() {
  for (Attachment& color : pass_.color) color.use.load = DTEXL_LOAD_DISCARD;
}

void OpenPass::add(Draw draw) {
  vertices_ += std::uint64_t{draw.assembly.count} * draw.assembly.instances;
  if (draw.state.raster.flags & DTEXL_RASTER_DISCARD) return pass_.draws.push_back(std::move(draw));
  const dtexl_test_state& tests = draw.state.tests;
  std::uint32_t touched = ~depth_and_stencil, written = touched;
  if (tests.depth_enable) touched |= clear_depth;
  if (tests.depth_enable && tests.depth_write) written |= clear_depth;
  if (tests.stencil[0].enable || tests.stencil[1].enable) touched |= clear_stencil;
  if (std::ranges::any_of(tests.stencil, writes_stencil)) written |= clear_stencil;
  touched_ |= touched & present_;
  written_ |= written & present_;
  pass_.draws.push_back(std::move(draw));
}

ResourceId OpenPass::hold(const Held& resource) {
  return held_.try_emplace(*resource, resource).first->first;
}

bool OpenPass::attaches(ResourceId image) const {
  return pass_.depth.image == image ||
         std::ranges::any_of(pass_.color, [&](const Attachment& color) { return color.image == image; });
}

bool OpenPass::changes(ResourceId image, unsigned first_level, unsigned last_level) const {
  const auto changed = [&](const Attachment& attachment, std::uint32_t buffers) {
    return (cleared_ | written_) & buffers && attachment.image == image &&
           first_level <= attachment.use.level && attachment.use.level <= last_level;
  };
  for (std::size_t i = 0; i < pass_.color.size(); ++i)
    if (changed(pass_.color[i], clear_color0 << i)) return true;
  return changed(pass_.depth, depth_and_stencil);
}

bool OpenPass::full() const {
  return pass_.draws.size() >= max_draws || vertices_ >= max_vertices ||
         retained_bytes_ >= max_retained_bytes;
}

Pass OpenPass::finish() {
  for (std::size_t i = 0; i < pass_.color.size(); ++i) {
    if ((cleared_ | touched_) & clear_color0 << i)
      framebuffer_.color[i].image->mark_written(framebuffer_.color[i].level);
    else
      pass_.color[i] = {};
  }
  if ((cleared_ | touched_) & depth_and_stencil)
    finish_depth();
  else
    pass_.depth = {};
  return std::move(pass_);
}

void OpenPass::finish_depth() {
  Image& image = *framebuffer_.depth.image;
  dtexl_attachment_use& use = pass_.depth.use;
  // Without this, a program that clears only depth would load its unused stencil in every frame.
  if (!(present_ & clear_stencil)) {
    use.stencil_load = DTEXL_LOAD_DISCARD;
  } else if (!(cleared_ & clear_stencil) && image.uniform_stencil) {
    use.stencil_load = DTEXL_LOAD_CLEAR;
    use.clear_stencil = *image.uniform_stencil;
  }
  use.store = ((cleared_ | written_) & depth_and_stencil) != 0;
  if (!use.store) return;

  const CreateImage& shape = image.shape;
  const bool whole =
      shape.levels == 1 && shape.layers == 1 && shape.width == pass_.width && shape.height == pass_.height;
  const bool uniform = use.stencil_load == DTEXL_LOAD_CLEAR && !(written_ & clear_stencil) &&
                       (whole || image.uniform_stencil == use.clear_stencil);
  image.mark_written(use.level);
  if (uniform) image.uniform_stencil = use.clear_stencil;
}

}  // namespace dtexl::virgl
