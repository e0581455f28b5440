#pragma once

#include <string>
#include <vector>

#include "platform/workload/gltf/material.h"
#include "platform/workload/space.h"

namespace dtexl::gltf {

/// What a primitive has, besides its material, that shapes its programs.
struct Surface {
  bool normals = false;  ///< Without them it is not lit.
  bool colors = false;
};

/// The programs for one material on one kind of surface, with nothing that it does not use.
struct Shading {
  std::string vertex_program, fragment_program;
  std::vector<std::string> attributes;  ///< By their glTF names, in the order of the vertex program's inputs.
  std::vector<glm::vec4> uv_constants;  ///< They follow those of `instance_constants`.
  std::vector<glm::vec4> fragment_constants;
  std::vector<TextureBinding> textures;
};

Shading write_shading(const Material& material, Surface surface);

/// The first constants of every vertex program. `eye` has w = 0 if it is a direction, as in an orthographic
/// view.
std::vector<glm::vec4> instance_constants(const glm::dmat4& world, const glm::dmat4& view_projection,
                                          const glm::dvec4& eye);

}  // namespace dtexl::gltf
