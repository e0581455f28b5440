#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>

#include "platform/workload/builtin/builtins.h"
#include "platform/workload/builtin/city_materials.h"
#include "platform/workload/builtin/hud.h"
#include "platform/workload/builtin/random.h"
#include "platform/workload/drawing.h"

namespace dtexl {
namespace city {
namespace {

constexpr double metres_per_frame = 0.8;  // 86 km/h at 30 frames a second
constexpr double sky_radius = 700;
constexpr double furniture_range = 180;

/// False only if the box lies wholly outside one plane of the view.
bool may_be_seen(const Bounds& bounds, const glm::dmat4& to_clip) {
  unsigned outside = 0x3f;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const glm::dvec4 p = to_clip * glm::dvec4(bounds.corner(corner), 1);
    unsigned planes = 0;
    for (int axis = 0; axis < 3; ++axis)
      planes |= ((p[axis] < -p.w ? 1U : 0U) | (p[axis] > p.w ? 2U : 0U)) << 2 * axis;
    outside &= planes;
  }
  return outside == 0;
}

glm::dmat4 placed(const glm::dvec3& position, double turn = 0) {
  return glm::translate(glm::dmat4(1), position) * turn_about_y(turn);
}

/// A street racer, seen from behind the player's car. It drives along -Z for ever, so each frame puts the
/// origin level with the car.
class City : public GeneratedWorkload {
public:
  explicit City(const ScreenConfig& screen)
      : GeneratedWorkload(
            {.name = "builtin:city", .width = screen.width, .height = screen.height, .default_frames = 5}),
        screen_(add_screen(DTEXL_FORMAT_RGBX8, DTEXL_FORMAT_Z24X8)),
        shadow_(
            add_target(std::clamp(std::bit_floor(std::max(screen.width, screen.height)), 64U, 1024U), false)),
        map_(add_target(std::clamp(screen.height / 4, 16U, 512U), true)),
        materials_(assets_, shadow_.depth.image),
        sky_(add_prop(assets_, make_sky(sky_radius))),
        batch_(assets_, screen),
        icons_(add_icons(assets_)) {
    const Color fog = rgb(haze);
    std::copy_n(&fog.r, 4, screen_.color[0].use.clear);
    for (unsigned seed = 0; seed < 8; ++seed) blocks_.push_back(add_prop(assets_, make_block(seed)));
    for (unsigned seed = 0; seed < 3; ++seed)
      furniture_.push_back(add_prop(assets_, make_street_furniture(seed)));
    for (const unsigned paint : {0xe02818, 0xf0c020, 0x2060c0, 0xe8e8e8, 0x208868})
      cars_.push_back(add_prop(assets_, make_car(paint)));
  }

  ResourceId play(unsigned frame, const StepSink& sink) override {
    const double travelled = frame * metres_per_frame;
    const glm::dvec3 player(lane_at(travelled), 0, 0);
    const std::vector<Instance> scene = populate(travelled);

    const glm::dvec3 eye(0.8 * lane_at(travelled - 6), 2.9, 8.4);
    const glm::dmat4 lens =
        perspective(1.0, static_cast<double>(info_.width) / info_.height, 1, 2 * sky_radius);
    const glm::dmat4 from_sun = sun_view();
    const glm::dmat4 to_texture = glm::scale(placed(glm::dvec3(0.5)), {0.5, -0.5, 0.5});
    const Viewpoint camera{lens * glm::lookAt(eye, player + glm::dvec3(0, 2.6, -14), {0, 1, 0}),
                           to_texture * from_sun, eye};
    const glm::dmat4 from_above =
        glm::ortho(-70.0, 70.0, -70.0, 70.0, 1.0, 101.0) *
        glm::lookAt(player + glm::dvec3(0, 100, -30), player + glm::dvec3(0, 0, -30), {0, 0, -1});

    sink(draw_scene(shadow_, Purpose::shadow, {from_sun}, scene));
    sink(draw_scene(map_, Purpose::map, {from_above}, scene));
    Pass pass = draw_scene(screen_, Purpose::screen, camera, scene);
    materials_.draw_sky(pass, sky_.draws[0], Materials::constants(camera, placed({eye.x, 0, eye.z})));
    draw_particles(frame, camera.to_clip, {lens[0][0], lens[1][1]});
    draw_hud(frame);
    batch_.flush(pass, sink);
    sink(std::move(pass));
    return screen_.color[0].image;
  }

private:
  struct Instance {
    const Prop* prop;
    glm::dmat4 world;
  };

