#pragma once

#include <optional>

#include "platform/workload/gltf/document.h"

// Compressed geometry is decoded into new buffers of the document. Each function throws InputError.

namespace dtexl::gltf {

inline constexpr const char* meshopt_extension = "EXT_meshopt_compression";

/// Points a view that has the meshopt extension at its decoded bytes, and takes the extension away.
void decode_meshopt(Document& document, tinygltf::BufferView& view);

struct DracoCost {
  std::uint64_t indices = 0;
  std::uint64_t kept_bytes = 0;  ///< Decoded.
  std::uint64_t peak_bytes = 0;  ///< Those, and the decoder's working copies.
};

/// From the stream's header and the accessors, if the primitive has KHR_draco_mesh_compression.
std::optional<DracoCost> draco_cost(Document& document, const tinygltf::Primitive& primitive);

/// The primitive, with new accessors for all that its KHR_draco_mesh_compression holds, if it has that.
tinygltf::Primitive decode_draco(Document& document, tinygltf::Primitive primitive);

}  // namespace dtexl::gltf
