#include "platform/workload/builtin/city_materials.h"

#include <fmt/core.h>

#include <cstddef>

#include "platform/workload/drawing.h"
#include "platform/workload/program_text.h"

namespace dtexl::city {
namespace {

// Vertex inputs are the position, coordinates, colour and normal. After the projection, CONST[4..6] lead to
// the shadow map, CONST[7..9] turn into the world, and CONST[10] and CONST[11] are the sun and the eye, as
// the model sees them.

/// Light and fog are worked out for each vertex, as a phone's games do.
constexpr const char* lit_vertex = R"(
    MOV OUT[1].xy, IN[1]
    DP3_SAT $sun.x, IN[3], CONST[10]
    MUL $sun.xyz, IN[2], $sun.xxxx
    MUL OUT[2].xyz, $sun, {0.68, 0.56, 0.36, 0}
    MAD $ambient.xyz, IN[3].yyyy, {0.03, 0.06, 0.1, 0}, {0.56, 0.57, 0.64, 0}
    MUL OUT[3].xyz, IN[2], $ambient
    ADD $view.xyz, IN[0], -CONST[11]
    DP3 $view.w, $view, $view
    RSQ $near.x, $view.wwww
    MUL $view.w, $view, $near.xxxx
    MAD_SAT OUT[3].w, $view, {0.0025}, {-0.06}
    MAD $lifted, IN[3], {0.18, 0.18, 0.18, 0}, IN[0]
    DP4 OUT[4].x, $lifted, CONST[4]
    DP4 OUT[4].y, $lifted, CONST[5]
    DP4 OUT[4].z, $lifted, CONST[6]
)";

constexpr const char* shiny_vertex = R"(
    DP3 OUT[5].x, IN[3], CONST[7]
    DP3 OUT[5].y, IN[3], CONST[8]
    DP3 OUT[5].z, IN[3], CONST[9]
    DP3 OUT[6].x, $view, CONST[7]
    DP3 OUT[6].y, $view, CONST[8]
    DP3 OUT[6].z, $view, CONST[9]
)";

constexpr const char* albedo = "TEX $color, IN[1], SAMP[0], 2D\n";

constexpr const char* cut_out = R"(
    ADD $cut.x, $color.wwww, {-0.45}
    KILL_IF $cut.xxxx
)";

constexpr const char* divide_by_alpha = R"(
    RCP $cut.x, $color.wwww
    MUL $color, $color, $cut.xxxx
)";

constexpr const char* add_grain = R"(
    MUL $grain.xy, IN[1], {7}
    TEX $grain, $grain, SAMP[2], 2D
    MUL $color.xyz, $color, $grain
    ADD $color.xyz, $color, $color
)";

constexpr const char* sunlight = R"(
    TEX $sun.x, IN[4], SAMP[1], SHADOW2D
    MAD $light.xyz, IN[2], $sun.xxxx, IN[3]
    MUL $color.xyz, $color, $light
)";

/// Mirrors the sky, most strongly at a grazing angle.
constexpr const char* reflect_sky = R"(
    DP3 $ray.w, IN[6], IN[6]
    RSQ $ray.w, $ray.wwww
    MUL $ray.xyz, IN[6], $ray.wwww
    DP3 $ray.w, $ray, IN[5]
    MUL $bounce.xyz, IN[5], $ray.wwww
    MAD $ray.xyz, $bounce, {-2}, $ray
    MAD $ray.xy, $ray, {0.3, -1.2, 0, 0}, {0.4, 0.9, 0, 0}
    TEX $sky, $ray, SAMP[2], 2D
    ADD_SAT $fresnel.x, $ray.wwww, {1}
    MUL $fresnel.x, $fresnel, $fresnel
    MAD $fresnel.x, $fresnel, {0.45}, {0.1}
    LRP $color.xyz, $fresnel.xxxx, $sky, $color
)";

std::string fog() {
  const Color color = rgb(haze);
  return fmt::format("LRP OUT[0], IN[3].wwww, {{{}, {}, {}, 1}}, $color", color.r, color.g, color.b);
}

}  // namespace

Prop add_prop(Assets& assets, const Model& model) {
  Prop prop{.bounds = model.bounds};
  for (unsigned finish = 0; finish < finish_count; ++finish) {
    const Mesh& mesh = model.meshes[finish];
    if (mesh.indices.empty()) continue;
    const ResourceId buffer = assets.add_buffer(share_bytes(mesh.vertices));
    prop.draws[finish] = {
        .assembly = {.index_bytes = 2,
                     .count = static_cast<std::uint32_t>(mesh.indices.size()),
                     .instances = 1},
        .indices = {assets.add_buffer(share_bytes(mesh.indices))},
        .attributes = {
            vertex_attribute({buffer, offsetof(Vertex, position)}, sizeof(Vertex), 3),
            vertex_attribute({buffer, offsetof(Vertex, uv)}, sizeof(Vertex), 2),
            vertex_attribute({buffer, offsetof(Vertex, color)}, sizeof(Vertex), 4, DTEXL_COMPONENT_U8),
            vertex_attribute({buffer, offsetof(Vertex, normal)}, sizeof(Vertex), 3, DTEXL_COMPONENT_S8)}};
  }
  return prop;
}

