#pragma once

#include <array>
#include <cstdint>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <vector>

// The directions on a surface that a file may leave out.

namespace dtexl::gltf {

glm::vec4 flat_normal(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c);

/// Each vertex's position, normal, and coordinates in the normal map.
using TangentInputs = std::array<std::vector<glm::vec3>, 3>;

/// A tangent for each vertex, with its handedness in w. `corners` has three vertices for each triangle.
std::vector<glm::vec4> derive_tangents(const std::vector<std::uint32_t>& corners,
                                       const TangentInputs& inputs);

}  // namespace dtexl::gltf
