#include "platform/workload/builtin/sprites_art.h"

#include <glm/geometric.hpp>

#include "platform/workload/builtin/random.h"

namespace dtexl::sprites {
namespace {

using glm::vec2;

vec2 within(const Area& area, float x, float y) { return {area.x + x, area.y + y}; }

Bitmap sky(const Noise& noise) {
  Canvas canvas(256, 256);
  canvas.paint([&](int x, int y) {
    const float down = saturate(static_cast<float>(y) / 170 + 0.12F * (noise(x, 3 * y) - 0.5F));
    return glm::mix(glm::mix(rgb(0x3884dc), rgb(0x90d8f4), down), rgb(0xfff0d0), down * down * down);
  });
  return canvas.finish();
}

Bitmap mountains(const Noise& noise) {
  Canvas canvas(1024, 256);
  Random random(5);
  for (int peak = 0; peak < 9; ++peak) {
    const int summit_x = peak * 455 + static_cast<int>(random.below(60));
    const float top = 8 + 11 * static_cast<float>(peak) + random.between(0, 30),
                slope = random.between(0.75F, 1.1F);
    const Color rock = glm::mix(rgb(0x8ca4d4), rgb(0x6484b8), static_cast<float>(peak) / 8);
    for (int dx = -330; dx <= 330; ++dx) {
      const int x = (summit_x + dx + 1024) % 1024;
      const float edge = top + slope * static_cast<float>(std::abs(dx)) + 30 * (noise(x, 29 * peak) - 0.4F);
      const float first = std::max(std::floor(edge), 0.0F);
      canvas.paint({static_cast<float>(x), first, 1, 256}, [&](int, int below) {
        const float y = first + static_cast<float>(below),
                    rough = noise(2 * x, static_cast<unsigned>(y) + 40 * peak) - 0.5F;
        Color color = glm::mix(rock, rgb(0xf4f8ff), saturate((88 + 90 * rough - y) / 2));
        color = shaded(color, 0.86F + 0.14F * saturate(static_cast<float>(dx) + (y - top) * 1.6F * rough));
        return glm::mix(color, rgb(0xc8e4ec), saturate((y - 110) / 170)) * saturate(y + 1 - edge);
      });
    }
  }
  return canvas.finish();
}

/// Three rows of firs on rolling ground.
Bitmap forest(const Noise& noise) {
  Canvas canvas(1024, 256);
  Random random(9);
  unsigned row = 0;
  for (const unsigned hex : {0x7cb8b0, 0x54a08c, 0x388468}) {
    const auto ground = [&](int x) {
      return 50 + 44 * static_cast<float>(row) + 35 * (noise(x / 4, 70 * row) + noise(x / 4 + 1, 70 * row));
    };
    for (int x = 0; x < 1024; ++x)
      canvas.rectangle({static_cast<float>(x), ground(x), 1, row == 2 ? 256.0F : 90.0F}, rgb(hex));
    for (int x = 0; x < 1024; x += 8 + static_cast<int>(random.below(18))) {
      const float height = random.between(34, 62), tip = ground(x) + 10 - height;
      const Color color = shaded(rgb(hex), random.between(0.92F, 1.04F));
      for (const int left : {x - 20, x - 20 - 1024, x - 20 + 1024}) {
        canvas.paint({static_cast<float>(left), tip, 40, height}, [&](int u, int v) {
          const float reach = 0.2F * static_cast<float>(v) + 0.45F * static_cast<float>(v % 10);
          return color * saturate(reach - static_cast<float>(std::abs(u - 20)) + 0.5F);
        });
      }
    }
    ++row;
  }
  return canvas.finish();
}

Bitmap ripples(const Noise& noise) {
  Canvas canvas(256, 256);
  canvas.paint([&](int x, int y) {
    return Color(noise(x, 2 * y), noise(x + 99, 2 * y + 50),
                 saturate(1 - 28 * std::abs(noise(x + 40, y) - 0.58F)), 1);
  });
  return canvas.finish();
}

/// A mass of round tufts within an ellipse, lighter toward the top right.
void paint_tufts(Canvas& canvas, vec2 centre, vec2 radii, float tuft, unsigned dark, unsigned light,
                 int count) {
  Random random(dark);
  canvas.ellipse(centre, radii, rgb(dark));
  for (int i = 0; i < count; ++i) {
    const vec2 offset{random.between(-1, 1), random.between(-1, 1)};
    if (glm::length(offset) > 1) continue;
    const float lit = saturate(0.45F + 0.2F * offset.x - 0.4F * offset.y + random.between(-0.12F, 0.12F));
    canvas.disc(centre + offset * radii, tuft * random.between(0.6F, 1),
                glm::mix(rgb(dark), rgb(light), lit));
  }
}

void paint_plants(Canvas& canvas) {
  canvas.stroke(within(tree, 128, 304), within(tree, 124, 150), 13, rgb(0x5c3c24));
  canvas.stroke(within(tree, 134, 304), within(tree, 130, 150), 5, rgb(0x845834));
  canvas.stroke(within(tree, 126, 240), within(tree, 78, 170), 6, rgb(0x5c3c24));
  canvas.stroke(within(tree, 128, 225), within(tree, 180, 165), 6, rgb(0x6c482c));
  paint_tufts(canvas, within(tree, 128, 110), {102, 86}, 18, 0x1c6430, 0x98dc48, 330);
  paint_tufts(canvas, within(bush, 128, 72), {104, 38}, 14, 0x20703c, 0x84d450, 220);
  paint_tufts(canvas, within(cloud, 128, 64), {92, 26}, 30, 0xd4e4f8, 0xffffff, 36);

  Random random(2);
  for (int blade = 0; blade < 15; ++blade) {
    const float lean = random.between(-52, 52), height = random.between(60, 116);
    const Color color = glm::mix(rgb(0x0c3820), rgb(0x2c7c34), static_cast<float>(blade) / 14);
    const auto point = [&](float t) {
      return within(fern, 64 + lean * (0.3F + 0.7F * t * t), 120 - height * t);
    };
    for (int i = 0; i < 8; ++i) {
      const float t = static_cast<float>(i) / 8;
      canvas.stroke(point(t), point(t + 0.125F), 4.5F - 4 * t, color);
    }
  }
  canvas.stroke(within(flower, 32, 60), within(flower, 32, 24), 2, rgb(0x2c8434));
  for (const vec2 petal : {vec2(0, -10), vec2(10, -3), vec2(6, 8), vec2(-6, 8), vec2(-10, -3)}) {
    canvas.disc(within(flower, 32, 22) + petal, 7, rgb(0xfff0f8));
  }
  canvas.disc(within(flower, 32, 22), 6, rgb(0xffc020));
  canvas.stroke(within(mushroom, 64, 110), within(mushroom, 64, 64), 14, rgb(0xf4e4c8));
  canvas.ellipse(within(mushroom, 64, 54), {54, 30}, rgb(0xa82424));
  canvas.ellipse(within(mushroom, 66, 49), {49, 26}, rgb(0xe84434));
  for (const vec2 spot : {vec2(38, 52), vec2(66, 38), vec2(92, 54)})
    canvas.disc(within(mushroom, spot.x, spot.y), 8, rgb(0xfff4e4));
}

void paint_eyes(Canvas& canvas, vec2 centre, float radius, float gaze) {
  for (const float side : {-1.1F, 1.1F}) {
    canvas.ellipse(centre + vec2(side * radius, 0), {radius, 1.25F * radius}, rgb(0xffffff));
    canvas.disc(centre + vec2((side + gaze) * radius, 0), radius / 2, rgb(0x201828));
  }
}

void paint_actors(Canvas& canvas) {
  for (const float x : {44.0F, 76.0F}) canvas.ellipse(within(hero, x, 28), {11, 22}, rgb(0xc85418));
  canvas.disc(within(hero, 64, 76), 47, rgb(0x70280c));
  canvas.disc(within(hero, 64, 76), 44, rgb(0xf8882c));
  canvas.ellipse(within(hero, 72, 98), {27, 19}, rgb(0xffe4b8));
  paint_eyes(canvas, within(hero, 78, 64), 10, 0.35F);
  canvas.ellipse(within(foot, 32, 32), {26, 14}, rgb(0x70280c));

  canvas.ellipse(within(slime, 32, 40), {29, 21}, rgb(0x542484));
  canvas.ellipse(within(slime, 33, 38), {26, 18}, rgb(0xa058e0));
  paint_eyes(canvas, within(slime, 26, 36), 6, -0.35F);

  canvas.disc(within(coin, 32, 32), 28, rgb(0xb87408));
  canvas.disc(within(coin, 32, 32), 24, rgb(0xffd430));
  canvas.stroke(within(coin, 32, 21), within(coin, 32, 43), 4, rgb(0xe09c10));
}

void paint_tiles(Canvas& canvas, const Noise& noise) {
  for (const Area& tile : {turf, soil}) {
    canvas.paint({tile.x - 16, tile.y - 16, 128, 128}, [&](int margin_x, int margin_y) {
      const int x = (margin_x + 80) % 96, y = (margin_y + 80) % 96;
      const float grain = noise(x * 8 / 3, y * 8 / 3);
      const auto fringe = static_cast<float>(46 + std::abs(x % 16 - 8) - margin_y);
      const Color earth =
          shaded(rgb(grain > 0.6F ? 0xa47c50 : 0x84542c), 0.75F + 0.4F * grain + 0.1F * chance(x, y));
      if (tile.x != turf.x) return earth;
      const Color grass = shaded(glm::mix(rgb(0x3c9c34), rgb(0x94e048), saturate(fringe / 34)),
                                 0.94F + 0.12F * chance(x, y / 4));
      return glm::mix(shaded(earth, fringe > -6 ? 0.7F : 1), grass, saturate(fringe));
    });
  }
  canvas.paint({crate.x + 4, crate.y + 4, 56, 56}, [&](int x, int y) {
    const int from_edge = std::min({x, y, 55 - x, 55 - y});
    const bool frame = from_edge < 7 || std::abs(x - y) < 5;
    return shaded(rgb(frame ? 0xd09850 : 0x9c6830),
                  from_edge < 2 || (!frame && x % 11 == 0) ? 0.6F : 0.8F + 0.4F * noise(8 * x, y));
  });
}

}  // namespace

Art paint_art() {
  const Noise noise;
  Canvas atlas(static_cast<unsigned>(atlas_side), static_cast<unsigned>(atlas_side));
  paint_plants(atlas);
  paint_actors(atlas);
  paint_tiles(atlas, noise);
  return {sky(noise), mountains(noise), forest(noise), ripples(noise), atlas.finish()};
}

}  // namespace dtexl::sprites
