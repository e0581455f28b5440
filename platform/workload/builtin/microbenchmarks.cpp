#include <algorithm>
#include <array>
#include <cmath>

#include "platform/workload/builtin/builtins.h"
#include "platform/workload/drawing.h"
#include "platform/workload/generated.h"
#include "platform/workload/program_text.h"

namespace dtexl {
namespace {

/// Draws the same full-screen pass in every frame.
class Microbenchmark : public GeneratedWorkload {
public:
  ResourceId play(unsigned /*frame*/, const StepSink& sink) override {
    sink(pass_);
    return pass_.color[0].image;
  }

protected:
  Microbenchmark(const char* name, const ScreenConfig& screen, dtexl_format color, dtexl_format depth)
      : GeneratedWorkload({.name = name, .width = screen.width, .height = screen.height}),
        pass_(add_screen(color, depth)) {
    pass_.color[0].use.load = DTEXL_LOAD_DISCARD;  // every pixel is drawn
  }

  /// One triangle, so that no quad is shaded twice along a diagonal. Its vertex constant is its depth.
  /// The fragment program's IN[1] runs from `first` at the top left of the screen to `first + span`.
  Draw full_screen(std::array<float, 2> first, std::array<float, 2> span, const std::string& fragment) {
    const auto [u, v] = first;
    const std::array<std::array<float, 4>, 3> corners{
        {{-1, 1, u, v}, {-1, -3, u, v + 2 * span[1]}, {3, 1, u + 2 * span[0], v}}};
    const std::string vertex = vertex_program(R"(
        MAD OUT[0], IN[0], {1, 1, 0, 0}, CONST[0]
        MOV OUT[1], IN[0].zwzw)");
    return {
        .assembly = {.count = 3, .instances = 1},
        .attributes = {vertex_attribute({assets_.add_buffer(share_bytes(corners))}, sizeof corners[0], 4)},
        .vertex = {.program = assets_.add_program(vertex), .constants = at_depth(0)},
        .fragment = {.program = assets_.add_program(fragment)},
        .state = default_state(pass_.width, pass_.height)};
  }

  static SharedBytes at_depth(float z) { return share_bytes(std::array<float, 4>{0, 0, z, 1}); }

  Pass pass_;
};

dtexl_format color_format(unsigned bits) { return bits == 16 ? DTEXL_FORMAT_B5G6R5 : DTEXL_FORMAT_RGBA8; }

dtexl_format depth_format(unsigned bits) {
  if (bits == 0) return DTEXL_FORMAT_NONE;
  return bits == 16 ? DTEXL_FORMAT_Z16 : DTEXL_FORMAT_Z24X8;
}

/// Red and green count texels modulo 256, and blue is a checkerboard of 16 texels.
SharedBytes test_pattern(const CreateImage& image) {
  const unsigned texel_bytes = dtexl_texel_bytes(image.format);
  auto texels = std::make_shared<Bytes>(std::size_t{image.width} * image.height * texel_bytes);
  std::uint8_t* out = texels->data();
  for (unsigned y = 0; y < image.height; ++y) {
    for (unsigned x = 0; x < image.width; ++x) {
      const unsigned r = x % 256, g = y % 256, b = (x ^ y) & 16 ? 255 : 0;
      const unsigned texel =
          texel_bytes == 2 ? r >> 3 << 11 | g >> 2 << 5 | b >> 3 : r | g << 8 | b << 16 | 0xffU << 24;
      for (unsigned byte = 0; byte < texel_bytes; ++byte)
        *out++ = static_cast<std::uint8_t>(texel >> 8 * byte);
    }
  }
  return texels;
}

class Fill : public Microbenchmark {
public:
  Fill(const ScreenConfig& screen, const BuiltinConfig& config)
      : Microbenchmark("builtin:fill", screen, color_format(config.color_bits),
                       depth_format(config.depth_bits)) {
    const std::vector<Draw> looks = config.texel_bits == 0 ? std::vector{untextured()} : textured(config);
    for (unsigned layer = 0; layer < config.layers; ++layer) {
      Draw& draw = pass_.draws.emplace_back(looks[layer % looks.size()]);
      draw.vertex.constants =
          at_depth(1 - 2 * static_cast<float>(layer + 1) / static_cast<float>(config.layers + 1));
      if (config.depth_bits != 0) test_depth(draw.state, DTEXL_COMPARE_LESS, true);
    }
  }

private:
  static constexpr unsigned max_texels = 1U << 26;  ///< In all layers together.

  Draw untextured() {
    return full_screen({0, 0}, {1, 1}, fragment_program("MOV OUT[0], {0.2, 0.4, 0.8, 1}"));
  }

