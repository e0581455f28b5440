#pragma once

#include <array>
#include <vector>

#include "platform/workload/builtin/city_models.h"

namespace dtexl::city {

/// The three passes of a frame.
enum class Purpose { shadow, map, screen };

/// A model whose meshes are in buffers. A finish that it does not use has an empty draw.
struct Prop {
  std::array<Draw, finish_count> draws;
  Bounds bounds;
};

Prop add_prop(Assets& assets, const Model& model);

/// Where a pass looks from.
struct Viewpoint {
  glm::dmat4 to_clip;
  glm::dmat4 to_shadow_map{1};
  glm::dvec3 eye{0};
};

inline const glm::dvec3 to_sun{0.42, 0.72, 0.55};

/// The programs, textures and state of each finish in each pass.
class Materials {
public:
  Materials(Assets& assets, ResourceId shadow_map);

  /// Constants for every draw of a prop. `world` may turn and move it, but not scale it.
  static SharedBytes constants(const Viewpoint& viewpoint, const glm::dmat4& world);

  /// Adds a draw of a mesh to the pass, unless that kind of pass leaves the finish out.
  void draw(Pass& pass, Purpose purpose, Finish finish, const Draw& mesh, const SharedBytes& constants) const;
  void draw_sky(Pass& pass, const Draw& mesh, const SharedBytes& constants) const;

private:
  struct Material {
    ResourceId vertex = 0, fragment = 0;
    std::vector<TextureBinding> textures;
    dtexl_cull cull = DTEXL_CULL_BACK;
  };

  static Draw& add(Pass& pass, const Material& material, const Draw& mesh, const SharedBytes& constants);

  std::array<std::array<Material, 3>, finish_count> materials_;
  Material sky_;
};

}  // namespace dtexl::city
