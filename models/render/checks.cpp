#include "models/render/checks.h"

#include <cmath>

#include "models/base/error.h"
#include "models/texture/check.h"
#include "models/texture/format.h"

namespace dtexl::render {
namespace {

void check_raster(const dtexl_raster_state& raster) {
  check_field("raster.flags", raster.flags, 0, 2 * DTEXL_RASTER_SPRITE_ORIGIN_BOTTOM - 1);
  check_field("raster.cull", raster.cull, 0, DTEXL_CULL_BOTH);
  check_field("raster.fill_front", raster.fill_front, 0, DTEXL_FILL_POINTS);
  check_field("raster.fill_back", raster.fill_back, 0, DTEXL_FILL_POINTS);
  if (raster.flags & DTEXL_RASTER_LINE_STIPPLE) {
    check_field("raster.line_stipple_repeat", raster.line_stipple_repeat, 1, 256);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    const float scale = raster.viewport_scale[axis];
    const float offset = raster.viewport_offset[axis];
    if (!std::isfinite(scale) || !std::isfinite(offset)) {
      throw JobFault("the viewport has scale {} and offset {} on axis {}; both must be finite", scale, offset,
                     axis);
    }
  }
}

void check_tests(const dtexl_test_state& tests) {
  check_field("tests.depth_compare", tests.depth_compare, 0, DTEXL_COMPARE_ALWAYS);
  check_field("tests.alpha_compare", tests.alpha_compare, 0, DTEXL_COMPARE_ALWAYS);
  for (const dtexl_stencil_state& stencil : tests.stencil) {
    check_field("stencil.compare", stencil.compare, 0, DTEXL_COMPARE_ALWAYS);
    for (const unsigned op : {stencil.on_fail, stencil.on_depth_fail, stencil.on_pass}) {
      check_field("a stencil operation", op, 0, DTEXL_STENCIL_INVERT);
    }
  }
}

void check_blend(const dtexl_blend_state& blend) {
  check_field("blend.logic_op", blend.logic_op, 0, 15);
  for (const dtexl_target_blend& target : blend.targets) {
    check_field("blend.write_mask", target.write_mask, 0, 15);
    for (const unsigned op : {target.color_op, target.alpha_op}) {
      check_field("a blend operation", op, 0, DTEXL_BLEND_MAX);
    }
    for (const unsigned factor : {target.color_src, target.color_dst, target.alpha_src, target.alpha_dst}) {
      check_field("a blend factor", factor, 0, DTEXL_FACTOR_INV_SRC1_ALPHA);
      if (factor == DTEXL_FACTOR_SRC_ALPHA_SATURATE + 1) {
        throw JobFault("a blend factor is {}; it must be a dtexl_blend_factor", factor);
      }
    }
  }
}

void check_stage(const dtexl_stage& stage) {
  check_field("constant_buffer_count", stage.constant_buffer_count, 0, DTEXL_MAX_CONSTANT_BUFFERS);
  check_field("texture_count", stage.texture_count, 0, DTEXL_MAX_TEXTURES);
}

void check_indices(const dtexl_assembly& assembly, const dtexl_range& indices) {
  if (assembly.index_bytes == 3 || assembly.index_bytes > 4) {
    throw JobFault("assembly.index_bytes is {}; it must be 0, 1, 2 or 4", assembly.index_bytes);
  }
  const std::uint64_t needed = (std::uint64_t{assembly.first} + assembly.count) * assembly.index_bytes;
  if (assembly.count != 0 && needed > indices.bytes) {
    throw JobFault("{} indices from index {} need {} bytes, but their buffer has {}", assembly.count,
                   assembly.first, needed, indices.bytes);
  }
}

}  // namespace

void refuse_large_pass(std::uint64_t limit, std::string_view things) {
  throw JobFault("the pass has more than {} {}; split it into several passes", limit, things);
}

void check_state(const dtexl_state& state) {
  check_raster(state.raster);
  check_tests(state.tests);
  check_blend(state.blend);
}

void check_attribute(const dtexl_attribute_format& format) {
  check_field("attribute.type", format.type, 0, DTEXL_COMPONENT_S10_10_10_2);
  check_field("attribute.components", format.components, format.swap_red_blue ? 3 : 1, 4);
  check_field("attribute.conversion", format.conversion, 0, DTEXL_CONVERT_INTEGER);
}

void check_draw(const dtexl_draw& draw) {
  check_field("assembly.topology", draw.assembly.topology, 0, DTEXL_TRIANGLE_STRIP_ADJACENCY);
  check_field("assembly.flags", draw.assembly.flags, 0, DTEXL_DRAW_RESTART | DTEXL_DRAW_UTILITY);
  check_indices(draw.assembly, draw.indices);
  check_field("attribute_count", draw.attribute_count, 0, DTEXL_MAX_ATTRIBUTES);
  check_stage(draw.vertex);
  check_stage(draw.fragment);
}

void check_extras(const dtexl_extras& extras) {
  check_stage(extras.geometry);
  check_field("stream_output_count", extras.stream_output_count, 0, DTEXL_MAX_STREAM_OUTPUTS);
}

void check_stream_output(const dtexl_stream_output& output, const dtexl_extras& extras) {
  check_field("a stream output's buffer", output.buffer, 0, DTEXL_MAX_STREAM_BUFFERS - 1);
  check_field("a stream output's first_component", output.first_component, 0, 3);
  check_field("a stream output's components", output.components, 1, 4 - output.first_component);
  const dtexl_stream_buffer& buffer = extras.stream_buffers[output.buffer];
  if (buffer.position == 0) throw JobFault("a stream output names buffer {}, which is absent", output.buffer);
  if (output.offset + output.components * sizeof(float) > buffer.stride) {
    throw JobFault("a stream output of {} components at offset {} ends past its buffer's stride of {}",
                   output.components, output.offset, buffer.stride);
  }
}

void check_attachment(const dtexl_attachment& attachment, const dtexl_pass& pass) {
  check_image(attachment.image);
  check_field("an attachment's kind", attachment.image.kind, 0, DTEXL_IMAGE_2D_ARRAY);
  if (const Format& format = format_of(attachment.image.format); !format.is_drawable()) {
    throw JobFault("an attachment has the format {}, which can only be sampled; give it another",
                   format.name);
  }
  const dtexl_attachment_use& use = attachment.use;
  check_field("an attachment's level", use.level, 0, attachment.image.levels - 1);
  const dtexl_level level = dtexl_image_level(&attachment.image, use.level);
  check_field("an attachment's layer", use.layer, 0, level.layers - 1);
  check_field("an attachment's load", use.load, 0, DTEXL_LOAD_DISCARD);
  check_field("an attachment's stencil_load", use.stencil_load, 0, DTEXL_LOAD_DISCARD);
  if (pass.width > level.width || pass.height > level.height) {
    throw JobFault("the pass is {}x{}; it must be no larger than its {}x{} attachment", pass.width,
                   pass.height, level.width, level.height);
  }
}

}  // namespace dtexl::render
