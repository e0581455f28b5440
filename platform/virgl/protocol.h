#pragma once

#include <cstdint>

// The numbers of the virgl protocol and of its socket transport, vtest, and the limits that we set on them.

namespace dtexl::virgl {

enum class Request : std::uint32_t {
  caps = 1,
  create_resource = 2,
  release_resource = 3,
  get = 4,
  put = 5,
  submit = 6,
  wait = 7,
  hello = 8,
  caps2 = 9,
  ping = 10,
  version = 11
};

enum class Command : std::uint8_t {
  nop,
  create_object,
  bind_object,
  destroy_object,
  set_viewport,
  set_framebuffer,
  set_vertex_buffers,
  clear,
  draw,
  inline_write,
  set_sampler_views,
  set_index_buffer,
  set_constants,
  set_stencil_reference,
  set_blend_color,
  set_scissor,
  blit,
  copy_region,
  bind_samplers,
  begin_query,
  end_query,
  get_query_result,
  set_polygon_stipple,
  set_clip_planes,
  set_sample_mask,
  set_stream_output,
  set_render_condition,
  set_uniform_buffer,
  set_context,
  create_context,
  destroy_context,
  bind_shader
};

enum class ObjectType : std::uint8_t {
  blend = 1,
  rasterizer,
  tests,
  shader,
  vertex_elements,
  sampler_view,
  sampler,
  surface,
  query,
  stream_target
};

enum class Target : std::uint32_t {
  buffer,
  image_1d,
  image_2d,
  image_3d,
  cube,
  rectangle,
  array_1d,
  array_2d
};

inline constexpr std::uint32_t bind_display = 1U << 7;
inline constexpr std::uint32_t bind_custom = 1U << 17;  ///< A fence, or the answer to a query.

inline constexpr std::uint32_t clear_depth = 1, clear_stencil = 2, clear_color0 = 4;
inline constexpr std::uint32_t blit_color = 0xf, blit_depth = 0x10, blit_stencil = 0x20;

inline constexpr std::uint32_t max_texture_size = 8192;
/// Mesa refuses a texture of more than 1 GiB, which six larger faces of RGBA8 would be.
inline constexpr std::uint32_t offered_cube_size = 4096;
inline constexpr std::uint32_t max_3d_texture_size = 512;
inline constexpr std::uint32_t max_array_layers = 256;
inline constexpr std::uint64_t max_transfer_bytes = std::uint64_t{1} << 30;  ///< Also the largest buffer.
inline constexpr std::uint64_t max_total_buffer_bytes = std::uint64_t{4} << 30;
inline constexpr std::uint64_t max_request_bytes = 4 << 20;  ///< Without the data of a transfer.
inline constexpr std::uint64_t max_shader_bytes = 16 << 20;
inline constexpr std::uint64_t max_handles = 1 << 20;  ///< Resources, and objects, of one connection.
inline constexpr std::uint64_t max_contexts = 4096;
inline constexpr std::uint64_t max_connections = 256;

}  // namespace dtexl::virgl
