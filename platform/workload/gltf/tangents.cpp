#include "platform/workload/gltf/tangents.h"

#include <cmath>
#include <glm/geometric.hpp>

namespace dtexl::gltf {
namespace {

glm::dvec3 unit_or(const glm::dvec3& vector, const glm::dvec3& fallback) {
  const double length = glm::length(vector);
  return length > 0 && std::isfinite(length) ? vector / length : fallback;
}

}  // namespace

glm::vec4 flat_normal(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
  return {unit_or(glm::cross(b - a, c - a), {0, 1, 0}), 0};
}

std::vector<glm::vec4> derive_tangents(const std::vector<std::uint32_t>& corners,
                                       const TangentInputs& inputs) {
  const auto& [positions, normals, uvs] = inputs;
  // The directions in which u grows and v shrinks, summed over each vertex's triangles.
  std::vector<glm::dvec3> right(positions.size(), glm::dvec3(0)), up = right;
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    const auto edge = [&](const std::vector<glm::vec3>& values, std::size_t corner) {
      return glm::dvec3(values[corners[i + corner]]) - glm::dvec3(values[corners[i]]);
    };
    const glm::dvec3 p = edge(positions, 1), q = edge(positions, 2), s = edge(uvs, 1), t = edge(uvs, 2);
    const double sign = s.x * t.y < s.y * t.x ? -1 : 1;
    const glm::dvec3 along_u = unit_or((p * t.y - q * s.y) * sign, {0, 0, 0}),
                     against_v = unit_or((p * t.x - q * s.x) * sign, {0, 0, 0});
    for (std::size_t corner = i; corner < i + 3; ++corner) {
      right[corners[corner]] += along_u;
      up[corners[corner]] += against_v;
    }
  }
  std::vector<glm::vec4> tangents;
  for (std::size_t vertex = 0; vertex < positions.size(); ++vertex) {
    const glm::dvec3 normal = unit_or(normals[vertex], {0, 1, 0});
    const glm::dvec3 tangent = unit_or(right[vertex] - normal * glm::dot(normal, right[vertex]),
                                       unit_or({normal.z, 0, -normal.x}, {1, 0, 0}));
    tangents.emplace_back(tangent, glm::dot(glm::cross(normal, tangent), up[vertex]) < 0 ? -1 : 1);
  }
  return tangents;
}

}  // namespace dtexl::gltf
