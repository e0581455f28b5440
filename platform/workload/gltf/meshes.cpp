#include "platform/workload/gltf/meshes.h"

#include "platform/workload/drawing.h"
#include "platform/workload/gltf/compression.h"
#include "platform/workload/gltf/shading.h"

namespace dtexl::gltf {

Placement placement_of(const tinygltf::Node& node) {
  if (node.skin >= 0) return Placement::skinned;
  return instance_attributes(node) != nullptr ? Placement::instanced : Placement::rigid;
}

const tinygltf::Value* instance_attributes(const tinygltf::Node& node) {
  const tinygltf::Value* attributes = property(node.extensions, "EXT_mesh_gpu_instancing", "attributes");
  return attributes != nullptr && attributes->Size() != 0 ? attributes : nullptr;
}

void Meshes::ignore_unused() {
  std::set<int> used;
  for (const auto& entry : parts_) used.insert(entry.first.first);
  std::vector<std::string> others;
  for (int i = 0; i < std::ssize(document_.model.meshes); ++i) {
    if (!used.contains(i)) others.push_back(place("meshes", i, document_.model.meshes[i].name));
  }
  ignore_some(document_, "meshes outside the scene", others);
}

const std::vector<std::shared_ptr<const Part>>& Meshes::parts(int index, Placement placement) {
  const tinygltf::Mesh& mesh = item(document_.model.meshes, index, "meshes");
  const auto [entry, is_new] = parts_.try_emplace({index, placement});
  for (std::size_t i = 0; is_new && i < mesh.primitives.size(); ++i) {
    auto part = within(place("meshes", index, mesh.name) + " " + place("primitives", i),
                       [&] { return import(decode_draco(document_, mesh.primitives[i]), placement); });
    if (part) entry->second.push_back(std::move(part));
  }
  return entry->second;
}

std::shared_ptr<const Part> Meshes::import(const tinygltf::Primitive& primitive, Placement placement) {
  Geometry geometry(document_, primitive);
  if (geometry.empty()) {
    document_.ignored.insert("primitives without vertices");
    return nullptr;
  }
  const Material material =
      read_material(document_, primitive.material,
                    [&](int texture, dtexl_format format) { return textures_.bind(texture, format); });
  const bool lit = !material.unlit && (geometry.has("NORMAL") || geometry.has_triangles());
  if (lit) geometry.has("NORMAL") ? geometry.mend_normals() : geometry.add_flat_normals();
  // Tangents from the file go only with normals from the file.
  if (lit && material.normal_map && !(geometry.has("TANGENT") && geometry.has("NORMAL"))) {
    geometry.add_tangents(fmt::format("TEXCOORD_{}", material.normal_map->uv.set));
  }

  std::vector<Bounds> joints =
      placement == Placement::skinned ? geometry.joint_bounds() : std::vector<Bounds>();
  if (placement == Placement::skinned && joints.empty())
    document_.ignored.insert("skins, on primitives without weights");
  Shading shading = write_shading(material, {.normals = lit,
                                             .colors = geometry.has("COLOR_0"),
                                             .joint_sets = joints.empty() ? 0 : geometry.joint_sets(),
                                             .joints = static_cast<unsigned>(joints.size()),
                                             .instanced = placement == Placement::instanced});
  for (const TextureBinding& texture : shading.textures) textures_.note_sampled(texture.image);
  Draw draw = geometry.upload(shading.attributes, assets_);
  draw.vertex.program = assets_.add_program(shading.vertex_program);
  draw.fragment.program = assets_.add_program(shading.fragment_program);
  if (!shading.fragment_constants.empty()) draw.fragment.constants = share_bytes(shading.fragment_constants);
  draw.fragment.textures = std::move(shading.textures);
  draw.state = state_for(material);
  return std::make_shared<Part>(Part{std::move(draw), shading.attributes, std::move(shading.uv_constants),
                                     geometry.bounds(), std::move(joints),
                                     geometry.read_morph(shading.attributes)});
}

dtexl_state Meshes::state_for(const Material& material) const {
  const bool blended = material.alpha_mode == AlphaMode::blend;
  dtexl_state state = state_;
  state.raster.cull = material.double_sided ? DTEXL_CULL_NONE : DTEXL_CULL_BACK;
  test_depth(state, DTEXL_COMPARE_LEQUAL, !blended);
  if (blended) blend_over(state, DTEXL_FACTOR_SRC_ALPHA);
  return state;
}

}  // namespace dtexl::gltf
