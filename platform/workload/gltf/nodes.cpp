#include "platform/workload/gltf/nodes.h"

#include <glm/gtc/quaternion.hpp>

namespace dtexl::gltf {
namespace {

glm::dmat4 local_transform(const tinygltf::Node& node) {
  glm::dmat4 matrix(1);
  if (!node.matrix.empty()) {
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = node.matrix[i];
    return matrix;
  }
  if (const auto& t = node.translation; !t.empty()) matrix = glm::translate(matrix, {t[0], t[1], t[2]});
  if (const auto& r = node.rotation; !r.empty())
    matrix *= glm::mat4_cast(glm::normalize(glm::dquat(r[3], r[0], r[1], r[2])));
  if (const auto& s = node.scale; !s.empty()) matrix = glm::scale(matrix, {s[0], s[1], s[2]});
  return matrix;
}

bool fits_floats(const glm::dmat4& matrix) {
  for (int i = 0; i < 16; ++i) {
    if (std::abs(matrix[i / 4][i % 4]) > std::numeric_limits<float>::max()) return false;
  }
  return true;
}

}  // namespace

std::vector<PlacedNode> place_nodes(Document& document) {
  const tinygltf::Model& model = document.model;
  if (model.scenes.empty()) throw InputError("it has no scene to draw");
  const int scene = std::max(model.defaultScene, 0);
  if (model.scenes.size() > 1) document.ignored.insert(fmt::format("scenes other than scene {}", scene));

  std::vector<std::pair<int, glm::dmat4>> waiting;
  const auto push = [&](const std::vector<int>& nodes, const glm::dmat4& parent) {
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) waiting.emplace_back(*node, parent);
  };
  push(item(model.scenes, scene, "scenes").nodes, glm::dmat4(1));

  std::vector<PlacedNode> placed;
  std::vector<bool> seen(model.nodes.size());
  while (!waiting.empty()) {
    const auto [index, parent] = waiting.back();
    waiting.pop_back();
    const tinygltf::Node& node = item(model.nodes, index, "nodes");
    if (seen[index]) {
      throw InputError("{} is in a cycle or has two parents; nodes must form trees",
                       place("nodes", index, node.name));
    }
    seen[index] = true;
    const glm::dmat4 world = parent * local_transform(node);
    if (!fits_floats(world))
      throw InputError("{}: its transform is too large for a float", place("nodes", index, node.name));
    placed.push_back({&node, world});
    push(node.children, world);
  }
  return placed;
}

}  // namespace dtexl::gltf
