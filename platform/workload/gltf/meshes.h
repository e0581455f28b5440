#pragma once

#include <map>
#include <memory>

#include "platform/workload/gltf/geometry.h"
#include "platform/workload/gltf/material.h"
#include "platform/workload/gltf/textures.h"

namespace dtexl::gltf {

/// How a node places its mesh, besides by its own transform.
enum class Placement : std::uint8_t { rigid, skinned, instanced };

Placement placement_of(const tinygltf::Node& node);
/// Those of its EXT_mesh_gpu_instancing, or null.
const tinygltf::Value* instance_attributes(const tinygltf::Node& node);

/// A primitive, ready to draw but for where it stands.
struct Part {
  Draw draw;
  std::vector<std::string> attributes;  ///< The names of the draw's.
  std::vector<glm::vec4> uv_constants;
  Bounds bounds;
  std::vector<Bounds> joint_bounds;  ///< Empty unless it is skinned.
  Morph morph;
};

/// Turns each mesh into parts when it is first used.
class Meshes {
public:
  Meshes(Document& document, Assets& assets, Textures& textures, const dtexl_state& state)
      : document_(document), assets_(assets), textures_(textures), state_(state) {}

  const std::vector<std::shared_ptr<const Part>>& parts(int index, Placement placement);
  /// Lists the meshes that have not been used among what the document ignores.
  void ignore_unused();

private:
  std::shared_ptr<const Part> import(const tinygltf::Primitive& primitive, Placement placement);
  dtexl_state state_for(const Material& material) const;

  Document& document_;
  Assets& assets_;
  Textures& textures_;
  dtexl_state state_;
  std::map<std::pair<int, Placement>, std::vector<std::shared_ptr<const Part>>> parts_;
};

}  // namespace dtexl::gltf
