#include "platform/workload/gltf/gltf.h"

#include <algorithm>
#include <map>

#include "platform/workload/gltf/actors.h"
#include "platform/workload/gltf/budget.h"
#include "platform/workload/gltf/camera.h"

namespace dtexl {
namespace gltf {
namespace {

constexpr double frames_per_second = 60;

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
    Textures textures(document, assets_);
    check_budget(document, nodes, textures);
    animation_ = Animation(document, nodes);
    Meshes meshes(document, assets_, textures, default_state(info_.width, info_.height));
    actors_ = cast_actors(document, nodes, animation_.at(0), meshes, assets_);
    const double aspect = static_cast<double>(info_.width) / info_.height;
    camera_ = choose_camera(document, nodes, bounds(), options.camera, aspect);
    meshes.ignore_unused();
    textures.ignore_unsampled();
    info_.ignored.assign(document.ignored.begin(), document.ignored.end());
  }

  ResourceId play(unsigned frame, const StepSink& sink) override {
    const std::vector<NodeState> nodes = animation_.at(frame / frames_per_second);
    const Camera camera = camera_.node && animation_.moves(*camera_.node)
                              ? camera_.carried_by(nodes[*camera_.node].world)
                              : camera_.at_frame(frame);
    const glm::dmat4 view_projection = camera.projection * camera.view;
    const glm::dvec4 eye = camera.eye();
    Pass pass = screen_;
    for (const Actor* actor : drawing_order(nodes, camera.view)) {
      if (actor->morph_buffer != 0 && animation_.morphs(actor->node))
        sink(WriteBuffer{actor->morph_buffer, 0, actor->part->morph.blend(nodes[actor->node].weights)});
      pass.draws.push_back(actor->draw(nodes, view_projection, eye));
    }
    sink(std::move(pass));
    return screen_.color[0].image;
  }

  /// The first two frames, which the hash covers so far, do not show later keys or targets.
  void hash_motion() {
    if (animation_.longest_seconds() == 0) return;
    StepHash hash;
    hash.add(WriteBuffer{0, 0, share_bytes(info_.hash)});
    animation_.add_to(hash);
    for (const Actor& actor : actors_) {
      for (const auto& target : actor.part->morph.targets) hash.add(WriteBuffer{0, 0, share_bytes(target)});
    }
    info_.hash = hash.hex();
  }

private:
  /// Around the scene at times all through its animation.
  Bounds bounds() const {
    const unsigned samples = animation_.longest_seconds() > 0 ? 32 : 1;
    Bounds all;
    if (actors_.empty()) all.include({0, 0, 0});
    for (unsigned sample = 0; sample < samples; ++sample) {
      const std::vector<NodeState> nodes = animation_.at(animation_.longest_seconds() * sample / samples);
      for (const Actor& actor : actors_) {
        const Bounds box = actor.world_bounds(nodes);
        all.include(box.min);
        all.include(box.max);
      }
    }
    return all;
  }

  /// The file's order, but with blended parts last, from back to front.
  std::vector<const Actor*> drawing_order(const std::vector<NodeState>& nodes, const glm::dmat4& view) const {
    std::vector<const Actor*> order;
    std::multimap<double, const Actor*> blended;
    for (const Actor& actor : actors_) {
      if (actor.part->draw.state.blend.targets[0].enable != 0) {
        blended.emplace((view * actor.centre(nodes)).z, &actor);
      } else {
        order.push_back(&actor);
      }
    }
    for (const auto& [z, actor] : blended) order.push_back(actor);
    return order;
  }

  Pass screen_;
  Animation animation_;
  std::vector<Actor> actors_;
  Camera camera_{};
};

}  // namespace
}  // namespace gltf

std::unique_ptr<Workload> open_gltf(const std::filesystem::path& path, const WorkloadOptions& options) {
  auto scene =
      gltf::within(path.string(), [&] { return GeneratedWorkload::make<gltf::Scene>(path, options); });
  static_cast<gltf::Scene&>(*scene).hash_motion();
  return scene;
}

}  // namespace dtexl
