#include <algorithm>
#include <cmath>
#include <cstring>

#include "platform/workload/gltf/geometry.h"

// What a primitive has for morph targets and for skins.

namespace dtexl::gltf {

void Morph::Tangents::derive(std::vector<float>& values) const {
  TangentInputs now = rest;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const std::optional<Stream>& stream = inputs[i];
    for (std::size_t vertex = 0; stream && vertex < now[i].size(); ++vertex) {
      for (int c = 0; c < stream->components; ++c)
        now[i][vertex][c] = values[stream->first + vertex * stream->components + c];
    }
  }
  const std::vector<glm::vec4> derived = derive_tangents(corners, now);
  std::memcpy(&values[first], derived.data(), derived.size() * sizeof(glm::vec4));
}

SharedBytes Morph::blend(const std::vector<double>& weights) const {
  std::vector<float> values = base;
  for (std::size_t t = 0; t < targets.size(); ++t) {
    const auto weight = static_cast<float>(weights[t]);
    if (weight == 0) continue;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += weight * targets[t][i];
  }
  const auto position = [&](std::size_t i) { return glm::dvec3(values[i], values[i + 1], values[i + 2]); };
  for (std::size_t i = 0; flat_normals && i < streams[1].first; i += 9) {
    const glm::vec4 normal = flat_normal(position(i), position(i + 3), position(i + 6));
    for (int c = 0; c < 9; ++c) values[*flat_normals + i + c] = normal[c % 3];
  }
  if (tangents) tangents->derive(values);
  for (std::size_t i = colors.first; i < colors.second; ++i) values[i] = std::clamp(values[i], 0.0F, 1.0F);
  return share_bytes(values);
}

void Geometry::open_targets() {
  for (std::size_t t = 0; t < primitive_.targets.size(); ++t) {
    for (const auto& attribute : primitive_.targets[t]) {
      if (!has(attribute.first)) continue;
      within(place("targets", t) + ": " + attribute.first, [&] {
        check_count(targets_[attribute.first].try_emplace(t, document_, attribute.second).first->second);
      });
    }
  }
}

bool Geometry::morphs(const std::string& attribute) const {
  if (!derived_.contains(attribute)) return targets_.contains(attribute);
  if (attribute == "NORMAL") return targets_.contains("POSITION");
  return std::ranges::any_of(tangent_attributes_, [&](const std::string& input) { return morphs(input); });
}

void Geometry::include(Bounds& bounds, std::uint32_t source) const {
  glm::dvec3 low(accessors_.at("POSITION").value(source)), high = low;
  if (const auto targets = targets_.find("POSITION"); targets != targets_.end()) {
    for (const auto& [target, deltas] : targets->second) {
      const glm::dvec3 delta(deltas.value(source));
      if (!std::isfinite(glm::dot(delta, delta)))
        throw InputError("targets[{}]: POSITION {} is not a finite number", target, source);
      low += glm::min(delta, 0.0);
      high += glm::max(delta, 0.0);
    }
  }
  bounds.include(low);
  bounds.include(high);
}

Morph Geometry::read_morph(const std::vector<std::string>& attributes) {
  Morph morph;
  Morph::Tangents tangents;
  for (std::size_t input = 0; input < attributes.size(); ++input) {
    const std::string& name = attributes[input];
    if (!morphs(name)) continue;
    const bool derived = derived_.contains(name);
    const bool color = name == "COLOR_0";  // A target may change an alpha that is only implied.
    const std::uint8_t components = color || name == "TANGENT" ? 4
                                    : derived                  ? 3
                                                               : accessor(name).format().components;
    const std::size_t first = morph.base.size(), end = first + sources_.size() * components;
    morph.streams.push_back({input, first, components});
    morph.base.resize(end);
    morph.targets.resize(primitive_.targets.size());
    for (std::vector<float>& target : morph.targets) target.resize(end);
    if (color) morph.colors = {first, end};
    for (std::size_t i = 0; i < tangents.inputs.size(); ++i) {
      if (name == tangent_attributes_[i]) tangents.inputs[i] = morph.streams.back();
    }
    if (derived) {
      (name == "NORMAL" ? morph.flat_normals.emplace() : tangents.first) = first;
      continue;
    }
    const auto copy = [&](const Accessor& from, std::vector<float>& to, int given) {
      for (std::size_t vertex = 0; vertex < sources_.size(); ++vertex) {
        const glm::vec4 value = from.value(sources_[vertex]);
        for (int c = 0; c < given; ++c) to[first + vertex * components + c] = value[c];
      }
    };
    copy(accessor(name), morph.base, components);
    for (const auto& [target, deltas] : targets_.at(name))
      copy(deltas, morph.targets[target], std::min(components, deltas.format().components));
  }
  if (derived_.contains("TANGENT") && morphs("TANGENT")) {
    tangents.corners = triangle_list();
    tangents.rest = tangent_inputs();
    morph.tangents = std::move(tangents);
  }
  return morph;
}

unsigned Geometry::joint_sets() const {
  unsigned sets = 0;
  while (has(fmt::format("JOINTS_{}", sets))) ++sets;
  return sets;
}

std::vector<Bounds> Geometry::joint_bounds() {
  const unsigned sets = joint_sets();
  std::vector<Bounds> bounds;
  for (unsigned set = 0; set < sets; ++set) {
    const Accessor &joints = accessor(fmt::format("JOINTS_{}", set)),
                   &weights = accessor(fmt::format("WEIGHTS_{}", set));
    for (const std::uint32_t source : sources_) {
      const glm::vec4 joint = joints.value(source), weight = weights.value(source);
      for (int c = 0; c < 4; ++c) {
        if (weight[c] == 0) continue;
        const auto index = static_cast<std::size_t>(joint[c]);
        bounds.resize(std::max(bounds.size(), index + 1));
        include(bounds[index], source);
      }
    }
  }
  return bounds;
}

}  // namespace dtexl::gltf