  /// A texture for each layer while there is room, so that one layer does not warm the caches for the next.
  std::vector<Draw> textured(const BuiltinConfig& config) {
    const double across = pass_.width * config.texels_per_pixel;
    const double down = pass_.height * config.texels_per_pixel;
    const auto side = [](double texels, unsigned limit) {
      return static_cast<unsigned>(
          std::clamp<double>(std::ceil(texels), 1, std::min<unsigned>(limit, DTEXL_MAX_IMAGE_SIZE)));
    };
    CreateImage image{.format = color_format(config.texel_bits), .width = side(across, max_texels)};
    image.height = side(down, max_texels / image.width);
    const bool repeats = image.width < across || image.height < down;

    // Off the texel centres, where rounding would decide which four texels a pixel reads.
    constexpr float offset_texels = 1.0F / 16;
    Draw draw = full_screen(
        {offset_texels / static_cast<float>(image.width), offset_texels / static_cast<float>(image.height)},
        {static_cast<float>(across / image.width), static_cast<float>(down / image.height)},
        fragment_program("TEX OUT[0], IN[1], SAMP[0], 2D"));

    const SharedBytes texels = test_pattern(image);
    std::vector<Draw> draws(std::min(config.layers, max_texels / (image.width * image.height)), draw);
    for (Draw& layer : draws) {
      layer.fragment.textures = {filtered(assets_.add_image(image, {texels}),
                                          repeats ? DTEXL_WRAP_REPEAT : DTEXL_WRAP_CLAMP_TO_EDGE,
                                          DTEXL_MIP_NONE)};
    }
    return draws;
  }
};

/// Each temporary carries a chain of instructions, and the chains take turns, with the texture reads spread
/// evenly. The last instructions merge the chains, so every instruction reaches the output.
std::string chained_instructions(const BuiltinConfig& config) {
  const unsigned chains = std::max(config.registers, 1U);
  const unsigned links = config.alu_ops + config.texture_ops - chains / 2;
  std::string text;
  for (unsigned i = 0; i < links; ++i) {
    const std::string chain = fmt::format("$chain{}", i % chains);
    const std::string from = i < chains ? "IN[1]" : chain;
    const std::string to = chains == 1 && i + 1 == links ? "OUT[0]" : chain;
    const bool reads_texture = i * config.texture_ops % links < config.texture_ops;
    text += reads_texture ? fmt::format("TEX {}, {}, SAMP[0], 2D\n", to, from)
                          : fmt::format("MAD {}, {}, {{0.998}}, {{0.001}}\n", to, from);
  }
  for (unsigned i = 1; i < chains; i += 2) {
    text += fmt::format("LRP {}, {}, $chain0, $chain{}\n", i + 2 >= chains ? "OUT[0]" : "$chain0",
                        i + 1 < chains ? fmt::format("$chain{}", i + 1) : "{0.5}", i);
  }
  return text;
}

class Shader : public Microbenchmark {
public:
  Shader(const ScreenConfig& screen, const BuiltinConfig& config)
      : Microbenchmark("builtin:shader", screen, DTEXL_FORMAT_RGBA8, DTEXL_FORMAT_NONE) {
    const char* properties = config.register_bits == 16 ? "PROPERTY REGISTER_BITS 16\n" : "";
    Draw draw = full_screen({0, 0}, {1, 1}, fragment_program(chained_instructions(config), properties));
    if (config.texture_ops != 0) {
      draw.fragment.textures = {filtered(add_ramp(), DTEXL_WRAP_CLAMP_TO_EDGE, DTEXL_MIP_NONE)};
    }
    pass_.draws.push_back(std::move(draw));
  }

private:
  /// One cache line, so that memory never sets the pace. Each texel holds its own coordinates.
  ResourceId add_ramp() {
    constexpr unsigned side = 4;
    const auto centre = [](unsigned i) { return static_cast<std::uint8_t>((2 * i + 1) * 128 / side); };
    Bytes texels;
    for (unsigned y = 0; y < side; ++y) {
      for (unsigned x = 0; x < side; ++x) texels.insert(texels.end(), {centre(x), centre(y), 128, 255});
    }
    return assets_.add_image({.width = side, .height = side}, {share_bytes(texels)});
  }
};

}  // namespace

std::unique_ptr<Workload> open_fill(const WorkloadOptions& options) {
  return GeneratedWorkload::make<Fill>(options.screen, options.builtin);
}

std::unique_ptr<Workload> open_shader(const WorkloadOptions& options) {
  return GeneratedWorkload::make<Shader>(options.screen, options.builtin);
}

}  // namespace dtexl
