#include "platform/workload/builtin/city_models.h"

#include <numbers>

#include "platform/workload/builtin/random.h"

namespace dtexl::city {
namespace {

using glm::vec2;
using glm::vec3;

constexpr float kerb = (block_pitch - street_width) / 2;  ///< From the middle of a block.
constexpr float kerb_height = 0.15F;
constexpr float floor_height = 3.2F, shop_height = 4.2F;

/// Corners run counter-clockwise from the bottom left, as seen from the front.
void add_quad(Model& model, Finish finish, const std::array<vec3, 4>& corners, const Area& uv,
              const Color& color, vec3 normal = vec3(0)) {
  if (normal == vec3(0)) normal = glm::cross(corners[2] - corners[0], corners[3] - corners[1]);
  const glm::i8vec4 packed(glm::round(glm::normalize(normal) * 127.0F), 0);
  Mesh& mesh = model.meshes[static_cast<unsigned>(finish)];
  for (const unsigned corner : {0, 1, 2, 0, 2, 3})
    mesh.indices.push_back(static_cast<std::uint16_t>(mesh.vertices.size() + corner));
  const vec2 within[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
  for (unsigned i = 0; i < 4; ++i) {
    mesh.vertices.push_back(
        {corners[i], packed, vec2(uv.x, uv.y) + within[i] * vec2(uv.width, uv.height), to_bytes(color)});
    model.bounds.include(corners[i]);
  }
}

/// A level rectangle: its centre, and half its size along X and Z.
struct Slab {
  vec3 centre;
  vec2 half;

  std::array<vec3, 4> corners() const {
    return {centre + vec3(-half.x, 0, half.y), centre + vec3(half.x, 0, half.y),
            centre + vec3(half.x, 0, -half.y), centre + vec3(-half.x, 0, -half.y)};
  }
  Slab raised(float height, float growth = 0) const { return {centre + vec3(0, height, 0), half + growth}; }
};

void add_floor(Model& model, Finish finish, const Slab& slab, const Color& color) {
  const vec2 repeats = finish == Finish::car ? vec2(1) : slab.half / 2.0F;
  add_quad(model, finish, slab.corners(), {0, 0, repeats.x, repeats.y}, color);
}

/// The texture repeats every `tile` metres, stretched to fit a whole number of its windows. With no tile, it
/// fits once.
void add_walls(Model& model, Finish finish, const Slab& bottom, const Slab& top, const Color& color,
               vec2 tile = vec2(0)) {
  const std::array<vec3, 4> low = bottom.corners(), high = top.corners();
  for (unsigned side = 0, next = 1; side < 4; ++side, next = (side + 1) % 4) {
    const vec2 size(glm::distance(low[side], low[next]), top.centre.y - bottom.centre.y);
    const vec2 repeats =
        tile == vec2(0) ? vec2(1) : glm::round(size / tile * windows_across) / windows_across;
    const float first =
        tile == vec2(0)
            ? 0
            : static_cast<float>(side + static_cast<unsigned>(std::abs(low[side].z))) / windows_across;
    add_quad(model, finish, {low[side], low[next], high[next], high[side]}, {first, 0, repeats.x, repeats.y},
             color);
  }
}

void add_box(Model& model, const Slab& base, float height, const Color& color,
             Finish finish = Finish::plain) {
  add_walls(model, finish, base, base.raised(height), color);
  add_floor(model, finish, base.raised(height), color);
}

/// A box that is also seen from below.
void add_ledge(Model& model, const Slab& base, float height, const Color& color) {
  add_box(model, base, height, color);
  add_floor(model, Finish::plain, {base.centre, base.half * vec2(-1, 1)}, color);
}

void add_building(Model& model, Slab lot, Random& random) {
  constexpr unsigned tints[] = {0xffffff, 0xffe4cc, 0xe0ecff, 0xffd4c8, 0xe8f4dc};
  constexpr unsigned awnings[] = {0xc8382e, 0x1f7a5a, 0xe8a020};
  const auto finish = static_cast<Finish>(random.below(4));
  const Color tint = rgb(tints[random.below(5)]), trim = tint * rgb(0xdcd4c4);
  const bool tower = finish == Finish::glass || finish == Finish::concrete;

  add_walls(model, Finish::shops, lot, lot.raised(shop_height), Color(1), {19, shop_height});
  add_ledge(model, lot.raised(shop_height, 0.35F), 0.3F, trim);
  if (!tower)
    add_ledge(model, {lot.centre + vec3(0, 2.9F, 0), lot.half + vec2(1.3F, -2)}, 0.25F,
              rgb(awnings[random.below(3)]));
  lot = lot.raised(shop_height + 0.3F);

  for (unsigned tier = 0; tier < (tower ? 2U : 1U); ++tier) {
    const unsigned floors = 2 + random.below(tower ? 6 : 4);
    const float height = floor_height * static_cast<float>(floors);
    add_walls(model, finish, lot, lot.raised(height), tint, vec2(floor_height * windows_across));
    for (unsigned floor = 1; finish == Finish::stucco && floor < floors; ++floor) {
      const Slab level = lot.raised(floor_height * static_cast<float>(floor));
      add_ledge(model, {level.centre, vec2(lot.half.x + 0.9F, 3)}, 0.8F, trim);  // balconies
    }
    add_ledge(model, lot.raised(height, 0.4F), 0.6F, trim);
    lot = lot.raised(height + 0.6F, -1.5F);
  }
  for (int i = 0; i < 2; ++i) {
    const Slab plant{lot.centre + vec3{random.between(-2, 2), 0, random.between(-2, 2)}, vec2(1.1F)};
    add_box(model, plant, random.between(1, 3), rgb(0x9098a0));
  }
}

void add_streets(Model& model) {
  constexpr float middle = -block_pitch / 2, half = street_width / 2;
  const Area length{0, 0, 1, 2 * kerb / street_width};
  add_quad(model, Finish::road, Slab{{middle, 0, 0}, {half, kerb}}.corners(), length, Color(1));
  std::array<vec3, 4> across = Slab{{0, 0, middle}, {kerb, half}}.corners();
  std::rotate(across.begin(), across.begin() + 1, across.end());
  add_quad(model, Finish::road, across, length, Color(1));
  // The crossing repeats a lane, which has no markings.
  for (int lane = 0; lane < 6; ++lane) {
    const float x = middle + half * (static_cast<float>(2 * lane - 5) / 6);
    add_quad(model, Finish::road, Slab{{x, 0, middle}, {half / 6, half}}.corners(), {0.05F, 0, 0.17F, 1},
             Color(1));
  }
  for (int stripe = -6; stripe <= 6; ++stripe) {
    for (const float z : {-kerb + 1.6F, kerb - 1.6F}) {
      add_floor(model, Finish::plain, {{middle + 1.15F * static_cast<float>(stripe), 0.02F, z}, {0.3F, 1.5F}},
                rgb(0xf0f0e8));
    }
  }
}

void add_tree(Model& model, const vec3& foot, Random& random) {
  const float radius = random.between(1.5F, 2.2F);
  const Color tint = rgb(random.below(5) == 0 ? 0xffc878 : 0xffffff);
  const vec3 crown = foot + vec3(0, 2.6F + radius, 0);
  add_walls(model, Finish::plain, {foot, vec2(0.17F)}, {crown, vec2(0.08F)}, rgb(0x5c4430));
  for (int card = 0; card < 16; ++card) {
    const vec3 out{random.between(-1, 1), random.between(-0.8F, 1), random.between(-1, 1)};
    const glm::mat3 turn(turn_about_y(random.between(0, 6.3F)));
    const vec3 centre = crown + out * (0.62F * radius), right = turn[0] * (0.72F * radius);
    const vec3 up = (turn[1] + turn[2] * random.between(-0.6F, 0.6F)) * (0.66F * radius);
    // Normals point out of the crown, so that it is lit as one round thing.
    add_quad(model, Finish::leaves,
             {centre - right - up, centre + right - up, centre + right + up, centre - right + up},
             {0, 0, 1, 1}, tint, out + vec3(0, 0.9F, 0));
  }
}

void add_lamp(Model& model, const vec3& foot, const vec3& to_street) {
  const Color iron = rgb(0x38424c);
  const vec2 arm(std::abs(to_street.x), std::abs(to_street.z));
  add_box(model, {foot, vec2(0.14F)}, 0.9F, iron);
  add_box(model, {foot, vec2(0.07F)}, 6.5F, iron);
  add_ledge(model, {foot + to_street + vec3(0, 6.4F, 0), arm + 0.05F}, 0.1F, iron);
  add_ledge(model, {foot + 2.0F * to_street + vec3(0, 6.25F, 0), arm * 0.25F + 0.16F}, 0.15F, rgb(0xfff4d0));
  add_box(model, {foot - 2.0F * to_street, vec2(arm.y, arm.x) * 0.6F + 0.25F}, 0.45F,
          rgb(0x8a5c34));  // a bench
}

}  // namespace

Model make_block(unsigned seed) {
  Model model;
  Random random(seed);
  add_streets(model);
  const Slab pavement{{0, 0, 0}, vec2(kerb)};
  add_walls(model, Finish::plain, pavement, pavement.raised(kerb_height), rgb(0xc8c8c4));
  add_floor(model, Finish::paving, pavement.raised(kerb_height), Color(1));
  for (int lot = 0; lot < 9; ++lot) {
    const vec3 centre(glm::ivec3(lot % 3 - 1, 0, lot / 3 - 1) * 13);
    if (lot != 4 && random.below(7) != 0) {
      add_building(
          model, {centre + vec3(0, kerb_height, 0), {random.between(5.4F, 6.3F), random.between(5.6F, 6.3F)}},
          random);
    } else {
      add_box(model, {centre, vec2(5.5F)}, 0.4F, rgb(0x5c9440));
      for (const float offset : {-2.5F, 2.5F}) add_tree(model, centre + vec3(offset, 0, offset), random);
    }
  }
  return model;
}

Model make_street_furniture(unsigned seed) {
  Model model;
  Random random(seed);
  for (const vec3 out : {vec3(1, 0, 0), vec3(-1, 0, 0), vec3(0, 0, 1), vec3(0, 0, -1)}) {
    for (int i = -3; i <= 3; ++i) {
      const vec3 foot = out * (kerb - 1) + vec3(out.z, 0, -out.x) * (6.5F * static_cast<float>(i)) +
                        vec3(0, kerb_height, 0);
      if (i % 2 != 0) {
        add_tree(model, foot, random);
      } else {
        add_lamp(model, foot, out);
      }
    }
  }
  return model;
}

Model make_car(unsigned paint) {
  Model model;
  const Color body = rgb(paint), black = rgb(0x18181c);
  const Slab sill{{0, 0.28F, 0}, {0.88F, 2.05F}}, waist = sill.raised(0.32F, 0.08F),
                                                  bonnet = sill.raised(0.62F, -0.05F);
  const Slab cabin{{0, 0.9F, 0.25F}, {0.78F, 1.25F}}, roof{{0, 1.32F, 0.25F}, {0.62F, 0.6F}};
  add_walls(model, Finish::car, sill, waist, body);
  add_walls(model, Finish::car, waist, bonnet, body);
  add_floor(model, Finish::car, bonnet, body);
  add_walls(model, Finish::car, cabin, roof, rgb(0x182430));
  add_box(model, roof, 0.04F, body, Finish::car);
  add_box(model, {{0, 1.1F, 1.9F}, {0.9F, 0.14F}}, 0.04F, black, Finish::car);  // a spoiler
  add_box(model, {{0, 0.24F, 2.05F}, {0.8F, 0.09F}}, 0.16F, black);
  add_box(model, {{0, 0.46F, 2.1F}, {0.24F, 0.05F}}, 0.13F, rgb(0xf8f4d8));
  for (const float side : {-1.0F, 1.0F}) {
    add_box(model, {{0.6F * side, 0.64F, 2.05F}, {0.24F, 0.08F}}, 0.12F, rgb(0xff3020));
    add_box(model, {{0.6F * side, 0.62F, -2.05F}, {0.2F, 0.09F}}, 0.14F, rgb(0xffffff));
    add_box(model, {{0.55F * side, 0.9F, 1.88F}, {0.03F, 0.06F}}, 0.2F, black);
    add_box(model, {{0.95F * side, 0.92F, -0.6F}, {0.11F, 0.04F}}, 0.11F, body, Finish::car);
    for (const float z : {-1.3F, 1.3F}) {
      const Slab tread{{0.84F * side, 0, z}, {0.14F, 0.14F}},
          low{tread.centre + vec3(0, 0.2F, 0), {0.14F, 0.34F}};
      add_walls(model, Finish::plain, tread, low, black);
      add_walls(model, Finish::plain, low, low.raised(0.26F), black);
      add_walls(model, Finish::plain, low.raised(0.26F), tread.raised(0.66F), black);
    }
  }
  return model;
}

Model make_sky(float radius) {
  constexpr int segments = 32;
  Model model;
  const auto foot = [&](int i) {
    return vec3(turn_about_y(-2 * std::numbers::pi * (i % segments) / segments)[0]) * radius;
  };
  const vec3 up(0, 0.8F * radius, 0);
  for (int i = 0; i < segments; ++i) {
    add_quad(model, Finish{}, {foot(i), foot(i + 1), foot(i + 1) + up, foot(i) + up},
             {2.0F * static_cast<float>(i) / segments, 0, 2.0F / segments, 1}, Color(1));
  }
  return model;
}

}  // namespace dtexl::city