  /// A square pass. Without colour, it keeps its depth.
  Pass add_target(unsigned side, bool color) {
    const auto image = [&](dtexl_format format) {
      return assets_.add_image({.format = format, .width = side, .height = side});
    };
    Pass pass{.width = side, .height = side};
    pass.depth = {.image = image(DTEXL_FORMAT_Z16),
                  .use = {.load = DTEXL_LOAD_CLEAR, .store = !color, .clear = {1}}};
    if (color)
      pass.color = {{.image = image(DTEXL_FORMAT_RGBX8), .use = {.load = DTEXL_LOAD_CLEAR, .store = 1}}};
    return pass;
  }

  static double lane_at(double travelled) { return 1.7 + 0.9 * sine(travelled / 23); }

  /// Covers the street ahead.
  static glm::dmat4 sun_view() {
    const glm::dvec3 centre(0, 0, -55);
    return glm::ortho(-60.0, 60.0, -65.0, 65.0, 0.0, 300.0) *
           glm::lookAt(centre + 150.0 * to_sun, centre, {0, 0, -1});
  }

  /// Everything near enough to matter.
  std::vector<Instance> populate(double travelled) const {
    std::vector<Instance> scene{
        {cars_.data(), placed({lane_at(travelled), 0, 0}, -0.12 * cosine(travelled / 23))}};
    const auto first_row = static_cast<std::int64_t>(travelled / block_pitch) - 1;
    for (std::int64_t row = first_row; row < first_row + 9; ++row) {
      // Nearer blocks hide the side streets of distant rows.
      const int columns = row < first_row + 4 ? 2 : 1;
      for (int column = -columns; column < columns; ++column) {
        const glm::dvec3 centre((column + 0.5) * block_pitch, 0,
                                travelled - static_cast<double>(row) * block_pitch - 8);
        const std::uint32_t choice = scramble(static_cast<std::uint32_t>(row), column);
        scene.push_back({&blocks_[choice % blocks_.size()], placed(centre)});
        if (glm::length(centre) < furniture_range)
          scene.push_back({&furniture_[choice % furniture_.size()], placed(centre)});
      }
    }
    constexpr double loop = 240;
    for (unsigned car = 0; car < 12; ++car) {
      const double lane = std::array{5.7, -2.0, -5.7}[car % 3], closing_speed = lane > 0 ? 0.4 : 1.6;
      const double z = std::fmod(travelled * closing_speed + 19 * car + 9 * chance(car), loop) - loop + 14;
      scene.push_back(
          {&cars_[1 + car % (cars_.size() - 1)], placed({lane, 0, z}, lane > 0 ? 0 : std::numbers::pi)});
    }
    return scene;
  }

  /// Culls to the view, and orders the draws by material, then from near to far.
  Pass draw_scene(Pass pass, Purpose purpose, const Viewpoint& viewpoint,
                  const std::vector<Instance>& scene) const {
    std::multimap<double, std::pair<const Prop*, SharedBytes>> seen;
    for (const auto& [prop, world] : scene) {
      if (may_be_seen(prop->bounds, viewpoint.to_clip * world))
        seen.emplace(glm::length(world[3]), std::pair(prop, Materials::constants(viewpoint, world)));
    }
    for (unsigned finish = 0; finish < finish_count; ++finish) {
      for (const auto& [distance, sighting] : seen) {
        const auto& [prop, constants] = sighting;
        materials_.draw(pass, purpose, static_cast<Finish>(finish), prop->draws[finish], constants);
      }
    }
    return pass;
  }

