#include "platform/workload/gltf/schema.h"

#include <climits>
#include <cmath>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "models/base/error.h"
#include "platform/workload/gltf/limits.h"

namespace dtexl::gltf {
namespace {

using nlohmann::json;

constexpr std::string_view supported_extensions[] = {
    "EXT_mesh_gpu_instancing",    "EXT_meshopt_compression",         "EXT_texture_webp",
    "KHR_draco_mesh_compression", "KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",        "KHR_mesh_quantization",           "KHR_texture_transform"};

bool supported(std::string_view extension) {
  return std::ranges::count(supported_extensions, extension) != 0;
}

enum class Kind { index, number, flag, text, object };

/// What a property holds: one value, or an array of them.
struct Shape {
  Kind kind = Kind::object;
  bool array = false;
  std::size_t length = 0;   ///< 0 for any.
  std::string_view object;  ///< Which kind of object.
};

using Properties = std::map<std::string_view, Shape>;

/// The properties and extensions of each kind of object. "*" stands for any name.
const std::map<std::string_view, Properties>& objects() {
  constexpr Shape index{Kind::index}, number{Kind::number}, flag{Kind::flag}, text{Kind::text},
      indices{Kind::index, true}, texts{Kind::text, true};
  const auto numbers = [](std::size_t length) { return Shape{Kind::number, true, length}; };
  const auto one = [](std::string_view object) { return Shape{.object = object}; };
  const auto many = [](std::string_view object) { return Shape{.array = true, .object = object}; };
  // clang-format off
  static const std::map<std::string_view, Properties> table{
      {"root", {{"accessors", many("accessor")}, {"animations", many("animation")}, {"asset", one("asset")},
                {"buffers", many("buffer")}, {"bufferViews", many("view")}, {"cameras", many("camera")},
                {"extensionsRequired", texts}, {"extensionsUsed", texts}, {"images", many("image")},
                {"materials", many("material")}, {"meshes", many("mesh")}, {"nodes", many("node")},
                {"samplers", many("sampler")}, {"scene", index}, {"scenes", many("scene")},
                {"skins", many("skin")}, {"textures", many("texture")}}},
      {"asset", {{"copyright", text}, {"generator", text}, {"minVersion", text}, {"version", text}}},

      {"buffer", {{"byteLength", index}, {"uri", text}, {"EXT_meshopt_compression", one("fallback")}}},
      {"fallback", {{"fallback", flag}}},
      {"view", {{"buffer", index}, {"byteLength", index}, {"byteOffset", index}, {"byteStride", index},
                {"target", index}, {"EXT_meshopt_compression", one("meshopt")}}},
      {"meshopt", {{"buffer", index}, {"byteLength", index}, {"byteOffset", index}, {"byteStride", index},
                   {"count", index}, {"filter", text}, {"mode", text}}},
      {"accessor", {{"bufferView", index}, {"byteOffset", index}, {"componentType", index}, {"count", index},
                    {"max", numbers(0)}, {"min", numbers(0)}, {"normalized", flag}, {"sparse", one("sparse")},
                    {"type", text}}},
      {"sparse", {{"count", index}, {"indices", one("sparse data")}, {"values", one("sparse data")}}},
      {"sparse data", {{"bufferView", index}, {"byteOffset", index}, {"componentType", index}}},

      {"scene", {{"nodes", indices}}},
      {"node", {{"camera", index}, {"children", indices}, {"matrix", numbers(16)}, {"mesh", index},
                {"rotation", numbers(4)}, {"scale", numbers(3)}, {"skin", index}, {"translation", numbers(3)},
                {"weights", numbers(0)}, {"EXT_mesh_gpu_instancing", one("instances")}}},
      {"instances", {{"attributes", one("attributes")}}},
      {"camera", {{"orthographic", one("lens")}, {"perspective", one("lens")}, {"type", text}}},
      {"lens", {{"aspectRatio", number}, {"xmag", number}, {"yfov", number}, {"ymag", number},
                {"zfar", number}, {"znear", number}}},
      {"skin", {{"inverseBindMatrices", index}, {"joints", indices}, {"skeleton", index}}},
      {"animation", {{"channels", many("channel")}, {"samplers", many("keys")}}},
      {"channel", {{"sampler", index}, {"target", one("target")}}},
      {"target", {{"node", index}, {"path", text}}},
      {"keys", {{"input", index}, {"interpolation", text}, {"output", index}}},

      {"mesh", {{"primitives", many("primitive")}, {"weights", numbers(0)}}},
      {"primitive", {{"attributes", one("attributes")}, {"indices", index}, {"material", index},
                     {"mode", index}, {"targets", many("attributes")},
                     {"KHR_draco_mesh_compression", one("draco")}}},
      {"attributes", {{"*", index}}},
      {"draco", {{"attributes", one("attributes")}, {"bufferView", index}}},

      {"material", {{"alphaCutoff", number}, {"alphaMode", text}, {"doubleSided", flag},
                    {"emissiveFactor", numbers(3)}, {"emissiveTexture", one("map")},
                    {"normalTexture", one("map")}, {"occlusionTexture", one("map")},
                    {"pbrMetallicRoughness", one("metal")}, {"KHR_materials_emissive_strength", one("glow")},
                    {"KHR_materials_pbrSpecularGlossiness", one("gloss")},
                    {"KHR_materials_unlit", one("unlit")}}},
      {"metal", {{"baseColorFactor", numbers(4)}, {"baseColorTexture", one("map")},
                 {"metallicFactor", number}, {"metallicRoughnessTexture", one("map")},
                 {"roughnessFactor", number}}},
      {"gloss", {{"diffuseFactor", numbers(4)}, {"diffuseTexture", one("map")}, {"glossinessFactor", number},
                 {"specularFactor", numbers(3)}, {"specularGlossinessTexture", one("map")}}},
      {"glow", {{"emissiveStrength", number}}},
      {"unlit", {}},
      {"map", {{"index", index}, {"scale", number}, {"strength", number}, {"texCoord", index},
               {"KHR_texture_transform", one("transform")}}},
      {"transform", {{"offset", numbers(2)}, {"rotation", number}, {"scale", numbers(2)}, {"texCoord", index}}},
      {"texture", {{"sampler", index}, {"source", index}, {"EXT_texture_webp", one("webp")}}},
      {"webp", {{"source", index}}},
      {"image", {{"bufferView", index}, {"mimeType", text}, {"uri", text}}},
      {"sampler", {{"magFilter", index}, {"minFilter", index}, {"wrapS", index}, {"wrapT", index}}},
  };
  // clang-format on
  return table;
}

/// What the value should have been, or null if it is that. Writes 2.0 as the integer that tinygltf needs.
const char* mismatch(json& value, Kind kind) {
  switch (kind) {
    case Kind::index: {
      const double number = value.is_number() ? value.get<double>() : -1;
      if (number < 0 || number > INT_MAX || number != std::floor(number))
        return "a whole number from 0 to 2^31 - 1";
      value = static_cast<unsigned>(number);
      return nullptr;
    }
    case Kind::number:
      // Exporters print the largest float rounded up.
      return value.is_number() && std::isfinite(static_cast<float>(value.get<double>()))
                 ? nullptr
                 : "a number that fits a float";
    case Kind::flag: return value.is_boolean() ? nullptr : "true or false";
    case Kind::text: return value.is_string() ? nullptr : "a string";
    case Kind::object: return value.is_object() ? nullptr : "an object";
  }
  return nullptr;
}

/// Checks every shape, and removes extras, nulls, and the properties and extensions that we do not know.
class Checker {
public:
  explicit Checker(std::set<std::string>& ignored) : ignored_(ignored) {}

