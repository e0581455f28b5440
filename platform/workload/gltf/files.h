#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "platform/workload/step.h"

// The bytes behind a glTF file. Each function throws InputError.

namespace dtexl::gltf {

using ByteSpan = std::span<const std::uint8_t>;

/// Bytes, and what keeps them in memory.
struct Blob {
  ByteSpan bytes;
  std::shared_ptr<const void> owner;
};

/// Maps the file, so that only the parts in use are ever read.
Blob map_file(const std::filesystem::path& path);

/// A data URI, or a percent-encoded path from `folder`.
Blob read_uri(const std::string& uri, const std::filesystem::path& folder);

struct Chunks {
  ByteSpan json, binary;
};

/// The chunks of a GLB. Any other file is all JSON.
Chunks split_chunks(ByteSpan file);

/// Numbers in a file are little-endian, as are the hosts that we run on.
template <class T>
T load(const std::uint8_t* bytes) {
  T value;
  std::copy_n(bytes, sizeof value, reinterpret_cast<std::uint8_t*>(&value));
  return value;
}

}  // namespace dtexl::gltf
