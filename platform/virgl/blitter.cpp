#include "platform/virgl/blitter.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "models/texture/format.h"
#include "platform/virgl/protocol.h"

namespace dtexl::virgl {
namespace {

constexpr std::array<std::uint8_t, 4> same_channels{DTEXL_SWIZZLE_R, DTEXL_SWIZZLE_G, DTEXL_SWIZZLE_B,
                                                    DTEXL_SWIZZLE_A};

constexpr const char* vertex_program = R"(VERT
DCL IN[0]
DCL OUT[0], POSITION
MOV OUT[0], IN[0]
END
)";

constexpr const char* clear_program = R"(FRAG
PROPERTY FS_COLOR0_WRITES_ALL_CBUFS 1
DCL OUT[0], COLOR
DCL CONST[0]
MOV OUT[0], CONST[0]
END
)";

/// Samples at x * CONST[0] + y * CONST[1] + CONST[2], for the pixel whose centre is (x, y).
std::string blit_program(const Blit& blit) {
  constexpr const char* targets[] = {"2D", "1D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY"};
  const Format &to = format_of(blit.to.format), &from = format_of(blit.from.format);
  const char *output = "COLOR", *result = "OUT[0]", *conversion = "";
  if (to.depth.bits) {
    output = blit.mask & blit_depth ? "POSITION" : "STENCIL";
    result = blit.mask & blit_depth ? "OUT[0].z" : "OUT[0].y";
  } else if (to.is_integer() && from.is_integer() && to.encoding != from.encoding) {
    result = "TEMP[0]";
    conversion = to.encoding == Encoding::uint
                     ? "IMM[0] INT32 {0, 0, 0, 0}\nIMAX OUT[0], TEMP[0], IMM[0]\n"
                     : "IMM[0] INT32 {2147483647, 0, 0, 0}\nUMIN OUT[0], TEMP[0], IMM[0].xxxx\n";
  }
  return fmt::format(R"(FRAG
DCL IN[0], POSITION, LINEAR
DCL OUT[0], {}
DCL SAMP[0]
DCL CONST[0..2]
DCL TEMP[0]
MAD TEMP[0], IN[0].xxxx, CONST[0], CONST[2]
MAD TEMP[0], IN[0].yyyy, CONST[1], TEMP[0]
TEX {}, TEMP[0], SAMP[0], {}
{}END
)",
                     output, result, targets[blit.from.image->shape.kind], conversion);
}

/// A colour format that carries any texel of this size through the pipeline unchanged.
dtexl_format plain_format(dtexl_format format) {
  switch (dtexl_texel_bytes(format)) {
    case 1: return DTEXL_FORMAT_R8;
    case 2: return DTEXL_FORMAT_RG8;
    case 4: return DTEXL_FORMAT_RGBA8;
    case 8: return DTEXL_FORMAT_RGBA16;
    default: return DTEXL_FORMAT_RGBA32_UINT;
  }
}

/// The pixels of one axis of the destination that are drawn, and where each samples the source.
struct Axis {
  std::uint32_t first, count;
  double scale, offset;  ///< From the destination's pixels to the source's range of 0 to 1.
};

Axis map_axis(std::int64_t to, std::int64_t to_size, std::int64_t from, std::int64_t from_size,
              std::int64_t low, std::int64_t high, double source_size) {
  const std::int64_t first = std::max(std::min(to, to + to_size), low);
  const std::int64_t end = std::min(std::max(to, to + to_size), high);
  if (first >= end) return {};
  const double ratio = static_cast<double>(from_size) / static_cast<double>(to_size);
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end - first), ratio / source_size,
          (static_cast<double>(from) - static_cast<double>(to) * ratio) / source_size};
}

/// The blit program's constants. `z` counts the source's layers, from the near side of the first.
SharedBytes source_coordinates(const BlitBox& from, const Axis& x, const Axis& y, double z) {
  using Vector = std::array<double, 3>;
  struct Plane {
    Vector origin, along_s, along_t;
  };
  constexpr Plane cube_faces[] = {{{1, 1, 1}, {0, 0, -2}, {0, -2, 0}}, {{-1, 1, -1}, {0, 0, 2}, {0, -2, 0}},
                                  {{-1, 1, -1}, {2, 0, 0}, {0, 0, 2}}, {{-1, -1, 1}, {2, 0, 0}, {0, 0, -2}},
                                  {{-1, 1, 1}, {2, 0, 0}, {0, -2, 0}}, {{1, 1, -1}, {-2, 0, 0}, {0, -2, 0}}};
  Plane plane{{0, 0, z / from.image->level(from.level).layers}, {1, 0, 0}, {0, 1, 0}};
  switch (from.image->shape.kind) {
    case DTEXL_IMAGE_CUBE: plane = cube_faces[static_cast<int>(z)]; break;
    case DTEXL_IMAGE_1D_ARRAY: plane = {{0, std::floor(z), 0}, {1, 0, 0}, {}}; break;
    case DTEXL_IMAGE_2D_ARRAY: plane.origin[2] = std::floor(z); break;
    default: break;
  }
  std::array<float, 12> constants{};
  for (unsigned i = 0; i < 3; ++i) {
    constants[i] = static_cast<float>(plane.along_s[i] * x.scale);
    constants[4 + i] = static_cast<float>(plane.along_t[i] * y.scale);
    constants[8 + i] =
        static_cast<float>(plane.origin[i] + plane.along_s[i] * x.offset + plane.along_t[i] * y.offset);
  }
  return share_bytes(constants);
}

