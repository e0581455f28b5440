#include "platform/workload/gltf/document.h"

#include <algorithm>
#include <climits>
#include <map>
#include <nlohmann/json.hpp>

#include "platform/workload/gltf/limits.h"

// tinygltf takes a value of the wrong type for an absent one, loads every image, carries on without those
// that are missing, and looks for files in the working folder too. So we check the JSON first, and keep the
// buffers and images from it.

namespace dtexl::gltf {
namespace {

using nlohmann::json;

constexpr std::string_view supported_extensions[] = {"KHR_materials_emissive_strength", "KHR_materials_unlit",
                                                     "KHR_mesh_quantization", "KHR_texture_transform"};

bool supported(std::string_view extension) {
  return std::ranges::count(supported_extensions, extension) != 0;
}

enum class Kind { any, index, number, flag, text, object };

/// What a property holds: one value, or an array of them.
struct Shape {
  Kind kind = Kind::any;
  bool array = false;
  std::size_t length = 0;  ///< 0 for any.
};

/// The properties that we use have one shape wherever they stand, but for `nodes` and `scale`.
Shape shape_of(std::string_view parent, std::string_view key) {
  static const auto shapes = [] {
    std::map<std::string_view, Shape> table;
    const auto add = [&](Shape shape, std::initializer_list<std::string_view> keys) {
      for (const std::string_view name : keys) table[name] = shape;
    };
    add({Kind::index},
        {"buffer", "bufferView", "byteLength", "byteOffset", "byteStride", "camera", "componentType",
         "count",  "index",      "indices",    "magFilter",  "material",   "mesh",   "minFilter",
         "mode",   "sampler",    "scene",      "source",     "texCoord",   "wrapS",  "wrapT"});
    add({Kind::number}, {"alphaCutoff", "emissiveStrength", "metallicFactor", "rotation", "roughnessFactor",
                         "scale", "strength", "xmag", "yfov", "ymag", "zfar", "znear"});
    add({Kind::flag}, {"doubleSided", "normalized"});
    add({Kind::text}, {"alphaMode", "minVersion", "uri", "version"});
    add({Kind::object}, {"asset", "attributes", "baseColorTexture", "emissiveTexture", "extensions",
                         "metallicRoughnessTexture", "normalTexture", "occlusionTexture",
                         "pbrMetallicRoughness", "sparse", "values"});
    add({Kind::object, true}, {"accessors", "buffers", "bufferViews", "cameras", "images", "materials",
                               "meshes", "nodes", "primitives", "samplers", "scenes", "textures"});
    add({Kind::text, true}, {"extensionsRequired", "extensionsUsed"});
    add({Kind::index, true}, {"children"});
    add({Kind::number, true, 2}, {"offset"});
    add({Kind::number, true, 3}, {"emissiveFactor", "translation"});
    add({Kind::number, true, 4}, {"baseColorFactor"});
    add({Kind::number, true, 16}, {"matrix"});
    return table;
  }();
  if (parent == "attributes") return {Kind::index};
  if (parent == "extensions" || (parent == "sparse" && key == "indices")) return {Kind::object};
  if (parent == "scenes" && key == "nodes") return {Kind::index, true};
  if (parent == "nodes" && key == "rotation") return {Kind::number, true, 4};
  if (parent == "nodes" && key == "scale") return {Kind::number, true, 3};
  if (parent == "KHR_texture_transform" && key == "scale") return {Kind::number, true, 2};
  const auto found = shapes.find(key);
  return found == shapes.end() ? Shape{} : found->second;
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
      return value.is_number() && std::abs(value.get<double>()) <= std::numeric_limits<float>::max()
                 ? nullptr
                 : "a number that fits a float";
    case Kind::flag: return value.is_boolean() ? nullptr : "true or false";
    case Kind::text: return value.is_string() ? nullptr : "a string";
    case Kind::object: return value.is_object() ? nullptr : "an object";
    default: return nullptr;
  }
}

/// Checks every shape, and removes what we do not read: extras, nulls and other extensions.
class Checker {
public:
  explicit Checker(std::set<std::string>& ignored) : ignored_(ignored) {}

  void check(json& value, std::string_view key, Shape shape, const std::string& path, unsigned depth) {
    if (depth > max_json_depth) throw InputError("{} is nested more than {} deep", path, max_json_depth);
    if (shape.array && (!value.is_array() || (shape.length != 0 && value.size() != shape.length))) {
      throw InputError("{} must be an array{}", path,
                       shape.length ? fmt::format(" of {}", shape.length) : "");
    }
    if (const char* expected = shape.array ? nullptr : mismatch(value, shape.kind)) {
      throw InputError("{} is {:.40}; it must be {}", path,
                       value.is_structured() ? std::string("an ") + value.type_name() : value.dump(),
                       expected);
    }
    if (value.is_array()) {
      for (std::size_t i = 0; i < value.size(); ++i)
        check(value[i], key, {shape.kind}, place(path, i), depth + 1);
    } else if (value.is_object()) {
      check_members(value.get_ref<json::object_t&>(), key, path.empty() ? "" : path + ".", depth + 1);
    }
  }

private:
  void check_members(json::object_t& members, std::string_view parent, const std::string& path,
                     unsigned depth) {
    for (auto member = members.begin(); member != members.end();) {
      auto& [key, value] = *member;
      const bool foreign = parent == "extensions" && !supported(key);
      if (foreign) ignored_.insert("extension " + key);
      if (foreign || key == "extras" || value.is_null()) {
        member = members.erase(member);
      } else {
        check(value, key, shape_of(parent, key), fmt::format("{}{:.40}", path, key), depth);
        ++member;
      }
    }
  }

