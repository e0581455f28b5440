#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/workload/step.h"

// Small scenes for tests, written in window coordinates and kept as steps.

namespace dtexl::scene {

using Vec4 = std::array<float, 4>;

inline constexpr Vec4 red{1, 0, 0, 1}, green{0, 1, 0, 1}, blue{0, 0, 1, 1}, white{1, 1, 1, 1};

/// Passes on a position, and a value as GENERIC[0].
inline constexpr std::string_view plain_vertex = R"(VERT
DCL IN[0]
DCL IN[1]
DCL OUT[0], POSITION
DCL OUT[1], GENERIC[0]
MOV OUT[0], IN[0]
MOV OUT[1], IN[1]
END
)";

/// A fragment program whose IN[0] is the value and whose OUT[0] is the colour. `rest` may declare more.
inline std::string fragment_program(std::string_view rest) {
  return "FRAG\nDCL IN[0], GENERIC[0], PERSPECTIVE\nDCL OUT[0], COLOR\n" + std::string(rest) + "\nEND\n";
}

/// One instruction: the colour is the value.
inline constexpr std::string_view show_value = "MOV OUT[0], IN[0]";

/// One instruction: the colour is texture 0 at the value.
inline constexpr std::string_view show_texture = "DCL SAMP[0]\nTEX OUT[0], IN[0], SAMP[0], 2D";

/// Pixels from the top left, and a depth from 0 to 1.
struct Vertex {
  float x = 0, y = 0, z = 0.5F, w = 1;
  Vec4 value = white;
};

struct Box {
  float left = 0, top = 0, right = 0, bottom = 0;
};

class Scene {
public:
  Scene(std::uint32_t screen_width, std::uint32_t screen_height)
      : width(screen_width), height(screen_height) {}

  /// Makes an image under a fresh number. `texels` fill level 0.
  ResourceId image(CreateImage description, SharedBytes texels = nullptr) {
    description.id = ++last_id_;
    steps.emplace_back(description);
    if (texels) {
      steps.emplace_back(WriteImage{
          last_id_, {.width = description.width, .height = description.height}, std::move(texels)});
    }
    return last_id_;
  }

  /// An image of the screen's size. A displayed one is linear in memory.
  ResourceId target(dtexl_format format = DTEXL_FORMAT_RGBA8, bool display = false) {
    return image({.format = format, .width = width, .height = height, .display = display});
  }

  BufferSlice buffer(SharedBytes data) {
    steps.emplace_back(CreateBuffer{++last_id_, data->size()});
    steps.emplace_back(WriteBuffer{last_id_, 0, std::move(data)});
    return {last_id_};
  }

  ResourceId program(std::string_view tgsi) {
    steps.emplace_back(CreateProgram{++last_id_, std::string(tgsi)});
    return last_id_;
  }

  /// A draw in the default state. `fragment` is as for fragment_program.
  Draw draw(dtexl_topology topology, const std::vector<Vertex>& vertices,
            std::string_view fragment = show_value) {
    std::vector<Vec4> data;
    for (const Vertex& v : vertices) {
      data.push_back({(2 * v.x / width - 1) * v.w, (1 - 2 * v.y / height) * v.w, (2 * v.z - 1) * v.w, v.w});
      data.push_back(v.value);
    }
    const ResourceId id = buffer(share_bytes(data)).buffer;
    const dtexl_attribute_format format{
        .type = DTEXL_COMPONENT_F32, .components = 4, .stride = 2 * sizeof(Vec4)};
    return {.assembly = {.topology = static_cast<std::uint8_t>(topology),
                         .count = static_cast<std::uint32_t>(vertices.size()),
                         .instances = 1},
            .attributes = {{{id, 0}, format}, {{id, sizeof(Vec4)}, format}},
            .vertex = {program(plain_vertex)},
            .fragment = {program(fragment_program(fragment))},
            .state = default_state(width, height)};
  }

  /// Two front-facing triangles, which share the diagonal from the bottom left to the top right.
  Draw rectangle(Box box, Vec4 value, float depth = 0.5F, std::string_view fragment = show_value) {
    return draw(DTEXL_TRIANGLE_STRIP, corners(box, depth, {value, value, value, value}), fragment);
  }

  /// A rectangle whose value runs from (0, 0) at its top left to (1, 1) at its bottom right.
  Draw ramp(Box box, float depth = 0.5F, std::string_view fragment = show_value) {
    const std::array<Vec4, 4> values{{{0, 0, 0, 1}, {0, 1, 0, 1}, {1, 0, 0, 1}, {1, 1, 0, 1}}};
    return draw(DTEXL_TRIANGLE_STRIP, corners(box, depth, values), fragment);
  }

  /// A rectangle that shows the whole of an image, unfiltered.
  Draw textured(Box box, ResourceId texture, float depth = 0.5F) {
    Draw result = ramp(box, depth, show_texture);
    result.fragment.textures = {{.image = texture}};
    return result;
  }

  Box screen() const { return {0, 0, static_cast<float>(width), static_cast<float>(height)}; }

  /// Adds a pass that clears colour to zeros and depth to 1, and stores both. Either may be 0, for none.
  /// The reference lasts until the next step is added.
  Pass& pass(ResourceId color, ResourceId depth, std::vector<Draw> draws) {
    const dtexl_attachment_use use{.load = DTEXL_LOAD_CLEAR, .stencil_load = DTEXL_LOAD_CLEAR, .store = 1};
    Pass result{
        .width = width, .height = height, .depth = {.image = depth, .use = use}, .draws = std::move(draws)};
    result.depth.use.clear[0] = 1;
    if (color != 0) result.color.push_back({.image = color, .use = use});
    return std::get<Pass>(steps.emplace_back(std::move(result)));
  }

  std::uint32_t width, height;
  std::vector<Step> steps;

private:
  static std::vector<Vertex> corners(Box box, float depth, const std::array<Vec4, 4>& values) {
    return {{box.left, box.top, depth, 1, values[0]},
            {box.left, box.bottom, depth, 1, values[1]},
            {box.right, box.top, depth, 1, values[2]},
            {box.right, box.bottom, depth, 1, values[3]}};
  }

  ResourceId last_id_ = 0;
};

inline Draw with_depth_test(Draw draw, dtexl_compare compare = DTEXL_COMPARE_LESS, bool write = true) {
  draw.state.tests.depth_enable = 1;
  draw.state.tests.depth_write = write;
  draw.state.tests.depth_compare = compare;
  return draw;
}

/// Adds the two weighted colours, on every target.
inline Draw with_blend(Draw draw, std::uint8_t src = DTEXL_FACTOR_SRC_ALPHA,
                       std::uint8_t dst = DTEXL_FACTOR_INV_SRC_ALPHA) {
  for (dtexl_target_blend& target : draw.state.blend.targets) {
    target = {1, DTEXL_BLEND_ADD, src, dst, DTEXL_BLEND_ADD, src, dst, target.write_mask};
  }
  return draw;
}

}  // namespace dtexl::scene
