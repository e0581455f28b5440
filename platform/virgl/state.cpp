#include "platform/virgl/state.h"

#include <algorithm>

#include "platform/virgl/formats.h"

namespace dtexl::virgl {
namespace {

/// Gallium adds 16 for one minus a factor, and counts zero as one minus one.
std::uint8_t blend_factor(unsigned number) {
  const unsigned inverse = number >> 4;
  switch (number & 15) {
    case 1: return inverse ? DTEXL_FACTOR_ZERO : DTEXL_FACTOR_ONE;
    case 2: return DTEXL_FACTOR_SRC_COLOR + inverse;
    case 3: return DTEXL_FACTOR_SRC_ALPHA + inverse;
    case 4: return DTEXL_FACTOR_DST_ALPHA + inverse;
    case 5: return DTEXL_FACTOR_DST_COLOR + inverse;
    case 7: return DTEXL_FACTOR_CONST_COLOR + inverse;
    case 8: return DTEXL_FACTOR_CONST_ALPHA + inverse;
    case 9: return DTEXL_FACTOR_SRC1_COLOR + inverse;
    case 10: return DTEXL_FACTOR_SRC1_ALPHA + inverse;
    default:
      if (number == 6) return DTEXL_FACTOR_SRC_ALPHA_SATURATE;
      unsupported(fmt::format("blend factor {}", number));
  }
}

dtexl_target_blend target_blend(std::uint32_t word) {
  dtexl_target_blend blend{.enable = bits(word, 0), .write_mask = bits(word, 27, 4)};
  if (!blend.enable) return blend;
  blend.color_op = at_most(bits(word, 1, 3), DTEXL_BLEND_MAX, "the colour's blend equation");
  blend.color_src = blend_factor(bits(word, 4, 5));
  blend.color_dst = blend_factor(bits(word, 9, 5));
  blend.alpha_op = at_most(bits(word, 14, 3), DTEXL_BLEND_MAX, "the alpha's blend equation");
  blend.alpha_src = blend_factor(bits(word, 17, 5));
  blend.alpha_dst = blend_factor(bits(word, 22, 5));
  return blend;
}

struct RasterBit {
  unsigned bit;
  std::uint32_t if_set, if_clear = 0;
};

constexpr RasterBit raster_bits[] = {{0, DTEXL_RASTER_FLAT_COLORS},
                                     {1, 0, DTEXL_RASTER_DEPTH_CLAMP},
                                     {2, DTEXL_RASTER_HALF_Z},
                                     {3, DTEXL_RASTER_DISCARD},
                                     {4, DTEXL_RASTER_FIRST_PROVOKES},
                                     {5, DTEXL_RASTER_TWO_SIDED_COLORS},
                                     {6, DTEXL_RASTER_SPRITE_ORIGIN_BOTTOM},
                                     {7, DTEXL_RASTER_POINT_SPRITES},
                                     {14, DTEXL_RASTER_SCISSOR},
                                     {15, DTEXL_RASTER_FRONT_CCW},
                                     {16, DTEXL_RASTER_CLAMP_VERTEX_COLORS},
                                     {17, DTEXL_RASTER_CLAMP_FRAGMENT_COLORS},
                                     {18, DTEXL_RASTER_OFFSET_LINES},
                                     {19, DTEXL_RASTER_OFFSET_POINTS},
                                     {20, DTEXL_RASTER_OFFSET_SOLID},
                                     {22, DTEXL_RASTER_POLYGON_STIPPLE},
                                     {23, DTEXL_RASTER_POINT_SMOOTH},
                                     {24, DTEXL_RASTER_POINT_SIZE_PER_VERTEX},
                                     {26, DTEXL_RASTER_LINE_SMOOTH},
                                     {27, DTEXL_RASTER_LINE_STIPPLE},
                                     {28, DTEXL_RASTER_LINE_LAST_PIXEL},
                                     {29, 0, DTEXL_RASTER_INTEGER_CENTERS},
                                     {30, DTEXL_RASTER_BOTTOM_EDGE_RULE}};

}  // namespace

void decode_blend(Words& words, dtexl_blend_state& blend) {
  const std::uint32_t flags = words.next();
  blend.logic_enable = bits(flags, 1);
  blend.logic_op = bits(words.next(), 0, 4);
  std::uint32_t targets[DTEXL_MAX_COLOR_TARGETS];
  words.fill(targets);
  const bool independent = bits(flags, 0);
  for (unsigned i = 0; i < DTEXL_MAX_COLOR_TARGETS; ++i)
    blend.targets[i] = target_blend(targets[independent ? i : 0]);
}

void decode_rasterizer(Words& words, dtexl_raster_state& raster) {
  const std::uint32_t flags = words.next();
  raster.flags = 0;
  for (const RasterBit& row : raster_bits) raster.flags |= bits(flags, row.bit) ? row.if_set : row.if_clear;
  raster.cull = bits(flags, 8, 2);
  raster.fill_front = at_most(bits(flags, 10, 2), DTEXL_FILL_POINTS, "the front polygon mode");
  raster.fill_back = at_most(bits(flags, 12, 2), DTEXL_FILL_POINTS, "the back polygon mode");
  raster.point_size = words.next<float>();
  raster.sprite_coords = words.next();
  const std::uint32_t stipple = words.next();
  raster.line_stipple_pattern = low_half(stipple);
  raster.line_stipple_repeat = bits(stipple, 16, 8) + 1;
  raster.clip_planes = bits(stipple, 24, 8);
  raster.line_width = words.next<float>();
  raster.offset_units = words.next<float>();
  raster.offset_scale = words.next<float>();
  raster.offset_clamp = words.next<float>();
}

void decode_tests(Words& words, dtexl_test_state& tests) {
  const std::uint32_t flags = words.next();
  tests.depth_enable = bits(flags, 0);
  tests.depth_write = bits(flags, 1);
  tests.depth_compare = bits(flags, 2, 3);
  tests.alpha_enable = bits(flags, 8);
  tests.alpha_compare = bits(flags, 9, 3);
  for (dtexl_stencil_state& face : tests.stencil) {
    const std::uint32_t word = words.next();
    face = {.enable = bits(word, 0),
            .compare = bits(word, 1, 3),
            .on_fail = bits(word, 4, 3),
            .on_depth_fail = bits(word, 10, 3),
            .on_pass = bits(word, 7, 3),
            .reference = face.reference,
            .read_mask = bits(word, 13, 8),
            .write_mask = bits(word, 21, 8)};
  }
  tests.alpha_reference = words.next<float>();
}

dtexl_sampler decode_sampler(Words& words) {
  constexpr std::uint8_t mip_filters[] = {DTEXL_MIP_NEAREST, DTEXL_MIP_LINEAR, DTEXL_MIP_NONE};
  const std::uint32_t word = words.next();
  dtexl_sampler sampler{
      .wrap = {bits(word, 0, 3), bits(word, 3, 3), bits(word, 6, 3)},
      .max_anisotropy = std::min<std::uint8_t>(bits(word, 20, 6), DTEXL_MAX_ANISOTROPY),
      .min_filter = at_most(bits(word, 9, 2), DTEXL_FILTER_LINEAR, "the minification filter"),
      .mag_filter = at_most(bits(word, 13, 2), DTEXL_FILTER_LINEAR, "the magnification filter"),
      .mip_filter = mip_filters[at_most(bits(word, 11, 2), 2, "the mip filter")],
      .seamless_cube = bits(word, 19),
      .compare_enable = bits(word, 15),
      .compare = bits(word, 16, 3),
      .lod_bias = words.next<float>(),
      .min_lod = words.next<float>(),
      .max_lod = words.next<float>()};
  words.fill(sampler.border);
  return sampler;
}

dtexl_view decode_view(Words& words) {
  const std::uint32_t layers = words.next(), levels = words.next(), swizzle = words.next();
  dtexl_view view{{}, bits(levels, 0, 8), bits(levels, 8, 8), low_half(layers), high_half(layers)};
  for (unsigned i = 0; i < 4; ++i)
    view.swizzle[i] = at_most(bits(swizzle, 3 * i, 3), DTEXL_SWIZZLE_ONE, "a swizzle");
  return view;
}

std::vector<VertexElement> decode_vertex_elements(Words& words) {
  std::vector<VertexElement> elements;
  while (!words.empty()) {
    const std::uint32_t offset = words.next(), divisor = words.next();
    const std::uint32_t slot = at_most(words.next(), DTEXL_MAX_ATTRIBUTES - 1, "a vertex buffer's slot");
    elements.push_back({slot, offset, vertex_format(words.next())});
    elements.back().format.instance_divisor = divisor;
    at_most(elements.size(), DTEXL_MAX_ATTRIBUTES, "the number of attributes");
  }
  return elements;
}

dtexl_topology decode_topology(std::uint32_t mode) {
  constexpr dtexl_topology topologies[] = {DTEXL_POINTS,
                                           DTEXL_LINES,
                                           DTEXL_LINE_LOOP,
                                           DTEXL_LINE_STRIP,
                                           DTEXL_TRIANGLES,
                                           DTEXL_TRIANGLE_STRIP,
                                           DTEXL_TRIANGLE_FAN,
                                           DTEXL_QUADS,
                                           DTEXL_QUAD_STRIP,
                                           DTEXL_POLYGON,
                                           DTEXL_LINES_ADJACENCY,
                                           DTEXL_LINE_STRIP_ADJACENCY,
                                           DTEXL_TRIANGLES_ADJACENCY,
                                           DTEXL_TRIANGLE_STRIP_ADJACENCY};
  if (mode >= std::size(topologies)) unsupported(fmt::format("primitive type {} (patches)", mode));
  return topologies[mode];
}

}  // namespace dtexl::virgl
