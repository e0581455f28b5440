#include <cmath>

#include "platform/workload/builtin/builtins.h"
#include "platform/workload/builtin/hud.h"
#include "platform/workload/builtin/random.h"
#include "platform/workload/builtin/sprites_art.h"
#include "platform/workload/drawing.h"
#include "platform/workload/program_text.h"
#include "platform/workload/space.h"

namespace dtexl {
namespace sprites {
namespace {

constexpr double units_per_frame = 9;
constexpr float tile = 80;
constexpr float water_level = 664;

/// Two layers of ripples drift apart, and bend a reflection of the mountains. CONST[0] is the drift.
constexpr const char* water_program = R"(
    ADD $uv.xy, IN[1], CONST[0]
    TEX $near, $uv, SAMP[0], 2D
    MAD $uv.xy, IN[1], {1.7}, -CONST[0]
    TEX $far, $uv, SAMP[0], 2D
    ADD $wave.xyz, $near, $far
    MAD $uv.xy, IN[1], {0.25, -0.6, 0, 0}, {0, 0.75, 0, 0}
    MAD $uv.xy, $wave, {0.04, 0.15, 0, 0}, $uv
    TEX $color, $uv, SAMP[1], 2D
    MAD $color, $color, {0.2, 0.25, 0.2, 0}, {0.02, 0.24, 0.44, 0.78}
    MAD $color, $wave.zzzz, {0.17}, $color
    MUL OUT[0], $color, IN[2])";

constexpr const char* cut_out_program = R"(
    TEX $texel, IN[1], SAMP[0], 2D
    ADD $cut.x, $texel.wwww, {-0.5}
    KILL_IF $cut.xxxx
    MUL OUT[0], $texel, IN[2])";

float wave(double radians) { return static_cast<float>(sine(radians)); }

/// The top of the ground in a column of tiles. It is below the water where there is a gap.
float ground_at(std::uint32_t column) {
  if (column % 17 >= 14) return SpriteBatch::height;
  const unsigned steps = scramble(column / 4, 1) % 5 / 2;
  return 592 - static_cast<float>(steps) * tile / 2;
}

/// A side-scrolling platform game, painted from back to front with no depth buffer.
class Sprites : public GeneratedWorkload {
public:
  explicit Sprites(const ScreenConfig& screen)
      : GeneratedWorkload(
            {.name = "builtin:sprites", .width = screen.width, .height = screen.height, .default_frames = 5}),
        screen_(add_screen(DTEXL_FORMAT_RGBX8, DTEXL_FORMAT_NONE)),
        batch_(assets_, screen),
        icons_(batch_.style(add_icons(assets_))) {
    Art art = paint_art();
    const auto style = [&](Bitmap& bitmap, dtexl_wrap down) {
      TextureBinding texture =
          filtered(add_texture(assets_, std::move(bitmap)), DTEXL_WRAP_REPEAT, DTEXL_MIP_NEAREST);
      texture.sampler.wrap[1] = down;
      return batch_.style(texture);
    };
    sky_ = style(art.sky, DTEXL_WRAP_CLAMP_TO_EDGE);
    mountains_ = style(art.mountains, DTEXL_WRAP_CLAMP_TO_EDGE);
    forest_ = style(art.forest, DTEXL_WRAP_CLAMP_TO_EDGE);
    water_ = style(art.ripples, DTEXL_WRAP_REPEAT);
    water_.fragment.program = assets_.add_program(fragment_program(water_program));
    water_.fragment.textures.push_back(mountains_.fragment.textures[0]);
    atlas_ = tiles_ = cut_out_ = style(art.atlas, DTEXL_WRAP_CLAMP_TO_EDGE);
    cut_out_.fragment.program = assets_.add_program(fragment_program(cut_out_program));
    for (Draw* opaque : {&sky_, &tiles_, &cut_out_}) opaque->state.blend.targets[0].enable = 0;
  }

  ResourceId play(unsigned frame, const StepSink& sink) override {
    frame_ = frame;
    draw_distance();
    draw_level();
    draw_hero();
    draw_foreground();
    draw_hud();
    Pass pass = screen_;
    batch_.flush(pass, sink);
    sink(std::move(pass));
    return screen_.color[0].image;
  }

private:
  /// How far a layer has moved. Distant layers have a small `speed`.
  double scrolled(double speed) const { return (frame_ * units_per_frame + 4000) * speed; }

