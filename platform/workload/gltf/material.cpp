#include "platform/workload/gltf/material.h"

#include "platform/workload/space.h"

namespace dtexl::gltf {
namespace {

constexpr const char* specular_glossiness = "KHR_materials_pbrSpecularGlossiness";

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
std::optional<Map> read_map(const TextureInfo& info, dtexl_format format, const BindTexture& bind) {
  if (info.index < 0) return {};
  return Map{bind(info.index, format), uv_source(info.texCoord, info.extensions)};
}

AlphaMode alpha_mode(const std::string& name) {
  if (name == "OPAQUE") return AlphaMode::opaque;
  if (name == "MASK") return AlphaMode::mask;
  if (name == "BLEND") return AlphaMode::blend;
  throw InputError(R"(alphaMode is "{}"; use OPAQUE, MASK or BLEND)", name);
}

void read_metallic_roughness(const tinygltf::PbrMetallicRoughness& pbr, const BindTexture& bind,
                             Material& material) {
  const std::vector<double>& base = pbr.baseColorFactor;
  material.base = {base[0], base[1], base[2], base[3]};
  material.base_map = read_map(pbr.baseColorTexture, DTEXL_FORMAT_RGBA8_SRGB, bind);
  if (material.unlit) return;
  material.metal_rough_map = read_map(pbr.metallicRoughnessTexture, DTEXL_FORMAT_RGBA8, bind);
  material.metallic = static_cast<float>(pbr.metallicFactor);
  material.roughness = static_cast<float>(pbr.roughnessFactor);
}

void read_specular_glossiness(const tinygltf::ExtensionMap& extensions, const BindTexture& bind,
                              Material& material) {
  const auto get = [&](const char* key) { return property(extensions, specular_glossiness, key); };
  const auto factor = [&](const char* key, int components) {
    glm::vec4 value(1);
    for (int c = 0; get(key) && c < components; ++c)
      value[c] = static_cast<float>(get(key)->Get(c).GetNumberAsDouble());
    return value;
  };
  const auto map = [&](const char* key) -> std::optional<Map> {
    const tinygltf::Value* value = get(key);
    if (value == nullptr) return {};
    tinygltf::TextureInfo info;
    info.index = value->Get("index").GetNumberAsInt();
    if (value->Has("texCoord")) info.texCoord = value->Get("texCoord").GetNumberAsInt();
    if (value->Has("extensions")) info.extensions = value->Get("extensions").Get<tinygltf::Value::Object>();
    return read_map(info, DTEXL_FORMAT_RGBA8_SRGB, bind);
  };
  material.base = factor("diffuseFactor", 4);
  material.base_map = map("diffuseTexture");
  if (material.unlit) return;
  const tinygltf::Value* glossiness = get("glossinessFactor");
  material.specular =
      glm::vec4(glm::vec3(factor("specularFactor", 3)), glossiness ? glossiness->GetNumberAsDouble() : 1);
  material.specular_map = map("specularGlossinessTexture");
}

Material convert(const tinygltf::Material& source, const BindTexture& bind) {
  Material material{.alpha_mode = alpha_mode(source.alphaMode),
                    .alpha_cutoff = static_cast<float>(source.alphaCutoff),
                    .double_sided = source.doubleSided,
                    .unlit = source.extensions.contains("KHR_materials_unlit")};
  const bool unlit_map = material.unlit && source.pbrMetallicRoughness.baseColorTexture.index >= 0;
  if (source.extensions.contains(specular_glossiness) && !unlit_map) {
    read_specular_glossiness(source.extensions, bind, material);
  } else {
    read_metallic_roughness(source.pbrMetallicRoughness, bind, material);
  }
  if (material.unlit) return material;

  material.normal_map = read_map(source.normalTexture, DTEXL_FORMAT_RGBA8, bind);
  material.occlusion_map = read_map(source.occlusionTexture, DTEXL_FORMAT_RGBA8, bind);
  material.emissive_map = read_map(source.emissiveTexture, DTEXL_FORMAT_RGBA8_SRGB, bind);
  material.normal_scale = static_cast<float>(source.normalTexture.scale);
  material.occlusion_strength = static_cast<float>(source.occlusionTexture.strength);

  const std::vector<double>& emissive = source.emissiveFactor;
  const auto* strength = property(source.extensions, "KHR_materials_emissive_strength", "emissiveStrength");
  material.emissive =
      glm::dvec4(emissive[0], emissive[1], emissive[2], 0) * (strength ? strength->GetNumberAsDouble() : 1);
  return material;
}

}  // namespace

Material read_material(const Document& document, int index, const BindTexture& bind) {
  if (index < 0) return {};
  const tinygltf::Material& source = item(document.model.materials, index, "materials");
  return within(place("materials", index, source.name), [&] { return convert(source, bind); });
}

}  // namespace dtexl::gltf
