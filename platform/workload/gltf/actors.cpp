#include "platform/workload/gltf/actors.h"

#include "platform/workload/drawing.h"
#include "platform/workload/gltf/shading.h"

namespace dtexl::gltf {
namespace {

constexpr std::uint32_t row_bytes = sizeof(glm::vec4), instance_bytes = 6 * row_bytes;

bool mirrors(const glm::dmat4& transform) { return glm::determinant(glm::dmat3(transform)) < 0; }

/// A draw has one winding. So a mirror in its joints or instances is undone there, and redone for the whole
/// draw.
glm::dmat4 mirror_if(bool mirrored) { return glm::scale(glm::dmat4(1), {mirrored ? -1 : 1, 1, 1}); }

void include(Bounds& all, const Bounds& box, const glm::dmat4& transform) {
  if (box.min.x > box.max.x) return;
  for (unsigned corner = 0; corner < 8; ++corner) all.include(transform * glm::dvec4(box.corner(corner), 1));
}

std::vector<glm::dmat4> read_instances(Document& document, const tinygltf::Value& attributes) {
  std::vector<glm::dmat4> transforms;
  std::map<std::string, Accessor> accessors;
  const std::vector<std::string> names = attributes.Keys();
  for (const std::string& name : names) {
    const int index = attributes.Get(name).GetNumberAsInt();
    const std::size_t count = item(document.model.accessors, index, "accessors").count;
    if (name == names.front()) transforms.resize(count);
    if (count != transforms.size())
      throw InputError("{} has {} elements, but the others have {}", name, count, transforms.size());
    if (name != "TRANSLATION" && name != "ROTATION" && name != "SCALE") {
      document.ignored.insert("instance attribute " + name);
      continue;
    }
    const unsigned components =
        accessors.try_emplace(name, document, index).first->second.format().components;
    if (components != (name == "ROTATION" ? 4 : 3))
      throw InputError("{} cannot have {} components", name, components);
  }
  for (std::size_t i = 0; i < transforms.size(); ++i) {
    const auto get = [&](const char* name) -> std::vector<double> {
      const auto found = accessors.find(name);
      if (found == accessors.end()) return {};
      const glm::dvec4 value = found->second.value(i);
      if (!std::isfinite(glm::dot(value, value))) throw InputError("{} {} is not a finite number", name, i);
      return {value.x, value.y, value.z, value.w};
    };
    transforms[i] = Pose{{}, get("TRANSLATION"), get("ROTATION"), get("SCALE")}.transform();
  }
  return transforms;
}

class Casting {
public:
  Casting(Document& document, const std::vector<PlacedNode>& nodes, Meshes& meshes, Assets& assets)
      : document_(document), positions_(positions_of(nodes)), meshes_(meshes), assets_(assets) {}

  std::vector<Actor> actors;

  void add_node(const tinygltf::Node& node, std::size_t position, const std::vector<double>& weights) {
    const tinygltf::Value* instances = instance_attributes(node);
    if (instances != nullptr && node.skin >= 0) document_.ignored.insert("instances of skinned meshes");
    if (node.skin >= 0) {
      for (const auto& part : meshes_.parts(node.mesh, Placement::skinned))
        add({part, position, part->bounds, part->joint_bounds.empty() ? nullptr : skin(node.skin, *part)},
            weights);
    } else if (instances != nullptr) {
      const auto transforms = within(
          place("nodes", &node - document_.model.nodes.data(), node.name) + ": EXT_mesh_gpu_instancing",
          [&] { return read_instances(document_, *instances); });
      for (const bool mirrored : {false, true})
        add_instances(node.mesh, {.node = position, .mirrored_instances = mirrored}, transforms, weights);
    } else {
      for (const auto& part : meshes_.parts(node.mesh, Placement::rigid))
        add({part, position, part->bounds}, weights);
    }
  }

private:
  void add_instances(int mesh, Actor actor, std::vector<glm::dmat4> transforms,
                     const std::vector<double>& weights) {
    std::erase_if(transforms, [&](const glm::dmat4& transform) {
      return mirrors(transform) != actor.mirrored_instances;
    });
    if (transforms.empty()) return;
    std::vector<glm::vec4> rows;
    for (glm::dmat4& transform : transforms) {
      transform = mirror_if(actor.mirrored_instances) * transform;
      append_rows(rows, transform, 3);
      append_rows(rows, normal_transform(transform), 3);
    }
    actor.instances = static_cast<std::uint32_t>(transforms.size());
    for (const auto& part : meshes_.parts(mesh, Placement::instanced)) {
      if (actor.instance_buffer == 0) actor.instance_buffer = assets_.add_buffer(share_bytes(rows));
      actor.part = part;
      actor.bounds = {};
      for (const glm::dmat4& transform : transforms) include(actor.bounds, part->bounds, transform);
      add(actor, weights);
    }
  }

