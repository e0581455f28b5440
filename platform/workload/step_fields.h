#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "models/base/error.h"
#include "platform/workload/step.h"

// The fields of each step, in the order of a capture file. Its writer, its reader and StepHash all walk these
// lists, as `io`. To add a field, raise capture_version and end its list with
//   if (io.version() >= 2) io(s.field);
// so that older files leave it at its default.

namespace dtexl {

/// Leads each record. Step number i of the variant has the tag `first_step + i`, so new steps go at its end.
struct RecordTag {
  static constexpr std::uint64_t end_of_setup = 0, end_of_frame = 1, first_step = 2;
};

inline constexpr std::uint64_t max_record_bytes = std::uint64_t{512} << 20;
inline constexpr std::size_t max_record_draws = 1 << 20;

/// Matches T and const T.
template <class Given, class T>
concept Is = std::same_as<std::remove_const_t<Given>, T>;

void fields(auto& io, Is<dtexl_raster_state> auto& s) {
  io(s.flags, s.cull, s.fill_front, s.fill_back, s.clip_planes, s.sprite_coords, s.line_stipple_pattern,
     s.line_stipple_repeat, s.point_size, s.line_width, s.offset_units, s.offset_scale, s.offset_clamp,
     s.viewport_scale, s.viewport_offset, s.scissor_min, s.scissor_max, s.user_planes, s.polygon_stipple);
}

void fields(auto& io, Is<dtexl_stencil_state> auto& s) {
  io(s.enable, s.compare, s.on_fail, s.on_depth_fail, s.on_pass, s.reference, s.read_mask, s.write_mask);
}

void fields(auto& io, Is<dtexl_test_state> auto& s) {
  io(s.depth_enable, s.depth_write, s.depth_compare, s.alpha_enable, s.alpha_compare, s.alpha_reference,
     s.stencil);
}

void fields(auto& io, Is<dtexl_target_blend> auto& s) {
  io(s.enable, s.color_op, s.color_src, s.color_dst, s.alpha_op, s.alpha_src, s.alpha_dst, s.write_mask);
}

void fields(auto& io, Is<dtexl_blend_state> auto& s) {
  io(s.targets, s.constant, s.logic_enable, s.logic_op);
}

void fields(auto& io, Is<dtexl_state> auto& s) { io(s.raster, s.tests, s.blend); }

void fields(auto& io, Is<dtexl_assembly> auto& s) {
  io(s.topology, s.index_bytes, s.flags, s.first, s.count, s.index_bias, s.restart_index, s.first_instance,
     s.instances);
}

void fields(auto& io, Is<dtexl_attribute_format> auto& s) {
  io(s.type, s.components, s.conversion, s.swap_red_blue, s.stride, s.instance_divisor);
}

void fields(auto& io, Is<dtexl_view> auto& s) {
  io(s.swizzle, s.first_level, s.last_level, s.first_layer, s.last_layer);
}

void fields(auto& io, Is<dtexl_sampler> auto& s) {
  io(s.wrap, s.max_anisotropy, s.min_filter, s.mag_filter, s.mip_filter, s.seamless_cube, s.compare_enable,
     s.compare, s.lod_bias, s.min_lod, s.max_lod, s.border);
}

void fields(auto& io, Is<dtexl_attachment_use> auto& s) {
  io(s.level, s.layer, s.load, s.stencil_load, s.store, s.clear_stencil, s.clear);
}

void fields(auto& io, Is<dtexl_stream_output> auto& s) {
  io(s.output, s.first_component, s.components, s.buffer, s.offset);
}

void fields(auto& io, Is<ImageRegion> auto& s) {
  io(s.level, s.x, s.y, s.layer, s.width, s.height, s.layers);
}
void fields(auto& io, Is<BufferSlice> auto& s) { io(s.buffer, s.offset); }
void fields(auto& io, Is<BufferRange> auto& s) { io(s.buffer, s.offset, s.bytes); }
void fields(auto& io, Is<StreamBuffer> auto& s) { io(s.data, s.position, s.stride); }
void fields(auto& io, Is<Attribute> auto& s) { io(s.data, s.format); }
void fields(auto& io, Is<TextureBinding> auto& s) { io(s.image, s.format, s.view, s.sampler); }
void fields(auto& io, Is<Attachment> auto& s) { io(s.image, s.format, s.use); }

void fields(auto& io, Is<StageBinding> auto& s) {
  io(s.program, s.constants);
  io.list(s.textures, DTEXL_MAX_TEXTURES, "textures");
  io.list(s.uniform_buffers, DTEXL_MAX_CONSTANT_BUFFERS - 1, "uniform buffers");
}

void fields(auto& io, Is<Draw> auto& s) {
  io(s.assembly, s.indices);
  io.list(s.attributes, DTEXL_MAX_ATTRIBUTES, "attributes");
  io(s.vertex, s.fragment, s.state, s.query, s.generated_query, s.streamed_query, s.geometry);
  io.list(s.stream_buffers, DTEXL_MAX_STREAM_BUFFERS, "stream buffers");
  io.list(s.stream_outputs, DTEXL_MAX_STREAM_OUTPUTS, "stream outputs");
  io(s.layered, s.layer);
}

void fields(auto& io, Is<CreateBuffer> auto& s) { io(s.id, s.bytes); }

void fields(auto& io, Is<CreateImage> auto& s) {
  io(s.id, s.kind, s.format, s.width, s.height, s.layers, s.levels, s.display);
}

void fields(auto& io, Is<CreateProgram> auto& s) { io(s.id, s.tgsi); }
void fields(auto& io, Is<Release> auto& s) { io(s.id); }
void fields(auto& io, Is<WriteBuffer> auto& s) { io(s.id, s.offset, s.data); }
void fields(auto& io, Is<WriteImage> auto& s) { io(s.id, s.region, s.data); }

void fields(auto& io, Is<Pass> auto& s) {
  io(s.width, s.height);
  io.list(s.color, DTEXL_MAX_COLOR_TARGETS, "colour targets");
  io(s.depth);
  io.list(s.draws, max_record_draws, "draws");
}

/// What the walkers share: taking structs and arrays apart. `Coder` has a `scalar` for all the rest.
template <class Coder>
class FieldWalker {
public:
  void operator()(auto&... values) { (walk(values), ...); }

protected:
  /// The writer keeps the reader's limits, so that it never makes a file that cannot be read.
  static void check_limit(std::uint64_t count, std::uint64_t limit, std::string_view what) {
    if (count > limit) throw InputError("a step has {} {}, and a capture allows {}", count, what, limit);
  }

private:
  friend Coder;
  FieldWalker() = default;

  template <class T>
  void walk(T& value) {
    auto& coder = static_cast<Coder&>(*this);
    if constexpr (std::is_array_v<T>) {
      for (auto& element : value) walk(element);
    } else if constexpr (std::is_aggregate_v<T>) {
      fields(coder, value);
    } else {
      coder.scalar(value);
    }
  }
};

}  // namespace dtexl