void check_layers(const BlitBox& box) {
  box.image->check({.level = box.level,
                    .layer = static_cast<std::uint32_t>(box.layer),
                    .layers = static_cast<std::uint32_t>(box.layers)});
}

void write_depth_always(dtexl_test_state& tests) {
  tests.depth_enable = tests.depth_write = 1;
  tests.depth_compare = DTEXL_COMPARE_ALWAYS;
}

void write_stencil_always(dtexl_test_state& tests, std::uint8_t reference) {
  tests.stencil[0] = {.enable = 1,
                      .compare = DTEXL_COMPARE_ALWAYS,
                      .on_pass = DTEXL_STENCIL_REPLACE,
                      .reference = reference,
                      .write_mask = 0xff};
}

}  // namespace

void Blitter::clear(const Framebuffer& framebuffer, const Clear& clear) {
  if (framebuffer.width == 0) return;
  OpenPass& pass = batcher_.pass_for(framebuffer);
  const std::uint32_t buffers = pass.clear_on_load(clear);
  if (!buffers) return;

  Draw draw = rectangle(0, 0, framebuffer.width, framebuffer.height, clear_program);
  draw.fragment.constants = share_bytes(clear.color);
  draw.state.raster.viewport_offset[2] = clear.depth;
  for (unsigned i = 0; i < DTEXL_MAX_COLOR_TARGETS; ++i)
    draw.state.blend.targets[i].write_mask = buffers & clear_color0 << i ? 0xf : 0;
  if (buffers & clear_depth) write_depth_always(draw.state.tests);
  if (buffers & clear_stencil) write_stencil_always(draw.state.tests, clear.stencil);
  pass.add(std::move(draw));
}

void Blitter::blit(const Blit& blit) {
  check_layers(blit.to);
  check_layers(blit.from);
  if (format_of(blit.to.format).depth.bits)
    blit_depth_stencil(blit);
  else if (blit.mask & blit_color)
    draw_layers(blit, same_channels);
}

void Blitter::copy(const std::shared_ptr<Image>& to, const ImageRegion& to_region,
                   const std::shared_ptr<Image>& from, const ImageRegion& from_region) {
  if (dtexl_is_compressed(from->shape.format)) {  // Nothing can draw to blocks, so the host moves them.
    std::ignore = to->viewed_as(from->shape.format);
    from->check(from_region);
    to->check(to_region);
    return batcher_.write(*to, to_region, batcher_.read(*from, from_region));
  }
  const dtexl_format format = to->viewed_as(plain_format(from->shape.format));
  const auto box = [&](const std::shared_ptr<Image>& image, const ImageRegion& region) {
    image->check(region);
    const auto whole = [](std::uint32_t value) { return static_cast<std::int32_t>(value); };
    return BlitBox{image,
                   region.level,
                   format,
                   whole(region.x),
                   whole(region.y),
                   whole(region.layer),
                   whole(region.width),
                   whole(region.height),
                   whole(region.layers)};
  };
  draw_layers({box(to, to_region), box(from, from_region), blit_color}, same_channels);
}

/// Between texels of one size, bits that need no conversion move as the channels of a colour. The rest goes
/// through the depth and stencil tests.
void Blitter::blit_depth_stencil(const Blit& blit) {
  const Format& to = format_of(blit.to.format);
  const Format& from = format_of(blit.from.format);
  if (!from.depth.bits) unsupported("a blit from colour to depth");
  const bool same_size = dtexl_texel_bytes(to.id) == dtexl_texel_bytes(from.id);
  const bool wide = dtexl_texel_bytes(from.id) == 8;
  const unsigned channel_bits = wide ? 16 : 8;
  const auto draw = [&](std::uint32_t mask, dtexl_format to_format, dtexl_format from_format,
                        const Swizzle& swizzle) {
    Blit part = blit;
    part.to.format = to_format;
    part.from.format = from_format;
    part.mask = mask;
    if (mask != blit_depth) part.filter = DTEXL_FILTER_NEAREST;
    draw_layers(part, swizzle);
  };

  Swizzle swizzle = same_channels;
  std::uint32_t channels = 0;
  const auto move = [&](Channel to_bits, Channel from_bits) {
    for (unsigned bit = 0; bit < to_bits.bits; bit += channel_bits) {
      swizzle[(to_bits.shift + bit) / channel_bits] = (from_bits.shift + bit) / channel_bits;
      channels |= 1U << (to_bits.shift + bit) / channel_bits;
    }
  };
  if (blit.mask & blit_stencil && to.stencil.bits && from.stencil.bits) {
    if (same_size) {
      move(to.stencil, from.stencil);
    } else {
      const auto stencil = static_cast<std::uint8_t>(from.stencil.shift / channel_bits);
      draw(blit_stencil, to.id, wide ? DTEXL_FORMAT_RGBA16_UINT : DTEXL_FORMAT_RGBA8_UINT, {0, stencil});
    }
  }
  if (blit.mask & blit_depth) {
    if (same_size && to.depth.bits == from.depth.bits && blit.filter == DTEXL_FILTER_NEAREST)
      move(to.depth, from.depth);
    else
      draw(blit_depth, to.id, from.id, same_channels);
  }
  if (channels) draw(channels, plain_format(to.id), plain_format(from.id), swizzle);
}

