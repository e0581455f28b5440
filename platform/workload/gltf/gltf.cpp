#include "platform/workload/gltf/gltf.h"

#include <algorithm>
#include <map>

#include "platform/workload/drawing.h"
#include "platform/workload/gltf/camera.h"
#include "platform/workload/gltf/geometry.h"
#include "platform/workload/gltf/limits.h"
#include "platform/workload/gltf/shading.h"

namespace dtexl {
namespace gltf {
namespace {

/// A primitive, ready to draw but for where it stands.
struct Part {
  Draw draw;
  std::vector<glm::vec4> uv_constants;
  Bounds bounds;
};

/// Turns each mesh into parts when it is first used.
class Meshes {
public:
  Meshes(Document& document, Assets& assets, const dtexl_state& state)
      : document_(document), assets_(assets), textures_(document, assets), state_(state) {}

  const std::vector<std::shared_ptr<const Part>>& parts(int index) {
    const tinygltf::Mesh& mesh = item(document_.model.meshes, index, "meshes");
    const auto [entry, is_new] = parts_.try_emplace(index);
    for (std::size_t i = 0; is_new && i < mesh.primitives.size(); ++i) {
      auto part = within(place("meshes", index, mesh.name) + " " + place("primitives", i),
                         [&] { return import(mesh.primitives[i]); });
      if (part) entry->second.push_back(std::move(part));
    }
    return entry->second;
  }

private:
  std::shared_ptr<const Part> import(const tinygltf::Primitive& primitive) {
    if (!primitive.targets.empty()) document_.ignored.insert("morph targets");
    const Material material = read_material(document_, primitive.material, textures_);
    Geometry geometry(document_, primitive, elements_);
    const bool lit = !material.unlit && (geometry.has("NORMAL") || geometry.has_triangles());
    if (lit && !geometry.has("NORMAL") && !geometry.empty()) geometry.add_flat_normals();
    if (geometry.empty()) {
      document_.ignored.insert("primitives without vertices");
      return nullptr;
    }
    // Tangents from the file go only with normals from the file.
    if (lit && material.normal_map && !(geometry.has("TANGENT") && geometry.has("NORMAL"))) {
      geometry.add_tangents(fmt::format("TEXCOORD_{}", material.normal_map->uv.set));
    }

    Shading shading = write_shading(material, {.normals = lit, .colors = geometry.has("COLOR_0")});
    for (const std::string& name : shading.attributes) {
      if (name.starts_with("TEXCOORD") && !geometry.has(name)) {
        document_.ignored.insert(fmt::format("all but one texel of {}, on primitives without {}",
                                             place("materials", primitive.material), name));
      }
    }
    Draw draw = geometry.upload(shading.attributes, assets_);
    draw.vertex.program = assets_.add_program(shading.vertex_program);
    draw.fragment.program = assets_.add_program(shading.fragment_program);
    if (!shading.fragment_constants.empty())
      draw.fragment.constants = share_bytes(shading.fragment_constants);
    draw.fragment.textures = std::move(shading.textures);
    draw.state = state_for(material);
    return std::make_shared<Part>(Part{std::move(draw), std::move(shading.uv_constants), geometry.bounds()});
  }

  dtexl_state state_for(const Material& material) const {
    const bool blended = material.alpha_mode == AlphaMode::blend;
    dtexl_state state = state_;
    state.raster.cull = material.double_sided ? DTEXL_CULL_NONE : DTEXL_CULL_BACK;
    test_depth(state, DTEXL_COMPARE_LEQUAL, !blended);
    if (blended) blend_over(state, DTEXL_FACTOR_SRC_ALPHA);
    return state;
  }

