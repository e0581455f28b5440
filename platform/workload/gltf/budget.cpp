#include "platform/workload/gltf/budget.h"

#include "platform/workload/gltf/compression.h"
#include "platform/workload/gltf/limits.h"
#include "platform/workload/gltf/meshes.h"

namespace dtexl::gltf {
namespace {

/// Adds count * times to a total that is within its limit, and returns whether it still is.
bool add(std::uint64_t& total, std::uint64_t limit, std::uint64_t count, std::uint64_t times) {
  if (times != 0 && count > (limit - total) / times) return false;
  total += count * times;
  return true;
}

/// What a mesh asks of each node that draws it.
struct MeshCost {
  std::uint64_t draws = 0, indices = 0, targets = 0;
  std::uint64_t morphed = 0, blended = 0;  ///< Values that targets change, and those times the targets.
};

class Budget {
public:
  Budget(Document& document, Textures& textures) : document_(document), textures_(textures) {}

  void add_node(const tinygltf::Node& node) {
    const Placement placement = placement_of(node);
    const auto [known, is_new] = meshes_.try_emplace({node.mesh, placement});
    if (is_new) known->second = add_mesh(node.mesh);
    const MeshCost& mesh = known->second;
    add_elements(mesh.targets + mesh.morphed);

    const std::uint64_t instances = placement == Placement::instanced ? add_instances(node) : 1;
    const std::uint64_t joints =
        node.skin < 0 ? 0 : item(document_.model.skins, node.skin, "skins").joints.size();
    if (!add(matrices_, max_frame_matrices, instances + joints, mesh.draws)) {
      throw InputError("a frame passes the limit of {} joints and instances; simplify the scene",
                       max_frame_matrices);
    }
    if (!add(draws_, max_draws, mesh.draws, 1))
      throw InputError("a frame passes the limit of {} draws; join or instance its meshes", max_draws);
    if (!add(vertices_, max_frame_vertices, mesh.indices, instances))
      throw InputError("a frame passes the limit of {} vertices; simplify the scene", max_frame_vertices);
    if (!add(blends_, max_frame_blends, mesh.blended, 1))
      throw InputError("a frame passes the limit of {} morph values; simplify the scene", max_frame_blends);
  }

  void add_animation(const tinygltf::Animation& clip) {
    for (const tinygltf::AnimationChannel& channel : clip.channels) {
      const tinygltf::AnimationSampler& keys = item(clip.samplers, channel.sampler, "samplers");
      add_elements(accessor(keys.input).count + accessor(keys.output).count);
    }
  }

private:
  const tinygltf::Accessor& accessor(int index) const {
    return item(document_.model.accessors, index, "accessors");
  }

  void add_elements(std::uint64_t count, std::uint64_t times = 1) {
    if (!add(elements_, max_elements, count, times)) {
      throw InputError("the meshes and animations pass the limit of {} indices and values; simplify them",
                       max_elements);
    }
  }

  void add_sparse_values(int index) {
    if (const auto& sparse = accessor(index).sparse; sparse.isSparse) add_elements(sparse.count);
  }

  std::uint64_t add_instances(const tinygltf::Node& node) {
    const tinygltf::Value& attributes = *instance_attributes(node);
    std::uint64_t instances = 1;
    for (const std::string& name : attributes.Keys()) {
      const std::uint64_t count = accessor(attributes.Get(name).GetNumberAsInt()).count;
      add_elements(count);
      instances = std::max(instances, count);
    }
    return instances;
  }

  MeshCost add_mesh(int index) {
    const tinygltf::Mesh& mesh = item(document_.model.meshes, index, "meshes");
    MeshCost cost{.draws = std::max<std::uint64_t>(mesh.primitives.size(), 1)};
    for (std::size_t i = 0; i < mesh.primitives.size(); ++i) {
      within(place("meshes", index, mesh.name) + " " + place("primitives", i),
             [&] { add_primitive(mesh.primitives[i], cost); });
    }
    return cost;
  }

  void add_primitive(const tinygltf::Primitive& primitive, MeshCost& cost) {
    const auto has = [&](const std::string& name) { return primitive.attributes.contains(name); };
    const std::uint64_t targets = primitive.targets.size();
    cost.targets = std::max(cost.targets, targets);
    if (!has("POSITION")) return;
    if (has(fmt::format("JOINTS_{}", max_joint_sets)))
      throw InputError("it passes the limit of {} sets of joints; export fewer weights", max_joint_sets);

    std::uint64_t vertices = accessor(primitive.attributes.at("POSITION")).count;
    std::uint64_t indices = primitive.indices < 0 ? vertices : accessor(primitive.indices).count;
    if (const std::optional<DracoCost> draco = draco_cost(document_, primitive)) {
      indices = draco->indices;
      document_.check_room(draco_bytes_ + draco->peak_bytes);
      draco_bytes_ += draco->kept_bytes;
    }
    add_elements(indices);
    cost.indices += indices;
    for (const auto& [name, index] : primitive.attributes) add_sparse_values(index);

    std::set<std::string> morphing;
    for (const auto& target : primitive.targets) {
      for (const auto& [name, index] : target) {
        add_sparse_values(index);
        morphing.insert(name);
        vertices = std::max<std::uint64_t>(vertices, accessor(index).count);  // Draco may make more.
      }
    }
    // Flat normals give each triangle its own vertices. They and derived tangents morph too.
    const std::uint64_t corners = primitive.mode > TINYGLTF_MODE_TRIANGLES ? 3 * indices : indices;
    const std::uint64_t used = has("NORMAL") ? std::min(vertices, indices) : corners;
    const std::uint64_t morphed =
        targets == 0 ? 0 : used * (morphing.size() + !has("NORMAL") + !has("TANGENT"));
    add_elements(morphed, targets);
    cost.morphed += morphed;
    cost.blended += morphed * targets;

    read_material(document_, primitive.material, [&](int texture, dtexl_format format) {
      textures_.count(texture, format);
      return TextureBinding{};
    });
  }

  Document& document_;
  Textures& textures_;
  std::map<std::pair<int, Placement>, MeshCost> meshes_;
  std::uint64_t elements_ = 0, draco_bytes_ = 0, draws_ = 0, vertices_ = 0, blends_ = 0, matrices_ = 0;
};

}  // namespace

void check_budget(Document& document, const std::vector<PlacedNode>& nodes, Textures& textures) {
  Budget budget(document, textures);
  for (const PlacedNode& placed : nodes) {
    if (placed.node->mesh >= 0) budget.add_node(*placed.node);
  }
  const std::vector<tinygltf::Animation>& clips = document.model.animations;
  for (std::size_t i = 0; i < clips.size(); ++i)
    within(place("animations", i, clips[i].name), [&] { budget.add_animation(clips[i]); });
}

}  // namespace dtexl::gltf