  void check(json& value, Shape shape) {
    if (shape.array) return check_elements(value, shape);
    if (const char* expected = mismatch(value, shape.kind)) {
      throw InputError("{} is {:.40}; it must be {}", path_,
                       value.is_structured() ? std::string("an ") + value.type_name() : value.dump(),
                       expected);
    }
    if (shape.kind != Kind::object) return;
    check_members(value, shape.object, false);
    if (shape.object == "map" && !value.contains("index")) throw InputError("{} has no 'index'", path_);
  }

private:
  void check_elements(json& value, Shape shape) {
    if (!value.is_array() || (shape.length != 0 && value.size() != shape.length))
      throw InputError("{} must be an array{}", path_,
                       shape.length ? fmt::format(" of {}", shape.length) : "");
    shape.array = false;
    const std::size_t length = path_.size();
    for (std::size_t i = 0; i < value.size(); ++i) {
      path_.append("[").append(std::to_string(i)).append("]");
      check(value[i], shape);
      path_.resize(length);
    }
  }

  /// The members of an object, or of its "extensions".
  void check_members(json& members, std::string_view object, bool extensions) {
    const std::size_t length = path_.size();
    for (auto member = members.begin(); member != members.end();) {
      path_.append(length == 0 ? "" : ".").append(member.key(), 0, 40);
      member = keep(member.key(), *member, object, extensions) ? std::next(member) : members.erase(member);
      path_.resize(length);
    }
  }