/// One pass for each layer of the destination.
void Blitter::draw_layers(const Blit& blit, const Swizzle& swizzle) {
  const BlitBox &to = blit.to, &from = blit.from;
  const ImageRegion target = to.image->level(to.level), source = from.image->level(from.level);
  const Axis x = map_axis(to.x, to.width, from.x, from.width, blit.scissor_min[0],
                          std::min<std::uint32_t>(blit.scissor_max[0], target.width), source.width);
  const Axis y = map_axis(to.y, to.height, from.y, from.height, blit.scissor_min[1],
                          std::min<std::uint32_t>(blit.scissor_max[1], target.height), source.height);
  if (x.count == 0 || y.count == 0) return;
  batcher_.before_reading(*from.image, from.level, from.level);
  batcher_.before_writing(*to.image);

  const Format& format = format_of(to.format);
  const bool to_depth = format.depth.bits;
  Draw draw = rectangle(x.first, y.first, x.count, y.count, blit_program(blit));
  TextureBinding& texture = draw.fragment.textures.emplace_back(TextureBinding{*from.image->id, from.format});
  std::ranges::copy(swizzle, texture.view.swizzle);
  texture.view.first_level = texture.view.last_level = from.level;
  std::ranges::fill(texture.sampler.wrap, DTEXL_WRAP_CLAMP_TO_EDGE);
  texture.sampler.min_filter = texture.sampler.mag_filter = blit.filter;
  draw.state.blend.targets[0].write_mask = blit.mask & blit_color;
  if (to_depth && blit.mask & blit_depth) write_depth_always(draw.state.tests);
  if (to_depth && blit.mask & blit_stencil) write_stencil_always(draw.state.tests, 0);

  bool replaces_all = x.count == target.width && y.count == target.height;
  for (unsigned i = 0; i < 4; ++i) replaces_all &= !format.rgba[i].bits || bits(blit.mask, i);

  for (std::int32_t i = 0; i < to.layers; ++i) {
    const Surface surface{to.image, to.format, to.level, static_cast<std::uint32_t>(to.layer + i)};
    OpenPass pass(to_depth ? make_framebuffer({}, surface) : make_framebuffer({surface}, {}));
    if (replaces_all) pass.discard_color();
    draw.fragment.constants =
        source_coordinates(from, x, y, from.layer + (i + 0.5) * from.layers / to.layers);
    pass.add(draw);
    store_.backend().apply(pass.finish());
  }
}

Draw Blitter::rectangle(std::uint32_t x, std::uint32_t y, std::uint32_t width, std::uint32_t height,
                        const std::string& fragment_program) {
  if (!corners_) {
    constexpr float corners[] = {-1, -1, 1, -1, -1, 1, 1, 1};
    corners_ = store_.create(CreateBuffer{.bytes = sizeof corners});
    store_.backend().apply(WriteBuffer{*corners_, 0, share_bytes(corners)});
  }
  Draw draw{
      .assembly = {.topology = DTEXL_TRIANGLE_STRIP, .flags = DTEXL_DRAW_UTILITY, .count = 4, .instances = 1},
      .attributes = {{{*corners_}, {.type = DTEXL_COMPONENT_F32, .components = 2, .stride = 8}}},
      .vertex = {program(vertex_program)},
      .fragment = {program(fragment_program)},
      .state = default_state(width, height)};
  draw.state.raster.viewport_offset[0] += static_cast<float>(x);
  draw.state.raster.viewport_offset[1] += static_cast<float>(y);
  draw.state.raster.viewport_scale[2] = 0;
  return draw;
}

ResourceId Blitter::program(const std::string& tgsi) {
  Held& id = programs_[tgsi];
  if (!id) id = store_.create(CreateProgram{.tgsi = tgsi});
  return *id;
}

}  // namespace dtexl::virgl