  /// Tyre smoke and the glow of the tail lights.
  void draw_particles(unsigned frame, const glm::dmat4& to_clip, glm::dvec2 focal) {
    Draw style = batch_.style(icons_);
    test_depth(style.state, DTEXL_COMPARE_LESS, false);
    batch_.begin(style);
    const auto puff = [&](const glm::dvec3& at, double diameter, const Color& color) {
      const glm::dvec4 p = to_clip * glm::dvec4(at, 1);
      const glm::vec2 centre = glm::vec2(1 + p.x / p.w, 1 - p.y / p.w) * batch_.size() / 2.0F;
      const glm::vec2 size = glm::vec2(focal * diameter / p.w) * batch_.size() / 2.0F;
      Sprite sprite = icon(Icon::puff, around(centre, size.x, size.y), color);
      sprite.depth = static_cast<float>(p.z / p.w);
      batch_.add(sprite);
    };
    const double lane = lane_at(frame * metres_per_frame);
    constexpr unsigned lifetime = 20;
    for (const int side : {-1, 1}) {
      puff({lane + 0.6 * side - 0.2 * cosine(frame * metres_per_frame / 23), 0.7, 2.3}, 0.9,
           glow(0xff3818, 0.6F));
      for (unsigned age = 0; age < lifetime; ++age) {
        const double t = static_cast<double>(age) / lifetime;
        const glm::dvec3 drift(side * (1.2 * chance(frame - age, side) - 0.2),
                               0.7 * chance(frame - age, side, 1), 1.7);
        puff(glm::dvec3(lane + 0.85 * side, 0.25, 1.7) + drift * t, 0.45 + 1.1 * t,
             rgb(0xe8e4e0, static_cast<float>(0.2 * (1 - t))));
      }
    }
  }

  void draw_hud(unsigned frame) {
    const glm::vec2 size = batch_.size();
    const Area map{28, 28, 176, 176};
    batch_.begin(batch_.style(icons_));
    batch_.add(
        icon(Icon::solid, {map.x - 5, map.y - 5, map.width + 10, map.height + 10}, rgb(0x101828, 0.7F)));
    batch_.begin(batch_.style(filtered(map_.color[0].image, DTEXL_WRAP_CLAMP_TO_EDGE, DTEXL_MIP_NONE)));
    batch_.add({.place = map, .color = rgb(0xd0e0f0, 0.92F)});

    batch_.begin(batch_.style(icons_));
    batch_.add(icon(Icon::arrow, around({map.x + map.width / 2, map.y + map.height * 5 / 7}, 22, 28),
                    rgb(0xff4020)));
    draw_number(batch_, 12840 + std::uint64_t{frame} * 7, 6, {size.x - 210, 26}, 50, rgb(0xffe070));
    batch_.add(icon(Icon::solid, {size.x - 210, 88, 180, 16}, rgb(0x101828, 0.6F)));
    batch_.add(icon(Icon::solid, {size.x - 207, 91, 120 + 50 * static_cast<float>(sine(frame / 40.0)), 10},
                    rgb(0x40d0ff)));
    draw_button(batch_, {84, size.y - 90}, -1);
    draw_button(batch_, {216, size.y - 90}, 1);

    const glm::vec2 dial = size - glm::vec2(120, size.x < 512 ? 260 : 120);  // clear of the buttons
    const double speed = 86 + 3 * sine(frame / 9.0);
    batch_.add(icon(Icon::disc, around(dial, 200, 200), rgb(0x101828, 0.55F)));
    for (int tick = 0; tick <= 24; ++tick) {
      const double angle = (tick - 12) * 0.19;
      Sprite mark = icon(Icon::solid, around(dial + glm::vec2(sine(angle), -cosine(angle)) * 76.0F, 8, 18),
                         tick * 6 < speed ? rgb(0xffa028) : rgb(0xffffff, 0.35F));
      mark.turn = static_cast<float>(angle);
      batch_.add(mark);
    }
    draw_number(batch_, static_cast<std::uint64_t>(speed), 2, dial - glm::vec2(38, 32), 64, Color(1));
  }

  Pass screen_, shadow_, map_;
  Materials materials_;
  Prop sky_;
  std::vector<Prop> blocks_, furniture_, cars_;
  SpriteBatch batch_;
  TextureBinding icons_;
};

}  // namespace
}  // namespace city

std::unique_ptr<Workload> open_city(const WorkloadOptions& options) {
  return GeneratedWorkload::make<city::City>(options.screen);
}

}  // namespace dtexl
