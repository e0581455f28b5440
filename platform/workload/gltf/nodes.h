#pragma once

#include <vector>

#include "platform/workload/gltf/document.h"
#include "platform/workload/space.h"

namespace dtexl::gltf {

struct PlacedNode {
  const tinygltf::Node* node;
  glm::dmat4 world;
};

/// The nodes of the default scene, parents first. Throws InputError unless they form trees.
std::vector<PlacedNode> place_nodes(Document& document);

}  // namespace dtexl::gltf