  std::set<std::string>& ignored_;
};

json parse(ByteSpan text) {
  if (text.size() > max_json_bytes) {
    throw InputError("it has more than {} GiB of JSON; export it as a GLB", max_json_bytes >> 30);
  }
  try {
    json root = json::parse(text.begin(), text.end());
    if (!root.contains("asset")) throw InputError(R"(this is JSON, but not glTF: it has no "asset")");
    return root;
  } catch (const json::exception& error) {
    throw InputError("this is neither GLB nor JSON in UTF-8: {:.200}", error.what());
  }
}

/// Removes a member, and returns it. The result is null if there was none.
json take(json& object, const char* key) {
  json member = std::move(object[key]);
  object.erase(key);
  return member;
}

void check_version(const json& asset) {
  const auto text = [&](const char* key) {
    return asset.contains(key) && asset[key].is_string() ? asset[key].get<std::string>() : "";
  };
  const std::string version = text("version"), needed = text("minVersion");
  if (!version.starts_with("2."))
    throw InputError(R"(asset.version is "{}"; export it as glTF 2.0)", version);
  if (!needed.empty() && needed != "2.0") {
    throw InputError(R"(asset.minVersion is "{}"; export it as glTF 2.0)", needed);
  }
}

void check_extensions(json& root, std::set<std::string>& ignored) {
  std::string missing;
  for (const std::string name : take(root, "extensionsRequired")) {
    if (!supported(name)) missing += (missing.empty() ? "" : " and ") + name;
  }
  if (!missing.empty())
    throw InputError("it requires {}, which dtexl lacks; export it again without", missing);
  for (const std::string name : take(root, "extensionsUsed")) {
    if (!supported(name)) ignored.insert("extension " + name);
  }
}

void load_buffers(Document& document, const json& buffers, ByteSpan binary_chunk) {
  std::uint64_t total_bytes = 0;
  for (const json& buffer : buffers) {
    const std::size_t index = document.model.buffers.size();
    Bytes& data = document.model.buffers.emplace_back().data;
    within(place("buffers", index), [&] {
      if (buffer.contains("uri")) {
        data = read_uri(buffer["uri"], document.folder);
      } else if (index == 0) {
        data.assign(binary_chunk.begin(), binary_chunk.end());
      } else {
        return;  // only an extension can fill it
      }
      const std::size_t length = buffer.value("byteLength", data.size());
      if (data.size() < length)
        throw InputError("its byteLength is {}, but it has {} bytes", length, data.size());
      total_bytes += data.size();
      if (total_bytes > max_file_bytes)
        throw InputError("the buffers pass the limit of {} GiB", max_file_bytes >> 30);
      data.resize(length);
    });
  }
}

}  // namespace

ByteSpan Document::view(int index) const {
  const tinygltf::BufferView& range = item(model.bufferViews, index, "bufferViews");
  const Bytes& data = item(model.buffers, range.buffer, "buffers").data;
  if (range.byteOffset + range.byteLength > data.size()) {
    throw InputError("bufferViews[{}] ends at byte {}, but buffers[{}] has {}", index,
                     range.byteOffset + range.byteLength, range.buffer, data.size());
  }
  return ByteSpan(data).subspan(range.byteOffset, range.byteLength);
}

Document read_document(const std::filesystem::path& path) {
  Document document{.folder = path.parent_path()};
  const Bytes file = read_file(path);
  const Chunks chunks = split_chunks(file);
  json root = parse(chunks.json);
  check_version(root["asset"]);
  if (!take(root, "animations").empty()) document.ignored.insert("animations");
  if (!take(root, "skins").empty()) document.ignored.insert("skins");
  Checker(document.ignored).check(root, "", {Kind::object}, "", 0);
  check_extensions(root, document.ignored);

  const json buffers = take(root, "buffers"), images = take(root, "images");
  const std::string rest = root.dump();
  std::string errors, warnings;
  const bool loaded = tinygltf::TinyGLTF().LoadASCIIFromString(
      &document.model, &errors, &warnings, rest.data(), static_cast<unsigned>(rest.size()), "");
  // It drops some malformed objects, and says so, yet succeeds.
  if (!loaded || !errors.empty()) throw InputError("malformed glTF: {}", errors.substr(0, errors.find('\n')));

  load_buffers(document, buffers, chunks.binary);
  for (const json& image : images) {
    tinygltf::Image& source = document.model.images.emplace_back();
    source.uri = image.value("uri", "");
    source.bufferView = image.value("bufferView", -1);
  }
  return document;
}

}  // namespace dtexl::gltf