  /// Calls `visit(slot, x)` for each slot of a layer that is on the screen or within `margin` of it.
  template <class Visit>
  void for_slots(double speed, double spacing, double margin, const Visit& visit) const {
    for (auto slot = static_cast<std::int64_t>(std::floor((scrolled(speed) - margin) / spacing));; ++slot) {
      const double x = static_cast<double>(slot) * spacing - scrolled(speed);
      if (x > batch_.size().x + margin) return;
      visit(static_cast<std::uint32_t>(slot), static_cast<float>(x));
    }
  }

  void add(const Area& texels, const Area& place, const Color& color = Color(1), float turn = 0) {
    batch_.add({place,
                {texels.x / atlas_side, texels.y / atlas_side, texels.width / atlas_side,
                 texels.height / atlas_side},
                color,
                turn});
  }

  /// Stands a thing on a point, and sinks it a little.
  void stand(const Area& texels, glm::vec2 base, float scale, const Color& color = Color(1), float turn = 0) {
    const float width = texels.width * scale, height = texels.height * scale;
    add(texels, {base.x - width / 2, base.y - 0.92F * height, width, height}, color, turn);
  }

  /// A band across the screen, whose texture repeats every `period` units.
  void draw_strip(const Draw& style, double speed, float period, float top, float height) {
    batch_.begin(style);
    const auto first = static_cast<float>(std::fmod(scrolled(speed) / period, 1.0));
    batch_.add({{0, top, batch_.size().x, height}, {first, 0, batch_.size().x / period, 1}});
  }

  void draw_distance() {
    draw_strip(sky_, 0.02, 2048, 0, SpriteBatch::height);
    const glm::vec2 sun(0.72F * batch_.size().x, 130);
    batch_.begin(icons_);
    batch_.add(icon(Icon::puff, around(sun, 520, 520), glow(0xffd890, 0.45F)));
    batch_.add(icon(Icon::disc, around(sun, 96, 96), rgb(0xfffce8)));
    batch_.begin(atlas_);
    for_slots(0.07, 330, 400, [&](std::uint32_t slot, float x) {
      stand(cloud, {x + 160 * chance(slot, 2), 130 + 170 * chance(slot, 3)}, 0.7F + 0.7F * chance(slot, 4),
            Color(0.9F));
    });
    draw_strip(mountains_, 0.14, 1536, 150, 384);
    draw_strip(forest_, 0.32, 1536, 384, 384);
    batch_.begin(atlas_);
    for_slots(0.6, 170, 300, [&](std::uint32_t slot, float x) {
      const Color misty = rgb(0x98c0c0);
      if (chance(slot, 5) < 0.55F)
        stand(tree, {x + 90 * chance(slot, 6), 670}, 0.7F + 0.35F * chance(slot, 7), misty);
      stand(bush, {x, 690}, 0.9F + 0.4F * chance(slot, 8), misty);
    });
  }

  void draw_level() {
    batch_.begin(atlas_);
    for_slots(1, tile, 240, [&](std::uint32_t column, float x) {
      const glm::vec2 base(x + tile / 2, ground_at(column));
      if (base.y > water_level) return;
      switch (scramble(column, 9) % 10) {
        case 0:
          stand(tree, base, 1.1F + 0.3F * chance(column), Color(1), 0.015F * wave(frame_ / 14.0 + column));
          break;
        case 1: stand(bush, base + glm::vec2(0, 10), 0.5F); break;
        case 2: stand(mushroom, base, 0.55F); break;
        case 3: stand(crate, base, 1.1F); break;
        case 4: stand(slime, base + glm::vec2(16 * wave(frame_ / 8.0 + column), 0), 1.1F); break;
        case 5:
        case 6: stand(flower, base, 0.7F); break;
        default: break;
      }
    });
    const auto has_platform = [](std::uint32_t column) { return column % 17 >= 13 || column % 17 / 3 == 2; };
    const auto platform_at = [](std::uint32_t column) { return column % 17 >= 13 ? 420.0F : 320.0F; };
    batch_.begin(tiles_);
    for_slots(1, tile, 0, [&](std::uint32_t column, float x) {
      const float top = ground_at(column);
      for (int row = 0; top + tile * static_cast<float>(row) < SpriteBatch::height; ++row) {
        add(row == 0 ? turf : soil, {x, top + tile * static_cast<float>(row), tile, tile});
      }
      if (has_platform(column))
        add({turf.x, turf.y, turf.width, 0.7F * turf.height}, {x, platform_at(column), tile, 0.7F * tile});
    });
    for_slots(1, tile, 0, [&](std::uint32_t column, float x) {
      if (!has_platform(column)) return;
      const glm::vec2 centre(x + tile / 2, platform_at(column) - 50 + 6 * wave(frame_ / 5.0 + column));
      batch_.begin(icons_);
      batch_.add(icon(Icon::puff, around(centre, 100, 100), glow(0xffc040, 0.35F)));
      batch_.begin(atlas_);
      add(coin, around(centre, 12 + 36 * std::abs(wave(frame_ / 6.0 + 0.5 * column)), 48));
    });
  }

