#pragma once

#include <tiny_gltf.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "models/base/error.h"
#include "platform/workload/gltf/files.h"

namespace dtexl::gltf {

/// A parsed file. Its buffer views lie within their buffers; no other index or range in it is checked yet.
struct Document {
  tinygltf::Model model;
  std::vector<Blob> buffers;  ///< In place of the model's.
  std::filesystem::path folder;
  std::set<std::string> ignored;   ///< What it holds that is not drawn.
  std::uint64_t buffer_bytes = 0;  ///< What counts toward the limit so far.

  /// Each throws InputError if this many more bytes pass the limit.
  void check_room(std::uint64_t bytes) const;
  void count_bytes(std::uint64_t bytes);
  /// Points the view at a new buffer of its length, and returns that to be filled.
  std::uint8_t* add_buffer(tinygltf::BufferView& whole);

  ByteSpan bytes_of(const tinygltf::BufferView& range, const std::string& name) const;
  /// The bytes of a buffer view, which is decompressed when it is first used.
  ByteSpan view(int index);
};

/// Throws InputError for a malformed file, or one that requires an extension that we lack.
Document read_document(const std::filesystem::path& path);

/// Follows an index into the array called `name`.
template <class T>
const T& item(const std::vector<T>& items, int index, std::string_view name) {
  if (index < 0 || static_cast<std::size_t>(index) >= items.size()) {
    throw InputError("{}[{}] does not exist; the file has {}", name, index, items.size());
  }
  return items[static_cast<std::size_t>(index)];
}

/// A property of an extension, or null.
const tinygltf::Value* property(const tinygltf::ExtensionMap& extensions, const char* extension,
                                const char* key);

/// Notes in `ignored` how many things of a kind are not drawn, with the places of the first few.
void ignore_some(Document& document, std::string_view what, const std::vector<std::string>& places);

/// Runs `action`, and starts the message of any InputError with the place.
template <class Action>
decltype(auto) within(const std::string& place, Action&& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

/// Such as `meshes[2] "door"`.
inline std::string place(std::string_view array, std::size_t index, const std::string& name = {}) {
  return name.empty() ? fmt::format("{}[{}]", array, index)
                      : fmt::format(R"({}[{}] "{}")", array, index, name);
}

}  // namespace dtexl::gltf
