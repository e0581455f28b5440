#pragma once

#include <array>
#include <functional>
#include <glm/vec4.hpp>
#include <optional>

#include "platform/workload/gltf/document.h"

namespace dtexl::gltf {

/// Where a map's texture coordinates come from.
struct UvSource {
  int set = 0;
  /// The rows of KHR_texture_transform, each to be dotted with (u, v, 0, 1).
  std::optional<std::array<glm::vec4, 2>> transform;

  bool operator==(const UvSource&) const = default;
};

struct Map {
  TextureBinding texture;
  UvSource uv;
};

enum class AlphaMode { opaque, mask, blend };

/// A glTF material with its images loaded. An unlit one keeps only its base colour.
struct Material {
  std::optional<Map> base_map, metal_rough_map, normal_map, occlusion_map, emissive_map;
  /// Specular colour and glossiness. They take the place of metalness and roughness, and `base` is diffuse.
  std::optional<glm::vec4> specular;
  std::optional<Map> specular_map;
  glm::vec4 base{1};
  glm::vec4 emissive{0};
  float metallic = 1, roughness = 1, normal_scale = 1, occlusion_strength = 1;
  AlphaMode alpha_mode = AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;
  bool unlit = false;
};

/// Takes a texture's index, and the format in which a map reads it.
using BindTexture = std::function<TextureBinding(int, dtexl_format)>;

/// Index -1 gives glTF's default material.
Material read_material(const Document& document, int index, const BindTexture& bind);

}  // namespace dtexl::gltf