  /// Where the hero is on the screen at a time in frames. It bounds along, above the highest ground.
  glm::vec2 hero_at(double time) const {
    return {0.3F * batch_.size().x, 462 - 110 * std::abs(wave(time / 9 + 0.8))};
  }

  void draw_hero() {
    batch_.begin(icons_);
    constexpr unsigned sparks = 60;
    for (unsigned i = 0; i < sparks; ++i) {
      const unsigned age = i / 2, spark = 2 * (frame_ - age) + i % 2;
      const float t = static_cast<float>(i) / sparks, size = 16 + 44 * chance(spark, 12);
      const glm::vec2 drift(-units_per_frame * age - 20, 20 + 110 * t * (chance(spark, 11) - 0.5F));
      batch_.add(icon(Icon::puff, around(hero_at(static_cast<double>(frame_) - age) + drift, size, size),
                      glow(0xffb050, 0.8F * (1 - t))));
    }
    batch_.begin(atlas_);
    const glm::vec2 centre = hero_at(frame_);
    for (const float side : {-1.0F, 1.0F})
      add(foot, around(centre + glm::vec2(side * 22 * wave(frame_ / 2.0 + 1), 50), 44, 44));
    add(hero, around(centre, 108, 108), Color(1), 0.15F * wave(frame_ / 4.5));
  }

  void draw_foreground() {
    Draw water = water_;
    const auto drift = static_cast<float>(frame_ % 500) / 500;
    water.fragment.constants = share_bytes(std::vector{drift, drift, 0.0F, 0.0F});
    draw_strip(water, 1, 512, water_level, SpriteBatch::height - water_level);

    batch_.begin(cut_out_);
    for_slots(1.4, 90, 140, [&](std::uint32_t slot, float x) {
      if (chance(slot / 3, 13) < 0.5F)
        stand(fern, {x, 785}, 0.9F + 0.8F * chance(slot, 14), Color(1), 0.06F * wave(frame_ / 7.0 + slot));
    });
    batch_.begin(icons_);
    for_slots(0.8, 520, 400, [&](std::uint32_t slot, float x) {
      Sprite sunbeam =
          icon(Icon::puff, around({x, 200}, 90 + 120 * chance(slot, 15), 1000), glow(0xfff0c0, 0.13F));
      sunbeam.turn = 0.45F;
      batch_.add(sunbeam);
    });
    for_slots(1.2, 36, 20, [&](std::uint32_t slot, float x) {
      const float size = 8 + 12 * chance(slot, 16),
                  y = 200 + 500 * chance(slot, 17) + 14 * wave(frame_ / 11.0 + slot);
      batch_.add(icon(Icon::puff, around({x, y}, size, size), glow(0xffffc0, 0.6F)));  // pollen
    });
  }

  void draw_hud() {
    const glm::vec2 size = batch_.size();
    batch_.begin(icons_);
    for (int life = 0; life < 3; ++life) {
      const glm::vec2 centre(52 + 56 * life, 52);
      batch_.add(icon(Icon::heart, around(centre, 60, 60), rgb(0xffffff)));
      batch_.add(icon(Icon::heart, around(centre, 50, 50), rgb(life < 2 ? 0xf03048 : 0x586078)));
    }
    draw_number(batch_, 37 + frame_ / 20, 3, {size.x - 124, 26}, 52, Color(1));
    draw_button(batch_, {84, size.y - 84}, -1);
    draw_button(batch_, {216, size.y - 84}, 1);
    draw_button(batch_, size - 84.0F, 0);
    batch_.begin(atlas_);
    add(coin, around({size.x - 158, 52}, 52, 52));
  }

  Pass screen_;
  SpriteBatch batch_;
  Draw icons_, sky_, mountains_, forest_, water_, atlas_, tiles_, cut_out_;
  unsigned frame_ = 0;
};

}  // namespace
}  // namespace sprites

std::unique_ptr<Workload> open_sprites(const WorkloadOptions& options) {
  return GeneratedWorkload::make<sprites::Sprites>(options.screen);
}

}  // namespace dtexl