  Document& document_;
  Assets& assets_;
  Textures textures_;
  dtexl_state state_;
  std::map<int, std::vector<std::shared_ptr<const Part>>> parts_;
  std::uint64_t elements_ = 0;
};

class Scene : public GeneratedWorkload {
public:
  Scene(const std::filesystem::path& path, const WorkloadOptions& options)
      : GeneratedWorkload({.name = path.filename().string(),
                           .width = options.screen.width,
                           .height = options.screen.height,
                           .default_frames = 3}),
        screen_(add_screen(DTEXL_FORMAT_RGBX8_SRGB, DTEXL_FORMAT_Z24X8)) {
    constexpr float backdrop[] = {0.25F, 0.35F, 0.5F, 1};
    std::ranges::copy(backdrop, screen_.color[0].use.clear);

    Document document = read_document(path);
    const std::vector<PlacedNode> nodes = place_nodes(document);
    add_instances(document, nodes);
    const double aspect = static_cast<double>(info_.width) / info_.height;
    camera_ = choose_camera(document, nodes, bounds(), options.camera, aspect);
    info_.ignored.assign(document.ignored.begin(), document.ignored.end());
  }

  ResourceId play(unsigned frame, const StepSink& sink) override {
    const Camera camera = camera_.at_frame(frame);
    const glm::dmat4 view_projection = camera.projection * camera.view;
    const glm::dvec4 eye = camera.eye();
    Pass pass = screen_;
    for (const Instance* instance : drawing_order(camera.view)) {
      const Part& part = *instance->part;
      Draw& draw = pass.draws.emplace_back(part.draw);
      std::vector<glm::vec4> constants = instance_constants(instance->world, view_projection, eye);
      constants.insert(constants.end(), part.uv_constants.begin(), part.uv_constants.end());
      draw.vertex.constants = share_bytes(constants);
      if (glm::determinant(glm::dmat3(instance->world)) < 0)
        draw.state.raster.flags ^= DTEXL_RASTER_FRONT_CCW;
    }
    sink(std::move(pass));
    return screen_.color[0].image;
  }

private:
  struct Instance {
    std::shared_ptr<const Part> part;
    glm::dmat4 world;
  };

  void add_instances(Document& document, const std::vector<PlacedNode>& nodes) {
    Meshes meshes(document, assets_, default_state(info_.width, info_.height));
    std::uint64_t vertices = 0;
    for (const auto& [node, world] : nodes) {
      if (node->mesh < 0) continue;
      for (const auto& part : meshes.parts(node->mesh)) {
        instances_.push_back({part, world});
        vertices += part->draw.assembly.count;
      }
      if (instances_.size() > max_draws || vertices > max_frame_vertices) {
        throw InputError("a frame passes the limit of {} draws or {} vertices; simplify the scene", max_draws,
                         max_frame_vertices);
      }
    }
    if (instances_.empty()) throw InputError("its scene has no mesh to draw");
  }

  Bounds bounds() const {
    Bounds all;
    for (const auto& [part, world] : instances_) {
      for (unsigned corner = 0; corner < 8; ++corner)
        all.include(world * glm::dvec4(part->bounds.corner(corner), 1));
    }
    return all;
  }

  /// The file's order, but with blended parts last, from back to front.
  std::vector<const Instance*> drawing_order(const glm::dmat4& view) const {
    std::vector<const Instance*> order;
    std::multimap<double, const Instance*> blended;
    for (const Instance& instance : instances_) {
      if (instance.part->draw.state.blend.targets[0].enable != 0) {
        blended.emplace((view * (instance.world * glm::dvec4(instance.part->bounds.centre(), 1))).z,
                        &instance);
      } else {
        order.push_back(&instance);
      }
    }
    for (const auto& [z, instance] : blended) order.push_back(instance);
    return order;
  }

  Pass screen_;
  std::vector<Instance> instances_;
  Camera camera_{};
};

}  // namespace
}  // namespace gltf

std::unique_ptr<Workload> open_gltf(const std::filesystem::path& path, const WorkloadOptions& options) {
  return gltf::within(path.string(), [&] { return GeneratedWorkload::make<gltf::Scene>(path, options); });
}

}  // namespace dtexl
