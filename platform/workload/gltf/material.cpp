#include "platform/workload/gltf/material.h"

#include "platform/workload/space.h"

namespace dtexl::gltf {
namespace {

/// A property of an extension, or null.
const tinygltf::Value* property(const tinygltf::ExtensionMap& extensions, const char* extension,
                                const char* key) {
  const auto found = extensions.find(extension);
  return found != extensions.end() && found->second.Has(key) ? &found->second.Get(key) : nullptr;
}

UvSource uv_source(int set, const tinygltf::ExtensionMap& extensions) {
  const auto get = [&](const char* key) { return property(extensions, "KHR_texture_transform", key); };
  const auto pair = [&](const char* key, double absent) {
    const tinygltf::Value* value = get(key);
    return value ? glm::dvec2(value->Get(0).GetNumberAsDouble(), value->Get(1).GetNumberAsDouble())
                 : glm::dvec2(absent);
  };
  UvSource source{.set = get("texCoord") ? get("texCoord")->GetNumberAsInt() : set};
  const glm::dvec2 offset = pair("offset", 0), scale = pair("scale", 1);
  const double rotation = get("rotation") ? get("rotation")->GetNumberAsDouble() : 0;
  if (offset != glm::dvec2(0) || scale != glm::dvec2(1) || rotation != 0) {
    const double s = sine(rotation), c = cosine(rotation);
    source.transform = {glm::vec4(c * scale.x, s * scale.y, 0, offset.x),
                        glm::vec4(-s * scale.x, c * scale.y, 0, offset.y)};
  }
  return source;
}

template <class TextureInfo>
std::optional<Map> read_map(const TextureInfo& info, dtexl_format format, Textures& textures) {
  if (info.index < 0) return {};
  return Map{textures.bind(info.index, format), uv_source(info.texCoord, info.extensions)};
}

AlphaMode alpha_mode(const std::string& name) {
  if (name == "OPAQUE") return AlphaMode::opaque;
  if (name == "MASK") return AlphaMode::mask;
  if (name == "BLEND") return AlphaMode::blend;
  throw InputError(R"(alphaMode is "{}"; use OPAQUE, MASK or BLEND)", name);
}

Material convert(const tinygltf::Material& source, Textures& textures) {
  const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
  const std::vector<double>& base = pbr.baseColorFactor;
  Material material{.base_map = read_map(pbr.baseColorTexture, DTEXL_FORMAT_RGBA8_SRGB, textures),
                    .base = {base[0], base[1], base[2], base[3]},
                    .alpha_mode = alpha_mode(source.alphaMode),
                    .alpha_cutoff = static_cast<float>(source.alphaCutoff),
                    .double_sided = source.doubleSided,
                    .unlit = source.extensions.contains("KHR_materials_unlit")};
  if (material.unlit) return material;

  material.metal_rough_map = read_map(pbr.metallicRoughnessTexture, DTEXL_FORMAT_RGBA8, textures);
  material.normal_map = read_map(source.normalTexture, DTEXL_FORMAT_RGBA8, textures);
  material.occlusion_map = read_map(source.occlusionTexture, DTEXL_FORMAT_RGBA8, textures);
  material.emissive_map = read_map(source.emissiveTexture, DTEXL_FORMAT_RGBA8_SRGB, textures);
  material.metallic = static_cast<float>(pbr.metallicFactor);
  material.roughness = static_cast<float>(pbr.roughnessFactor);
  material.normal_scale = static_cast<float>(source.normalTexture.scale);
  material.occlusion_strength = static_cast<float>(source.occlusionTexture.strength);

  const std::vector<double>& emissive = source.emissiveFactor;
  const auto* strength = property(source.extensions, "KHR_materials_emissive_strength", "emissiveStrength");
  material.emissive =
      glm::dvec4(emissive[0], emissive[1], emissive[2], 0) * (strength ? strength->GetNumberAsDouble() : 1);
  return material;
}

}  // namespace

Material read_material(const Document& document, int index, Textures& textures) {
  if (index < 0) return {};
  const tinygltf::Material& source = item(document.model.materials, index, "materials");
  return within(place("materials", index, source.name), [&] { return convert(source, textures); });
}

}  // namespace dtexl::gltf
