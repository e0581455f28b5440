#include "platform/workload/builtin/city_art.h"

#include <glm/geometric.hpp>

#include "platform/workload/builtin/random.h"

namespace dtexl::city {
namespace {

/// A colour with stains and speckles.
Color worn(const Color& color, const Noise& noise, int x, int y, float amount) {
  return shaded(color, 1 + amount * (noise(x, y) - 0.5F + 0.5F * (chance(x, y) - 0.5F)));
}

void paint_window(Canvas& canvas, const Area& pane, const Color& frame, Random& random) {
  const bool lit = random.below(6) == 0;
  const Color top = rgb(lit ? 0xffe2a0 : 0x8fb2cf), bottom = rgb(lit ? 0xd8944a : 0x24364c);
  canvas.rectangle({pane.x - 2, pane.y - 2, pane.width + 4, pane.height + 4}, frame);
  canvas.paint(pane, [&](int, int y) { return glm::mix(top, bottom, static_cast<float>(y) / pane.height); });
  canvas.rectangle({pane.x, pane.y, pane.width, pane.height * random.between(0, 0.5F)}, rgb(0xe8e0cc, 0.8F));
  canvas.rectangle({pane.x, pane.y, pane.width, 3}, rgb(0x000000, 0.4F));
  canvas.rectangle({pane.x + pane.width / 2 - 1, pane.y, 2, pane.height}, frame);
  canvas.rectangle({pane.x - 4, pane.y + pane.height + 2, pane.width + 8, 3}, shaded(frame, 1.05F));
  canvas.rectangle({pane.x - 4, pane.y + pane.height + 5, pane.width + 8, 3}, rgb(0x000000, 0.3F));
}

/// `pane` is a window's place within its 64 x 64 texels of wall.
template <class Wall>
Bitmap facade(const Area& pane, unsigned frame, const Wall& wall_at) {
  Canvas canvas(256, 256);
  canvas.paint(wall_at);
  Random random(frame);
  for (int y = 0; y < 256; y += 64) {
    for (int x = 0; x < 256; x += 64) {
      paint_window(canvas,
                   {pane.x + static_cast<float>(x), pane.y + static_cast<float>(y), pane.width, pane.height},
                   rgb(frame), random);
    }
  }
  return canvas.finish();
}

Bitmap curtain_wall() {
  Canvas canvas(256, 256);
  canvas.paint([](int x, int y) {
    if (x % 32 < 2 || y % 64 < 2) return rgb(0xb8c4cc);
    return shaded(rgb(y % 64 > 48 ? 0x1c3448 : 0x35688c), 0.8F + 0.4F * chance(x / 32, y / 64));
  });
  return canvas.finish();
}

/// Four shop fronts side by side.
Bitmap shops(const Noise& noise) {
  constexpr unsigned colors[] = {0xc8382e, 0x1f7a5a, 0xe8a020, 0x2858a8};
  Canvas canvas(512, 128);
  canvas.paint([&](int x, int y) { return worn(rgb(0xb0a698), noise, x, y, 0.3F); });
  Random random(7);
  float x = 0;
  for (const unsigned color : colors) {
    canvas.rectangle({x + 6, 8, 116, 26}, rgb(color));
    for (int letter = 0; letter < 7; ++letter) {
      const glm::vec2 at(x + 24 + 13 * static_cast<float>(letter), 26);
      canvas.stroke(at, at - glm::vec2{0, random.between(6, 11)}, 1.5F, rgb(0xfff8e8));
      canvas.ellipse(at + glm::vec2{3, random.between(-9, -1)}, {3.5F, 2}, rgb(0xfff8e8));
    }
    canvas.paint({x + 8, 40, 112, 78}, [&](int u, int v) {
      if (u < 2 || u > 109 || u / 3 == 25 || v < 2 || (u < 75 && v > 66)) return rgb(0x26221f);
      return glm::mix(rgb(0x3a3430), rgb(0xf0c070), static_cast<float>(v) / 90);
    });
    for (int ware = 0; ware < 9; ++ware) {
      const Area box{x + random.between(12, 70), ware % 2 ? 70.0F : 93.0F, random.between(5, 11), 14};
      canvas.rectangle(box, rgb(colors[random.below(4)], 0.8F));
    }
    x += 128;
  }
  return canvas.finish();
}

/// The whole width of a street, along which it repeats.
Bitmap road(const Noise& noise) {
  Canvas canvas(512, 512);
  canvas.paint([&](int x, int y) {
    const float tyre_tracks =
        1 - 0.008F * static_cast<float>(std::max(0, 14 - std::abs(std::abs(x % 128 - 64) - 26)));
    const int from_centre = std::abs(2 * x - 511) / 2;
    Color color = shaded(rgb(0x64656c), tyre_tracks);
    if (from_centre >= 3 && from_centre < 8) color = rgb(0xe0b030);
    if ((std::abs(from_centre - 124) < 3 && y % 256 < 100) || std::abs(from_centre - 243) < 3)
      color = rgb(0xdcdcd4);
    return worn(color, noise, x, y, 0.25F);
  });
  canvas.disc({330, 200}, 13, rgb(0x38363a));
  canvas.disc({330, 200}, 10, rgb(0x555050));
  return canvas.finish();
}

/// A spray of leaves, with gaps between them.
Bitmap leaves() {
  Canvas canvas(256, 256);
  Random random(11);
  for (int leaf = 0; leaf < 620; ++leaf) {
    const glm::vec2 offset{random.between(-114, 114), random.between(-114, 114)};
    const glm::vec2 tip{random.between(-8, 8), random.between(-8, 8)};
    const float light = static_cast<float>(leaf) / 900 + random.between(0, 0.3F);
    if (glm::length(offset) < 114) {
      canvas.stroke(offset + 128.0F, offset + tip + 128.0F, 4.5F,
                    glm::mix(rgb(0x28541e), rgb(0x9cc850), light));
    }
  }
  return canvas.finish();
}

Bitmap sky(const Noise& noise) {
  Canvas canvas(1024, 256);
  canvas.paint([&](int x, int y) {
    const float down = static_cast<float>(y) / 255;
    const Color clear =
        glm::mix(glm::mix(rgb(0x2a62c0), rgb(0x8cc0ec), down), rgb(haze), down * down * down * down);
    const auto cloud_at = [&](int row) {
      return 0.6F * noise(x / 2, row * 2) + 0.4F * noise(x + row / 2 + 90, row * 3);
    };
    const float cloud = cloud_at(y), underside = saturate(0.4F + 7 * (cloud - cloud_at(y + 3)));
    const float cover = saturate(7 * (cloud - 0.52F)) * saturate(5 * (1 - down));
    return glm::mix(clear, glm::mix(rgb(0xffffff), rgb(0xf0d4c4), underside), 0.9F * cover);
  });
  Random random(3);
  for (float x = 0; x < 1016;) {
    const Area tower{x, random.between(222, 248), random.between(4, 11), 40};
    canvas.rectangle(tower, rgb(0xc8bcbc, 0.5F));
    x += tower.width;
  }
  return canvas.finish();
}

template <class ColorAt>
Bitmap square(unsigned side, const ColorAt& color_at) {
  Canvas canvas(side, side);
  canvas.paint(color_at);
  return canvas.finish();
}

}  // namespace

Art paint_art() {
  const Noise noise;
  const auto brick = [&](int x, int y) {
    const int course = y / 4, along = (x + course % 2 * 4) % 256;
    const bool mortar = y % 4 == 0 || along % 8 == 0;
    return worn(mortar ? rgb(0xa89080) : shaded(rgb(0xb05c40), 0.85F + 0.3F * chance(along / 8, course)),
                noise, x, y, 0.3F);
  };
  const auto stucco = [&](int x, int y) {
    return worn(rgb(y % 64 > 60 ? 0xc8bca4 : 0xf0e2c4), noise, x, y, 0.18F);
  };
  const auto panels = [&](int x, int y) {
    return worn(rgb(x % 64 == 0 || y % 64 == 0 ? 0x84848a : 0xc4c4c4), noise, x, y, 0.25F);
  };
  const auto slabs = [&](int x, int y) {
    const bool joint = x % 64 < 2 || y % 64 < 2;
    return worn(shaded(rgb(0xbcb4a8), joint ? 0.65F : 0.92F + 0.14F * chance(x / 64, y / 64)), noise, x, y,
                0.2F);
  };
  return {
      .finishes = {facade({19, 12, 26, 36}, 0xe4dccc, brick), facade({17, 10, 30, 38}, 0xfaf6ee, stucco),
                   facade({6, 16, 52, 30}, 0x50565c, panels), curtain_wall(), shops(noise),
                   square(128, [&](int x, int y) { return worn(rgb(0xe8e8e8), noise, 2 * x, 2 * y, 0.2F); }),
                   square(64,
                          [](int x, int y) {
                            return rgb(std::min({x, y, 63 - x, 63 - y}) < 1 ? 0xb4b4b4 : 0xffffff);
                          }),
                   square(256, slabs), road(noise), leaves()},
      .sky = sky(noise),
      .grain = square(256, [&](int x, int y) { return worn(rgb(0x808080), noise, 4 * x, 4 * y, 0.45F); })};
}

}  // namespace dtexl::city
