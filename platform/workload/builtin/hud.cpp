#include "platform/workload/builtin/hud.h"

#include <glm/geometric.hpp>
#include <numbers>

#include "platform/workload/drawing.h"

namespace dtexl {
namespace {

constexpr unsigned cells_across = 4;
constexpr float cell = 64;

glm::vec2 corner_of(Icon shape) {
  const auto index = static_cast<unsigned>(shape);
  return glm::vec2(glm::uvec2(index % cells_across, index / cells_across)) * cell;
}

/// Each digit is a path through the points of a grid that is 3 wide and 5 high, lettered row by row.
void paint_digits(Canvas& canvas) {
  constexpr std::string_view paths[] = {"bflnjdb", "dbn",      "dbfijmo", "acfhlnm",   "agioc",
                                        "cagilnm", "cbdjnlig", "acn",     "bdhlnjhfb", "igdbflnm"};
  for (unsigned digit = 0; digit < 10; ++digit) {
    const auto point = [&](char letter) {
      const glm::vec2 grid(glm::ivec2((letter - 'a') % 3, (letter - 'a') / 3));
      return corner_of(static_cast<Icon>(digit)) +
             glm::vec2(23 + 11.5F * grid.x - 1.2F * grid.y, 10 + 11 * grid.y);
    };
    const std::string_view path = paths[digit];
    for (std::size_t i = 1; i < path.size(); ++i)
      canvas.stroke(point(path[i - 1]), point(path[i]), 4.2F, Color(1));
  }
}

template <class Opacity>
void paint_round(Canvas& canvas, Icon shape, const Opacity& at_radius) {
  const glm::vec2 corner = corner_of(shape);
  canvas.paint({corner.x, corner.y, cell, cell}, [&](int x, int y) {
    return Color(saturate(at_radius(glm::length(glm::vec2(x, y) - 31.5F))));
  });
}

}  // namespace

TextureBinding add_icons(Assets& assets) {
  Canvas canvas(cells_across * 64, cells_across * 64);
  paint_digits(canvas);
  paint_round(canvas, Icon::disc, [](float r) { return 30.5F - r; });
  paint_round(canvas, Icon::ring, [](float r) { return 1.7F - std::abs(r - 29); });
  paint_round(canvas, Icon::puff, [](float r) { return glm::smoothstep(30.0F, 0.0F, r); });
  for (const float side : {-1.0F, 1.0F}) {
    const glm::vec2 heart = corner_of(Icon::heart) + 32.0F, arrow = corner_of(Icon::arrow) + 32.0F;
    for (int i = 0; i <= 12; ++i) {
      const float t = static_cast<float>(i) / 12;
      canvas.disc(heart + glm::mix(glm::vec2(12 * side, -9), glm::vec2(0, 22), t), glm::mix(15.0F, 3.0F, t),
                  Color(1));
    }
    canvas.stroke(arrow + glm::vec2(0, -12), arrow + glm::vec2(19 * side, 8), 6, Color(1));
  }
  const glm::vec2 solid = corner_of(Icon::solid);
  canvas.rectangle({solid.x + 4, solid.y + 4, cell - 8, cell - 8}, Color(1));
  return filtered(add_texture(assets, canvas.finish()), DTEXL_WRAP_CLAMP_TO_EDGE, DTEXL_MIP_NEAREST);
}

Sprite icon(Icon shape, const Area& place, const Color& color) {
  constexpr float size = cells_across * cell;
  const float inset = shape == Icon::solid ? 24 : 0;
  const glm::vec2 corner = (corner_of(shape) + inset) / size;
  return {place, {corner.x, corner.y, (cell - 2 * inset) / size, (cell - 2 * inset) / size}, color};
}

void draw_number(SpriteBatch& batch, std::uint64_t value, unsigned digits, glm::vec2 corner, float height,
                 const Color& color) {
  for (unsigned i = digits; i-- > 0; value /= 10) {
    const auto digit = static_cast<Icon>(value % 10);
    const float x = corner.x + height * (0.6F * static_cast<float>(i) - 0.2F), drop = height / 20;
    batch.add(icon(digit, {x + drop, corner.y + drop, height, height}, rgb(0x000000, 0.5F)));
    batch.add(icon(digit, {x, corner.y, height, height}, color));
  }
}

void draw_button(SpriteBatch& batch, glm::vec2 centre, int quarter_turns) {
  batch.add(icon(Icon::disc, around(centre, 112, 112), rgb(0x101828, 0.35F)));
  batch.add(icon(Icon::ring, around(centre, 112, 112), rgb(0xffffff, 0.6F)));
  Sprite arrow = icon(Icon::arrow, around(centre, 60, 60), rgb(0xffffff, 0.85F));
  arrow.turn = static_cast<float>(quarter_turns) * std::numbers::pi_v<float> / 2;
  batch.add(arrow);
}

}  // namespace dtexl