Materials::Materials(Assets& assets, ResourceId shadow_map) {
  const auto vertex = [&](const std::string& rest) {
    return assets.add_program(vertex_program(project_position + rest));
  };
  const auto fragment = [&](const std::string& text) { return assets.add_program(fragment_program(text)); };
  const auto tiling = [&](Bitmap& bitmap) {
    return filtered(add_texture(assets, std::move(bitmap)), DTEXL_WRAP_REPEAT, DTEXL_MIP_LINEAR);
  };
  const std::string pass_uv = "MOV OUT[1].xy, IN[1]\n", color = albedo;

  Art art = paint_art();
  const TextureBinding grain = tiling(art.grain);
  TextureBinding sky = tiling(art.sky);
  sky.sampler.wrap[1] = DTEXL_WRAP_CLAMP_TO_EDGE;
  sky_ = {vertex(pass_uv), fragment(color + "MOV OUT[0], $color"), {sky}, DTEXL_CULL_NONE};

  TextureBinding shadow = filtered(shadow_map, DTEXL_WRAP_CLAMP_TO_BORDER, DTEXL_MIP_NONE);
  shadow.sampler.compare_enable = 1;
  shadow.sampler.compare = DTEXL_COMPARE_LEQUAL;
  std::ranges::fill(shadow.sampler.border, 1.0F);

  for (unsigned index = 0; index < finish_count; ++index) {
    const auto finish = static_cast<Finish>(index);
    auto& [in_shadow, on_map, on_screen] = materials_[index];
    TextureBinding texture = tiling(art.finishes[index]);
    if (finish == Finish::road) texture.sampler.max_anisotropy = 4;
    if (finish == Finish::plain || finish == Finish::paving || finish == Finish::road) {
      on_map = {
          vertex(pass_uv + "MOV OUT[2], IN[2]"), fragment(color + "MUL OUT[0], $color, IN[2]"), {texture}};
    }
    if (finish == Finish::leaves) {
      in_shadow = {vertex(pass_uv), fragment(color + cut_out), {texture}, DTEXL_CULL_NONE};
      on_screen = {vertex(lit_vertex),
                   fragment(color + cut_out + divide_by_alpha + sunlight + fog()),
                   {texture, shadow},
                   DTEXL_CULL_NONE};
    } else if (finish == Finish::paving || finish == Finish::road) {
      on_screen = {
          vertex(lit_vertex), fragment(color + add_grain + sunlight + fog()), {texture, shadow, grain}};
    } else {
      in_shadow = {vertex(""), fragment("")};
      on_screen = finish == Finish::glass || finish == Finish::car
                      ? Material{vertex(std::string(lit_vertex) + shiny_vertex),
                                 fragment(color + sunlight + reflect_sky + fog()),
                                 {texture, shadow, sky}}
                      : Material{vertex(lit_vertex), fragment(color + sunlight + fog()), {texture, shadow}};
    }
  }
}

SharedBytes Materials::constants(const Viewpoint& viewpoint, const glm::dmat4& world) {
  const glm::dmat4 to_model = glm::inverse(world);
  std::vector<glm::vec4> rows;
  append_rows(rows, viewpoint.to_clip * world, 4);
  append_rows(rows, viewpoint.to_shadow_map * world, 3);
  append_rows(rows, world, 3);
  rows.emplace_back(to_model * glm::dvec4(to_sun, 0));
  rows.emplace_back(to_model * glm::dvec4(viewpoint.eye, 1));
  return share_bytes(rows);
}

Draw& Materials::add(Pass& pass, const Material& material, const Draw& mesh, const SharedBytes& constants) {
  Draw& draw = pass.draws.emplace_back(mesh);
  draw.vertex = {.program = material.vertex, .constants = constants};
  draw.fragment = {.program = material.fragment, .textures = material.textures};
  draw.state = default_state(pass.width, pass.height);
  draw.state.raster.cull = material.cull;
  test_depth(draw.state, DTEXL_COMPARE_LESS, true);
  return draw;
}

void Materials::draw(Pass& pass, Purpose purpose, Finish finish, const Draw& mesh,
                     const SharedBytes& constants) const {
  const Material& material = materials_[static_cast<unsigned>(finish)][static_cast<unsigned>(purpose)];
  if (material.vertex == 0 || mesh.assembly.count == 0) return;
  dtexl_raster_state& raster = add(pass, material, mesh, constants).state.raster;
  if (purpose == Purpose::shadow) {
    raster.flags |= DTEXL_RASTER_OFFSET_SOLID;  // so that a surface does not shade itself
    raster.offset_scale = 1.5F;
    raster.offset_units = 4;
  }
}

void Materials::draw_sky(Pass& pass, const Draw& mesh, const SharedBytes& constants) const {
  add(pass, sky_, mesh, constants).state.tests.depth_write = 0;
}

}  // namespace dtexl::city