  bool keep(const std::string& key, json& value, std::string_view object, bool extension) {
    if (key == "extras" || value.is_null()) return false;
    const Properties& known = objects().at(object);
    const auto shape = known.find(object == "attributes" ? "*" : std::string_view(key));
    if (shape != known.end() && supported(key) == extension) {
      check(value, shape->second);
    } else if (extension) {
      ignored_.insert(
          fmt::format("extension {:.80}{}", key, supported(key) ? ", where it has no place" : ""));
      return false;
    } else if (key == "name") {
      check(value, {Kind::text});
    } else if (key == "extensions") {
      if (!value.is_object()) throw InputError("{} must be an object", path_);
      check_members(value, object, true);
    } else {
      ignored_.insert(fmt::format(R"(unknown property "{:.40}")", key));
      return false;
    }
    return true;
  }

  std::set<std::string>& ignored_;
  std::string path_;
};

/// Before parsing, which would first build all the levels.
void check_depth(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (depth > int{max_json_depth})
      throw InputError("its JSON is nested more than {} deep, at byte {}", max_json_depth, at);
    if (text[at] != '"') continue;
    do {  // A quote after an odd number of backslashes does not end the string.
      at = text.find('"', at + 1);
      if (at == std::string_view::npos) return;
    } while ((at - text.find_last_not_of('\\', at - 1)) % 2 == 0);
  }
}

json parse(std::string_view text) {
  if (text.size() > max_json_bytes)
    throw InputError("it has more than {} GiB of JSON; export it as a GLB", max_json_bytes >> 30);
  if (text.empty()) throw InputError("the file is empty");
  if (text.starts_with("version https://git-lfs"))
    throw InputError("this is a Git LFS pointer; fetch the file with git lfs pull");
  check_depth(text);
  try {
    json root = json::parse(text);
    if (!root.contains("asset")) throw InputError(R"(this is JSON, but not glTF: it has no "asset")");
    return root;
  } catch (const json::exception& error) {  // Its text starts with a code in brackets.
    throw InputError("this is neither GLB nor JSON in UTF-8:{:.200}", std::strchr(error.what(), ']') + 1);
  }
}

void check_version(const json& asset) {
  const auto text = [&](const char* key) {
    return asset.contains(key) && asset[key].is_string() ? asset[key].get<std::string>() : "";
  };
  const std::string version = text("version"), needed = text("minVersion");
  if (!version.starts_with("2."))
    throw InputError(R"(asset.version is "{}"; export it as glTF 2.0)", version);
  if (!needed.empty() && needed != "2.0")
    throw InputError(R"(asset.minVersion is "{}"; export it as glTF 2.0)", needed);
}

void check_extensions(const json& root, std::set<std::string>& ignored) {
  std::string missing;
  for (const std::string name : root.value("extensionsRequired", json())) {
    if (!supported(name)) missing += (missing.empty() ? "" : " and ") + name;
    if (name == "KHR_texture_basisu") missing += " (KTX2 images)";
  }
  if (!missing.empty())
    throw InputError("it requires {}, which dtexl lacks; export it again without", missing);
  for (const std::string name : root.value("extensionsUsed", json())) {
    if (!supported(name)) ignored.insert(fmt::format("extension {:.80}", name));
  }
}

}  // namespace

json read_json(ByteSpan text, std::set<std::string>& ignored) {
  json root = parse({reinterpret_cast<const char*>(text.data()), text.size()});
  check_version(root["asset"]);
  Checker(ignored).check(root, {.object = "root"});
  check_extensions(root, ignored);
  return root;
}

}  // namespace dtexl::gltf
