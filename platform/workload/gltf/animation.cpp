#include "platform/workload/gltf/animation.h"

#include <algorithm>
#include <cmath>

namespace dtexl::gltf {
namespace {

std::vector<double> rest_weights(const Document& document, const tinygltf::Node& node) {
  if (node.mesh < 0) return {};
  const tinygltf::Mesh& mesh = item(document.model.meshes, node.mesh, "meshes");
  std::size_t targets = 0;
  for (const tinygltf::Primitive& primitive : mesh.primitives)
    targets = std::max(targets, primitive.targets.size());
  const std::vector<double>& given = node.weights.empty() ? mesh.weights : node.weights;
  std::vector<double> weights(targets);
  std::copy_n(given.begin(), std::min(given.size(), targets), weights.begin());
  return weights;
}

}  // namespace

Animation::Animation(Document& document, const std::vector<PlacedNode>& nodes) {
  for (const PlacedNode& placed : nodes)
    nodes_.push_back(
        {{placed.world, rest_weights(document, *placed.node)}, pose_of(*placed.node), placed.parent});
  const NodePositions positions = positions_of(nodes);
  for (std::size_t i = 0; i < document.model.animations.size(); ++i) {
    const tinygltf::Animation& clip = document.model.animations[i];
    const std::string name = place("animations", i, clip.name);
    if (!within(name, [&] { return add_clip(document, clip, positions); }))
      document.ignored.insert(name + ", which moves what an earlier one does");
  }
  for (Node& node : nodes_) node.moves = node.moves || (node.parent >= 0 && nodes_[node.parent].moves);
}

bool Animation::add_clip(Document& document, const tinygltf::Animation& clip,
                         const NodePositions& positions) {
  for (const tinygltf::AnimationChannel& channel : clip.channels) {
    item(document.model.nodes, channel.target_node, "nodes");
    const auto position = positions.find(channel.target_node);
    if (position != positions.end() && nodes_[position->second].channels.contains(channel.target_path))
      return false;
  }
  std::vector<Channel*> added;
  double loop_seconds = 0;
  for (const tinygltf::AnimationChannel& channel : clip.channels) {
    const auto position = positions.find(channel.target_node);
    if (position == positions.end()) continue;
    Node& node = nodes_[position->second];
    const std::string& path = channel.target_path;
    const bool moves =
        node.pose.matrix.empty() && (path == "translation" || path == "rotation" || path == "scale");
    if (!moves && (path != "weights" || node.rest.weights.empty())) {
      document.ignored.insert(fmt::format(R"(animation of "{:.40}" on a node that has none)", path));
      continue;
    }
    const std::size_t width = !moves ? node.rest.weights.size() : path == "rotation" ? 4 : 3;
    const tinygltf::AnimationSampler& sampler = item(clip.samplers, channel.sampler, "samplers");
    added.push_back(&node.channels[path]);
    added.back()->track = within(place("samplers", channel.sampler),
                                 [&] { return read_track(document, sampler, path, width); });
    loop_seconds = std::max<double>(loop_seconds, added.back()->track.times.back());
    node.moves = node.moves || moves;
  }
  for (Channel* channel : added) channel->loop_seconds = loop_seconds;
  longest_seconds_ = std::max(longest_seconds_, loop_seconds);
  return true;
}

std::vector<NodeState> Animation::at(double seconds) const {
  std::vector<NodeState> states;
  states.reserve(nodes_.size());
  for (const Node& node : nodes_) {
    NodeState& state = states.emplace_back(node.rest);
    Pose pose = node.moves ? node.pose : Pose{};
    for (const auto& [path, channel] : node.channels) {
      std::vector<double>& property = path == "weights"    ? state.weights
                                      : path == "rotation" ? pose.rotation
                                      : path == "scale"    ? pose.scale
                                                           : pose.translation;
      property = channel.track.at(channel.loop_seconds > 0 ? std::fmod(seconds, channel.loop_seconds) : 0);
    }
    if (node.moves)
      state.world = node.parent < 0 ? pose.transform() : states[node.parent].world * pose.transform();
  }
  return states;
}

void Animation::add_to(StepHash& hash) const {
  for (ResourceId i = 0; i < nodes_.size(); ++i) {
    for (const auto& [path, channel] : nodes_[i].channels) {
      const Track& track = channel.track;
      hash.add(WriteBuffer{i, static_cast<std::uint64_t>(track.interpolation), share_bytes(path)});
      hash.add(WriteBuffer{i, 0, share_bytes(track.times)});
      hash.add(WriteBuffer{i, 0, share_bytes(track.values)});
    }
  }
}

}  // namespace dtexl::gltf