  void add(Actor actor, const std::vector<double>& weights) {
    const Part& part = *actor.part;
    if (!part.morph.base.empty()) actor.morph_buffer = assets_.add_buffer(part.morph.blend(weights));
    actors.push_back(std::move(actor));
  }

  std::shared_ptr<const std::vector<Joint>> skin(int index, const Part& part) {
    const tinygltf::Skin& source = item(document_.model.skins, index, "skins");
    return within(place("skins", index), [&] {
      if (part.joint_bounds.size() > source.joints.size())
        throw InputError("it has {} joints, but a vertex names joint {}", source.joints.size(),
                         part.joint_bounds.size() - 1);
      auto& known = skins_[index];
      if (!known) known = std::make_shared<std::vector<Joint>>(read_joints(source));
      return known;
    });
  }

  std::vector<Joint> read_joints(const tinygltf::Skin& source) {
    std::vector<Joint> joints;
    for (const int node : source.joints) {
      if (!positions_.contains(node)) throw InputError("its joint, nodes[{}], is not in the scene", node);
      joints.push_back({positions_.at(node), glm::dmat4(1)});
    }
    if (source.inverseBindMatrices < 0) return joints;
    const Accessor matrices(document_, source.inverseBindMatrices, true);
    if (matrices.count() < joints.size())
      throw InputError("it has {} joints, but {} inverse bind matrices", joints.size(), matrices.count());
    for (std::size_t i = 0; i < joints.size(); ++i) {
      joints[i].inverse_bind = matrices.matrix(i);
      if (!std::isfinite(glm::determinant(joints[i].inverse_bind)))
        throw InputError("inverse bind matrix {} is not finite", i);
    }
    return joints;
  }

  Document& document_;
  NodePositions positions_;
  Meshes& meshes_;
  Assets& assets_;
  std::map<int, std::shared_ptr<const std::vector<Joint>>> skins_;
};

glm::dmat4 joint_transform(const Joint& joint, const std::vector<NodeState>& nodes) {
  return nodes[joint.node].world * joint.inverse_bind;
}

}  // namespace

/// Only its joints place a skinned mesh, and its node gives just the winding.
glm::dmat4 Actor::world(const std::vector<NodeState>& nodes) const {
  const glm::dmat4& own = nodes[node].world;
  return skin ? mirror_if(mirrors(own)) : mirrored_instances ? own * mirror_if(true) : own;
}

Bounds Actor::world_bounds(const std::vector<NodeState>& nodes) const {
  Bounds all;
  if (!skin) include(all, bounds, world(nodes));
  for (std::size_t i = 0; i < part->joint_bounds.size(); ++i)
    include(all, part->joint_bounds[i], joint_transform((*skin)[i], nodes));
  return all;
}

glm::dvec4 Actor::centre(const std::vector<NodeState>& nodes) const {
  return skin ? glm::dvec4(world_bounds(nodes).centre(), 1) : world(nodes) * glm::dvec4(bounds.centre(), 1);
}

Draw Actor::draw(const std::vector<NodeState>& nodes, const glm::dmat4& view_projection,
                 const glm::dvec4& eye) const {
  Draw result = part->draw;
  const glm::dmat4 transform = world(nodes);
  std::vector<glm::vec4> constants = instance_constants(transform, view_projection, eye);
  for (std::size_t i = 0; i < part->joint_bounds.size(); ++i)
    append_rows(constants, transform * joint_transform((*skin)[i], nodes), 3);
  constants.insert(constants.end(), part->uv_constants.begin(), part->uv_constants.end());
  result.vertex.constants = share_bytes(constants);
  if (mirrors(transform)) result.state.raster.flags ^= DTEXL_RASTER_FRONT_CCW;

  for (const auto& [input, first, components] : part->morph.streams)
    result.attributes[input] = vertex_attribute({morph_buffer, 4 * first}, 4 * components, components);
  result.assembly.instances = instances;
  for (std::size_t i = 0; instance_buffer != 0 && i < part->attributes.size(); ++i) {
    if (!part->attributes[i].starts_with("INSTANCE")) continue;
    const std::uint64_t row = part->attributes[i].back() - '0';
    result.attributes[i] = vertex_attribute({instance_buffer, row * row_bytes}, instance_bytes, 4);
    result.attributes[i].format.instance_divisor = 1;
  }
  return result;
}

std::vector<Actor> cast_actors(Document& document, const std::vector<PlacedNode>& nodes,
                               const std::vector<NodeState>& rest, Meshes& meshes, Assets& assets) {
  Casting casting(document, nodes, meshes, assets);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].node->mesh >= 0) casting.add_node(*nodes[i].node, i, rest[i].weights);
  }
  if (casting.actors.empty()) {
    if (!document.model.meshes.empty()) throw InputError("its scene has no mesh to draw");
    document.ignored.insert("its scene, which is empty");
  }
  return std::move(casting.actors);
}

}  // namespace dtexl::gltf
