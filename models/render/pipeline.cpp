#include "models/render/pipeline.h"

#include <cmath>

#include "models/render/depth_buffer.h"

namespace dtexl::render {
namespace {

Rect viewport_pixels(const dtexl_raster_state& raster) {
  const double center = raster.flags & DTEXL_RASTER_INTEGER_CENTERS ? 0 : 0.5;
  const auto bound = [&](unsigned axis, double side) {
    const double edge = raster.viewport_offset[axis] + side * std::abs(raster.viewport_scale[axis]) - center;
    const bool far_side_owns = axis == 1 && (raster.flags & DTEXL_RASTER_BOTTOM_EDGE_RULE);
    const double pixel = far_side_owns ? std::floor(edge) + 1 : std::ceil(edge);
    return static_cast<int>(std::clamp<double>(pixel, 0, DTEXL_MAX_IMAGE_SIZE));
  };
  return {bound(0, -1), bound(1, -1), bound(0, 1), bound(1, 1)};
}

DepthStencil decode_tests(const dtexl_state& state, const std::optional<Surface>& surface) {
  DepthStencil tests;
  if (state.raster.flags & DTEXL_RASTER_DEPTH_CLAMP) {
    const float half_range = std::abs(state.raster.viewport_scale[2]);
    const bool from_offset = (state.raster.flags & DTEXL_RASTER_HALF_Z) != 0;
    const float middle =
        state.raster.viewport_offset[2] + (from_offset ? state.raster.viewport_scale[2] / 2 : 0);
    const float reach = from_offset ? half_range / 2 : half_range;
    tests.min = saturate(middle - reach);
    tests.max = saturate(middle + reach);
  }
  if (!surface) return tests;
  const Format& format = surface->format();
  tests.depth_test = state.tests.depth_enable != 0;
  tests.depth_write = tests.depth_test && state.tests.depth_write;
  tests.compare = state.tests.depth_compare;
  tests.depth_shift = format.depth.shift;
  tests.depth_mask = ~0U >> (32 - format.depth.bits);
  tests.scale = depth_scale(format);
  tests.stencil_test = format.stencil.bits != 0 && state.tests.stencil[0].enable;
  tests.stencil_shift = format.stencil.shift % 32;
  tests.stencil_word = format.stencil.shift / 32 * DepthBuffer::second_word;
  tests.stencil = {state.tests.stencil[0], state.tests.stencil[state.tests.stencil[1].enable ? 1 : 0]};
  return tests;
}

bool writes_stencil(const DepthStencil& tests, std::uint8_t dtexl_stencil_state::* outcome) {
  return tests.stencil_test && std::ranges::any_of(tests.stencil, [&](const dtexl_stencil_state& face) {
           return face.write_mask != 0 && face.*outcome != DTEXL_STENCIL_KEEP;
         });
}

SurfaceUse depth_use(const DepthStencil& tests, const std::optional<Surface>& surface) {
  const bool compares = tests.stencil_test || (tests.depth_test && tests.compare != DTEXL_COMPARE_ALWAYS);
  const bool keeps_stencil = tests.depth_write && surface && surface->format().stencil.bits != 0;
  return {.reads_depth = compares || keeps_stencil,
          .writes_if_passed = tests.depth_write || writes_stencil(tests, &dtexl_stencil_state::on_pass),
          .writes_if_failed = writes_stencil(tests, &dtexl_stencil_state::on_fail) ||
                              writes_stencil(tests, &dtexl_stencil_state::on_depth_fail)};
}

bool has_unsigned_bytes(const Format& format) {
  return dtexl_texel_bytes(format.id) == 4 && format.rgba[0].bits == 8 &&
         (format.encoding == Encoding::unorm || format.encoding == Encoding::srgb);
}

bool has_two_sources(const dtexl_target_blend& blend) {
  return blend.enable && std::max({blend.color_src, blend.color_dst, blend.alpha_src, blend.alpha_dst}) >=
                             DTEXL_FACTOR_SRC1_COLOR;
}

std::optional<float> lowest_source(const dtexl_state& state, const Format& format) {
  if (format.is_integer()) return std::nullopt;
  if (state.raster.flags & DTEXL_RASTER_CLAMP_FRAGMENT_COLORS) return 0;
  if (format.encoding == Encoding::floating) return std::nullopt;
  return format.encoding == Encoding::snorm ? -1 : 0;
}

ColorWrite decode_write(const dtexl_state& state, unsigned target, unsigned port, const Program& fragment,
                        const Format& format) {
  const bool floating = format.encoding == Encoding::floating;
  ColorWrite write{.target = target,
                   .port = port,
                   .format = &format,
                   .blend = state.blend.targets[target],
                   .low = lowest_source(state, format)};
  if (state.blend.logic_enable || format.is_integer()) write.blend.enable = 0;
  if (state.blend.logic_enable && !floating) write.logic_op = state.blend.logic_op;
  if (has_two_sources(write.blend)) write.second_port = find_output(fragment, Semantic::color, 1);
  write.bytes = has_unsigned_bytes(format) && format.encoding == Encoding::unorm && !write.second_port;
  // The constant has an alpha even if the target has none, so any stored channel gives its range.
  const unsigned stored = format.rgba[0].bits != 0 ? 0 : 3;
  for (unsigned c = 0; c < 4; ++c) {
    write.constant[c] = floating ? state.blend.constant[c] : format.in_range(stored, state.blend.constant[c]);
    const bool repeats_red = (c == 1 || c == 2) && format.rgba[c] == format.rgba[0];
    if (!repeats_red && !(write.blend.write_mask >> c & 1)) set_channel(write.masked, format.rgba[c]);
  }
  return write;
}

}  // namespace

Pipeline::Pipeline(const dtexl_state& checked_state, const Program& vertex_program,
                   const Program* geometry_program, const Program& fragment_program,
                   const Framebuffer& framebuffer)
    : state(checked_state),
      vertex(vertex_program),
      geometry(geometry_program),
      producer(geometry != nullptr ? *geometry : vertex),
      fragment(fragment_program),
      linkage(link(producer, fragment, state.raster)),
      area(framebuffer.area),
      scissor(area),
      viewport(viewport_pixels(state.raster)),
      color_port(find_output(fragment, Semantic::color)),
      depth_port(find_output(fragment, Semantic::position)),
      stencil_port(find_output(fragment, Semantic::stencil)),
      tests(decode_tests(state, framebuffer.depth)),
      surfaces(depth_use(tests, framebuffer.depth)) {
  if (has(DTEXL_RASTER_SCISSOR)) {
    const dtexl_raster_state& raster = state.raster;
    scissor = area & Rect{raster.scissor_min[0], raster.scissor_min[1], raster.scissor_max[0],
                          raster.scissor_max[1]};
  }
  const std::optional<Surface>& first = framebuffer.color[0];
  alpha_test = color_port && state.tests.alpha_enable && state.tests.alpha_compare != DTEXL_COMPARE_ALWAYS &&
               !(first && first->format().is_integer());
  alpha_in_bytes = first && has_unsigned_bytes(first->format());
  late_z = depth_port || stencil_port ||
           ((fragment.may_discard || alpha_test) && (surfaces.writes_if_passed || surfaces.writes_if_failed));

  const unsigned targets = has_two_sources(state.blend.targets[0]) ? 1 : DTEXL_MAX_COLOR_TARGETS;
  for (unsigned target = 0; target < targets; ++target) {
    if (!framebuffer.color[target] || state.blend.targets[target].write_mask == 0) continue;
    const auto port = find_output(fragment, Semantic::color, fragment.color_writes_all_targets ? 0 : target);
    if (port)
      writes.push_back(decode_write(state, target, *port, fragment, framebuffer.color[target]->format()));
  }
  for (const ColorWrite& write : writes) {
    surfaces.written_colors |= 1U << write.target;
    if (write.reads_target() || write.masked != TexelBits{}) surfaces.read_colors |= 1U << write.target;
  }
}

}  // namespace dtexl::render
