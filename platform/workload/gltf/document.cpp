#include "platform/workload/gltf/document.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "platform/workload/gltf/compression.h"
#include "platform/workload/gltf/limits.h"
#include "platform/workload/gltf/schema.h"

// tinygltf takes a value of the wrong type for an absent one, loads every image, carries on without those
// that are missing, and looks for files in the working folder too. So we check the JSON first, and keep the
// buffers and images from it.

namespace dtexl::gltf {
namespace {

using nlohmann::json;

/// Removes a member, and returns it. The result is null if there was none.
json take(json& object, const char* key) {
  json member = std::move(object[key]);
  object.erase(key);
  return member;
}

/// Such a channel is valid, and is for an extension to read, but tinygltf refuses it.
void drop_channels_without_nodes(json& animations, std::set<std::string>& ignored) {
  for (json& animation : animations) {
    if (!animation.contains("channels")) continue;
    if (std::erase_if(animation["channels"].get_ref<json::array_t&>(), [](const json& channel) {
          return !channel.contains(json::json_pointer("/target/node"));
        }) != 0) {
      ignored.insert("animation of anything but nodes");
    }
  }
}

/// Each primitive's, or -1. tinygltf refuses indices that have no buffer view, as Draco's do not.
std::vector<int> take_indices(json& meshes) {
  std::vector<int> indices;
  for (json& mesh : meshes) {
    for (json& primitive : mesh["primitives"]) {
      indices.push_back(primitive.value("indices", -1));
      primitive.erase("indices");
    }
  }
  return indices;
}

Blob load_buffer(Document& document, const json& buffer, const Blob& binary_chunk) {
  const bool fallback =
      buffer.value(json::json_pointer("/extensions/EXT_meshopt_compression/fallback"), false);
  const bool in_chunk = document.buffers.empty() && !binary_chunk.bytes.empty();
  if (fallback || (!buffer.contains("uri") && !in_chunk)) return {};  // only an extension can fill it
  Blob data = buffer.contains("uri") ? read_uri(buffer["uri"], document.folder) : binary_chunk;
  const std::size_t length = buffer.value("byteLength", data.bytes.size());
  if (data.bytes.size() < length)
    throw InputError("its byteLength is {}, but it has {} bytes", length, data.bytes.size());
  document.count_bytes(length);
  data.bytes = data.bytes.first(length);
  return data;
}

void check_views(Document& document) {
  for (std::size_t i = 0; i < document.model.bufferViews.size(); ++i) {
    const tinygltf::BufferView& view = document.model.bufferViews[i];
    if (view.extensions.contains(meshopt_extension)) {
      document.count_bytes(view.byteLength);
    } else {
      document.bytes_of(view, place("bufferViews", i));
    }
  }
}

/// The budget would refuse these too, but only once tinygltf has taken a kilobyte for each.
void check_mesh_nodes(const json& nodes) {
  const std::uint64_t count =
      std::count_if(nodes.begin(), nodes.end(), [](const json& node) { return node.contains("mesh"); });
  if (count > max_draws)
    throw InputError("{} nodes have meshes, past the limit of {} draws; join or instance them", count,
                     max_draws);
}

/// Frees the JSON before tinygltf parses it again.
void load_model(tinygltf::Model& model, json root) {
  const std::string text = std::exchange(root, {}).dump();
  std::string errors, warnings;
  const bool loaded = tinygltf::TinyGLTF().LoadASCIIFromString(&model, &errors, &warnings, text.data(),
                                                               static_cast<unsigned>(text.size()), "");
  // It drops some malformed objects, and says so, yet succeeds.
  if (!loaded || !errors.empty()) throw InputError("malformed glTF: {}", errors.substr(0, errors.find('\n')));
}

}  // namespace

void Document::check_room(std::uint64_t bytes) const {
  if (buffer_bytes + bytes > max_file_bytes) {
    throw InputError(
        "the buffers, and decoding them, need {} bytes or more; simplify the meshes to fit in {} GiB",
        buffer_bytes + bytes, max_file_bytes >> 30);
  }
}

void Document::count_bytes(std::uint64_t bytes) {
  check_room(bytes);
  buffer_bytes += bytes;
}

std::uint8_t* Document::add_buffer(tinygltf::BufferView& whole) {
  const auto data = std::make_shared<Bytes>(whole.byteLength);
  whole.buffer = static_cast<int>(buffers.size());
  whole.byteOffset = 0;
  buffers.push_back({*data, data});
  return data->data();
}

ByteSpan Document::view(int index) {
  const tinygltf::BufferView& range = item(model.bufferViews, index, "bufferViews");
  const std::string name = place("bufferViews", index);
  if (range.extensions.contains(meshopt_extension))
    within(name + ": " + meshopt_extension, [&] { decode_meshopt(*this, model.bufferViews[index]); });
  return bytes_of(range, name);
}

ByteSpan Document::bytes_of(const tinygltf::BufferView& range, const std::string& name) const {
  const ByteSpan data = item(buffers, range.buffer, "buffers").bytes;
  if (range.byteOffset + range.byteLength > data.size()) {
    throw InputError("{} ends at byte {}, but buffers[{}] has {}", name, range.byteOffset + range.byteLength,
                     range.buffer, data.empty() ? "no data: it needs a uri" : std::to_string(data.size()));
  }
  return data.subspan(range.byteOffset, range.byteLength);
}

void ignore_some(Document& document, std::string_view what, const std::vector<std::string>& places) {
  constexpr std::size_t most_named = 4;
  if (places.empty()) return;
  std::string text = fmt::format("{}: {}", what, places[0]);
  for (std::size_t i = 1; i < std::min(places.size(), most_named); ++i) text += ", " + places[i];
  if (places.size() > most_named) text += fmt::format(" and {} more", places.size() - most_named);
  document.ignored.insert(text);
}

const tinygltf::Value* property(const tinygltf::ExtensionMap& extensions, const char* extension,
                                const char* key) {
  const auto found = extensions.find(extension);
  return found != extensions.end() && found->second.Has(key) ? &found->second.Get(key) : nullptr;
}

Document read_document(const std::filesystem::path& path) {
  Document document{.folder = path.parent_path()};
  const Blob file = map_file(path);
  const Chunks chunks = split_chunks(file.bytes);
  json root = read_json(chunks.json, document.ignored);
  check_mesh_nodes(root["nodes"]);
  drop_channels_without_nodes(root["animations"], document.ignored);

  const json skins = take(root, "skins"), buffers = take(root, "buffers"), images = take(root, "images");
  const std::vector<int> indices = take_indices(root["meshes"]);
  load_model(document.model, std::move(root));

  std::size_t next = 0;
  for (tinygltf::Mesh& mesh : document.model.meshes) {
    for (tinygltf::Primitive& primitive : mesh.primitives) primitive.indices = indices.at(next++);
  }
  for (const json& buffer : buffers) {
    document.buffers.push_back(within(place("buffers", document.buffers.size()), [&] {
      return load_buffer(document, buffer, {chunks.binary, file.owner});
    }));
  }
  check_views(document);
  for (const json& image : images) {
    tinygltf::Image& source = document.model.images.emplace_back();
    source.name = image.value("name", "");
    source.uri = image.value("uri", "");
    source.bufferView = image.value("bufferView", -1);
  }
  for (const json& skin : skins) {  // tinygltf demands the inverse bind matrices, which are optional
    tinygltf::Skin& source = document.model.skins.emplace_back();
    source.joints = skin.value("joints", std::vector<int>());
    source.inverseBindMatrices = skin.value("inverseBindMatrices", -1);
  }
  return document;
}

}  // namespace dtexl::gltf
