#include "platform/virgl/caps.h"

#include <array>

#include "models/texture/format.h"
#include "platform/virgl/formats.h"
#include "platform/virgl/protocol.h"
#include "platform/virgl/words.h"

namespace dtexl::virgl {
namespace {

using FormatSet = std::array<std::uint32_t, 16>;

enum Feature : std::uint32_t {
  blend_enable_per_target = 1U << 0,
  blend_function_per_target = 1U << 1,
  conditional_rendering = 1U << 4,
  primitive_restart = 1U << 6,
  seamless_cube_maps = 1U << 10,
  occlusion_queries = 1U << 11,
  /// Without it, Mesa flips gl_FragCoord itself, yet still marks the shader LOWER_LEFT.
  lower_left_origin = 1U << 15,
  depth_clamp = 1U << 16,
  color_clamping = 1U << 19,
  mirror_clamp = 1U << 21,
  polygon_offset_clamp = 1U << 30
};

enum LaterFeature : std::uint32_t {
  srgb_write_control = 1U << 15,
  mixed_target_formats = 1U << 18,
  half_z = 1U << 27
};

struct Caps1 {
  std::uint32_t version = 2;
  FormatSet sampled{}, color_targets{}, depth_targets{}, extra_vertex_formats{};
  std::uint32_t features = blend_enable_per_target | blend_function_per_target | primitive_restart |
                           seamless_cube_maps | occlusion_queries | lower_left_origin | depth_clamp |
                           color_clamping | mirror_clamp | polygon_offset_clamp;
  /// At 120, Mesa puts integer instructions into shaders that have only floats. Programs still see 1.20.
  std::uint32_t glsl_level = 130;
  std::uint32_t array_layers = 0, stream_output_buffers = 0, dual_source_targets = 0;
  std::uint32_t targets = DTEXL_MAX_COLOR_TARGETS;
  std::uint32_t samples = 0;
  std::uint32_t topologies = 0x3ff;  ///< Points to polygons.
  std::uint32_t buffer_texels = 0;
  std::uint32_t constant_buffers = 1, viewports = 1;
  std::uint32_t gather_components = 0;
};
static_assert(sizeof(Caps1) == 308);

/// Mesa keeps its defaults for the fields that would follow these.
struct Caps2 {
  Caps1 first;
  float point_size[2] = {1, 255}, smooth_point_size[2] = {1, 255};
  float line_width[2] = {1, 255}, smooth_line_width[2] = {1, 255};
  float lod_bias = 16;
  std::uint32_t geometry_vertices = 0, geometry_components = 0;
  std::uint32_t vertex_outputs = 32, vertex_attributes = 16;
  std::uint32_t patch_varyings = 0;
  std::int32_t texel_offset[2] = {-8, 7}, gather_offset[2] = {};
  std::uint32_t texel_buffer_alignment = 0, constant_alignment = 16, storage_alignment = 0;
  std::uint32_t features = srgb_write_control | mixed_target_formats | half_z;
  std::uint32_t sample_locations[8] = {};
  std::uint32_t vertex_stride = 0;
  std::uint32_t storage_and_compute_limits[13] = {};
  std::uint32_t size_2d = max_texture_size, size_3d = max_3d_texture_size, size_cube = offered_cube_size;
  std::uint32_t atomic_limits[15] = {};
  std::uint32_t host_version = 5;
  FormatSet readable{}, displayable{};  ///< Empty sets stand for all that can be sampled.
  std::uint32_t more_features = 0, memory_mib = 0;
  char name[64] = "dtexl";
  float anisotropy = DTEXL_MAX_ANISOTROPY;
};

void offer_opengl_3(Caps2& caps) {
  Caps1& first = caps.first;
  first.features |= conditional_rendering;
  first.glsl_level = 330;
  first.array_layers = max_array_layers;
  first.stream_output_buffers = DTEXL_MAX_STREAM_BUFFERS;
  first.dual_source_targets = 1;
  first.samples = 1;          // Mesa then offers multisampling, and gives each pixel one sample.
  first.topologies = 0x3fff;  // With adjacency.
  first.buffer_texels = DTEXL_MAX_BUFFER_TEXELS;
  first.constant_buffers = DTEXL_MAX_CONSTANT_BUFFERS;
  caps.geometry_vertices = 256;
  caps.geometry_components = 1024;
  caps.host_version = 6;  // Compatibility profiles get the same version as core ones.
}

}  // namespace

std::string hidden_extensions(OpenGl opengl) {
  // Mesa unpacks what the GPU does not offer, which would overstate texture traffic.
  std::string hidden =
      "-GL_ARB_texture_compression_bptc -GL_EXT_texture_compression_bptc -GL_ATI_texture_compression_3dc "
      "-GL_EXT_texture_compression_latc -GL_EXT_disjoint_timer_query";
  if (opengl == OpenGl::v3_3) return hidden;
  return hidden +
         " -GL_EXT_texture_compression_s3tc -GL_EXT_texture_compression_s3tc_srgb "
         "-GL_ANGLE_texture_compression_dxt5 -GL_OES_compressed_ETC1_RGB8_texture "
         "-GL_KHR_texture_compression_astc_ldr -GL_KHR_texture_compression_astc_sliced_3d "
         "-GL_ARB_timer_query -GL_EXT_timer_query";
}

Bytes capabilities(unsigned version, OpenGl opengl) {
  Caps2 caps;
  if (opengl == OpenGl::v3_3) offer_opengl_3(caps);
  const std::span<const ImageFormat> all = image_formats();
  for (const auto& [number, id] : opengl == OpenGl::v2_1 ? all.first(gl2_image_formats) : all) {
    const Format& format = format_of(id);
    FormatSet& targets = format.depth.bits ? caps.first.depth_targets : caps.first.color_targets;
    caps.first.sampled.at(number / 32) |= 1U << number % 32;
    if (format.is_drawable()) targets.at(number / 32) |= 1U << number % 32;
  }
  Bytes bytes;
  append(bytes, caps);
  if (version == 1) bytes.resize(sizeof(Caps1));
  return bytes;
}

}  // namespace dtexl::virgl
