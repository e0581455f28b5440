#include <numeric>

#include "platform/workload/drawing.h"
#include "testbench/fuzz/seeds/seeds.h"
#include "testbench/support/scene.h"

namespace dtexl::fuzz {
namespace {

using namespace scene;

constexpr std::uint32_t width = 18, height = 10;

SharedBytes counting_bytes(std::size_t count) {
  Bytes bytes(count);
  std::iota(bytes.begin(), bytes.end(), 0);
  return share_bytes(bytes);
}

/// Part of it lies before the near plane, and its values reach far outside any texture.
Draw shape(Scene& s, dtexl_topology topology, std::string_view fragment = show_value) {
  return s.draw(topology,
                {{1, 1}, {2, 9, -0.5F, 2, red}, {17, 2, 0.7F, 1, {-9, 70, 900, 2}}, {25, 8, 0.2F, 3, blue}},
                fragment);
}

Draw textured(Scene& s, const dtexl_texture& texture) {
  const dtexl_image& image = texture.image;
  const auto format = static_cast<dtexl_format>(image.format);
  Draw draw = shape(s, DTEXL_TRIANGLE_STRIP, "DCL SAMP[0]\nTXB OUT[0], IN[0], SAMP[0], 3D");
  if (image.kind == DTEXL_IMAGE_BUFFER) {
    draw.fragment.textures = {{s.buffer(counting_bytes(64)).buffer, format}};
    return draw;
  }
  const dtexl_level level = dtexl_image_level(&image, 0);
  const ResourceId id = s.image({0, static_cast<dtexl_image_kind>(image.kind), format, image.width,
                                 image.height, image.layers, image.levels},
                                counting_bytes(level.columns * level.rows * level.texel_bytes));
  draw.fragment.textures = {{id, format, texture.view, texture.sampler}};
  return draw;
}

Draw rasterized(Scene& s, dtexl_topology topology, std::uint32_t flags) {
  Draw draw =
      shape(s, topology, "DCL IN[1], PCOORD, LINEAR\nDCL IN[2], FACE\nMAD OUT[0], IN[0], IN[1], IN[2]");
  dtexl_raster_state& raster = draw.state.raster;
  raster.flags |= flags;
  raster.point_size = raster.line_width = raster.offset_scale = raster.line_stipple_repeat = 3;
  raster.line_stipple_pattern = raster.polygon_stipple[2] = 0x5bd;
  raster.scissor_max[0] = raster.scissor_max[1] = 9;
  raster.fill_back = DTEXL_FILL_LINES;
  raster.clip_planes = 1;
  raster.user_planes[0][0] = raster.user_planes[0][3] = 0.5F;
  return with_depth_test(with_blend(draw));
}

Draw indexed(Scene& s) {
  Draw draw = shape(s, DTEXL_TRIANGLE_FAN, "DCL CONST[1][0]\nMAD OUT[0], IN[0], CONST[0], CONST[1][0]");
  draw.assembly = {DTEXL_TRIANGLE_FAN, 2, DTEXL_DRAW_RESTART, 0, 8, 0, 9, 0, 2};
  draw.indices = s.buffer(share_bytes(std::array<std::uint16_t, 8>{0, 1, 2, 9, 3, 2, 1, 700}));
  draw.attributes[1] = vertex_attribute(s.buffer(counting_bytes(16)), 4, 4, DTEXL_COMPONENT_U8);
  draw.attributes[1].format.instance_divisor = 1;
  draw.fragment.constants = share_bytes(white);
  draw.fragment.uniform_buffers = {{s.buffer(share_bytes(red)).buffer, 0, sizeof red}};
  draw.state.tests.stencil[0] = {1, DTEXL_COMPARE_EQUAL, 1, 2, DTEXL_STENCIL_INCREMENT, 0, 0xff, 0xff};
  draw.state.tests.alpha_enable = draw.state.blend.logic_enable = 1;
  draw.state.tests.alpha_compare = DTEXL_COMPARE_GREATER;
  draw.query = s.buffer(counting_bytes(8));
  return draw;
}

Draw streamed(Scene& s, bool amplified) {
  Draw draw = shape(s, DTEXL_TRIANGLE_STRIP);
  if (amplified) draw.geometry = {s.program(seed_geometry_program())};
  draw.layered = amplified;
  draw.layer = 1;
  draw.stream_buffers = {{{s.buffer(counting_bytes(64)).buffer, 0, 64}, s.buffer(share_bytes(Bytes(8))), 8}};
  draw.stream_outputs = {{.components = 2}};
  draw.generated_query = draw.streamed_query = s.buffer(counting_bytes(8));
  return draw;
}

Draw adjacent(Scene& s) {
  Draw draw = shape(s, DTEXL_TRIANGLE_STRIP_ADJACENCY);
  draw.assembly.count = 8;
  std::string text = seed_geometry_program();
  draw.geometry = {s.program(text.insert(text.find("TRIANGLES") + 9, "_ADJACENCY"))};
  return draw;
}

Draw after_drawing_its_texture(Scene& s) {
  const ResourceId texture = s.target();
  s.pass(texture, 0, {shape(s, DTEXL_POLYGON)});
  return s.textured(s.screen(), texture);
}

}  // namespace

std::vector<dtexl_texture> seed_textures() {
  struct Kind {
    dtexl_image_kind kind;
    dtexl_format format;
    std::uint32_t width, height, layers, levels;
  };
  constexpr Kind kinds[] = {{DTEXL_IMAGE_2D, DTEXL_FORMAT_RGBA8, 8, 4, 1, 4},
                            {DTEXL_IMAGE_1D, DTEXL_FORMAT_RGBA32F, 5, 1, 1, 2},
                            {DTEXL_IMAGE_3D, DTEXL_FORMAT_B5G6R5, 4, 3, 3, 2},
                            {DTEXL_IMAGE_CUBE, DTEXL_FORMAT_RGBA16F, 3, 3, 6, 2},
                            {DTEXL_IMAGE_1D_ARRAY, DTEXL_FORMAT_R8_SINT, 7, 1, 2, 1},
                            {DTEXL_IMAGE_2D_ARRAY, DTEXL_FORMAT_Z24S8, 4, 4, 3, 2},
                            {DTEXL_IMAGE_BUFFER, DTEXL_FORMAT_RG32_UINT, 8, 1, 1, 1},
                            {DTEXL_IMAGE_2D, DTEXL_FORMAT_ETC2_RGBA8, 9, 6, 1, 3},
                            {DTEXL_IMAGE_CUBE, DTEXL_FORMAT_DXT1_RGB_SRGB, 4, 4, 6, 1},
                            {DTEXL_IMAGE_2D, DTEXL_FORMAT_RGTC2_SNORM, 5, 12, 1, 2},
                            {DTEXL_IMAGE_2D_ARRAY, DTEXL_FORMAT_EAC_RG11, 2, 7, 2, 1},
                            {DTEXL_IMAGE_CUBE, DTEXL_FORMAT_RGB9E5, 2, 2, 6, 2},
                            {DTEXL_IMAGE_2D_ARRAY, DTEXL_FORMAT_ASTC_5X4, 11, 5, 2, 2}};
  std::vector<dtexl_texture> textures;
  for (const Kind& k : kinds) {
    TextureBinding binding = filtered(0, static_cast<dtexl_wrap>(textures.size() % 8), DTEXL_MIP_LINEAR);
    binding.view.last_level = k.levels - 1;
    binding.view.last_layer = k.layers - 1;
    binding.sampler.max_anisotropy = 4;
    binding.sampler.seamless_cube = binding.sampler.compare_enable = binding.sampler.compare = 1;
    dtexl_image image{.width = k.width, .height = k.height, .layers = k.layers, .levels = k.levels};
    image.format = k.format;
    image.kind = k.kind;
    image.layout = k.kind == DTEXL_IMAGE_BUFFER ? DTEXL_LAYOUT_LINEAR : DTEXL_LAYOUT_MORTON;
    textures.push_back({image, binding.view, binding.sampler});
  }
  return textures;
}

std::vector<std::vector<Step>> seed_scenes() {
  constexpr std::array colors{DTEXL_FORMAT_RGBA8, DTEXL_FORMAT_B5G6R5, DTEXL_FORMAT_RGBA16F,
                              DTEXL_FORMAT_BGRA8_SRGB, DTEXL_FORMAT_RG16_SINT};
  constexpr std::array depths{DTEXL_FORMAT_Z24S8, DTEXL_FORMAT_Z16, DTEXL_FORMAT_Z32F_S8X24};
  std::vector<std::vector<Step>> scenes;
  const auto add = [&](const auto& make_draw) {
    const std::size_t n = scenes.size();
    Scene s(width, height);
    const ResourceId color = s.target(colors[n % colors.size()], n % 2 != 0);
    const ResourceId depth = s.target(depths[n % depths.size()]);
    Pass& pass = s.pass(color, depth, {make_draw(s)});
    if (n % 4 == 1) pass.color[0].use.load = pass.depth.use.load = DTEXL_LOAD_KEEP;
    scenes.push_back(s.steps);
  };
  for (const auto make_draw : {indexed, adjacent, after_drawing_its_texture}) add(make_draw);
  add([](Scene& s) { return s.textured(s.screen(), seed_screen); });
  for (const bool amplified : {false, true}) add([&](Scene& s) { return streamed(s, amplified); });
  for (const dtexl_texture& texture : seed_textures()) add([&](Scene& s) { return textured(s, texture); });
  constexpr std::pair<dtexl_topology, std::uint32_t> shapes[] = {
      {DTEXL_POINTS, DTEXL_RASTER_POINT_SPRITES},
      {DTEXL_POINTS, DTEXL_RASTER_POINT_SMOOTH | DTEXL_RASTER_DEPTH_CLAMP},
      {DTEXL_LINE_LOOP, DTEXL_RASTER_LINE_STIPPLE | DTEXL_RASTER_SCISSOR},
      {DTEXL_LINES, DTEXL_RASTER_LINE_SMOOTH},
      {DTEXL_QUADS, DTEXL_RASTER_POLYGON_STIPPLE | DTEXL_RASTER_OFFSET_SOLID | DTEXL_RASTER_OFFSET_LINES}};
  for (const auto& kind : shapes) add([&](Scene& s) { return rasterized(s, kind.first, kind.second); });
  return scenes;
}

}  // namespace dtexl::fuzz
