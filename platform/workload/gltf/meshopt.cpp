#include <meshoptimizer.h>

#include "platform/workload/gltf/compression.h"

namespace dtexl::gltf {
namespace {

struct Layout {
  std::size_t count, stride;
  std::string mode, filter;
};

/// The library only asserts these rules, and writes out of bounds without them.
void check(const Layout& layout) {
  const auto& [count, stride, mode, filter] = layout;
  const bool attributes = mode == "ATTRIBUTES";
  const bool mode_fits = attributes ? stride % 4 == 0 && stride >= 4 && stride <= 256
                                    : (stride == 2 || stride == 4) &&
                                          (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0));
  const bool filter_fits = filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
                           (filter == "QUATERNION" && stride == 8);
  if (count == 0 || !mode_fits || (filter != "NONE" && !(attributes && filter_fits))) {
    throw InputError(R"(it does not allow mode "{:.40}" with filter "{:.40}", byteStride {} and count {})",
                     mode, filter, stride, count);
  }
}

void decode(const Layout& layout, ByteSpan from, std::uint8_t* to) {
  const auto& [count, stride, mode, filter] = layout;
  const int status =
      mode == "ATTRIBUTES"  ? meshopt_decodeVertexBuffer(to, count, stride, from.data(), from.size())
      : mode == "TRIANGLES" ? meshopt_decodeIndexBuffer(to, count, stride, from.data(), from.size())
                            : meshopt_decodeIndexSequence(to, count, stride, from.data(), from.size());
  if (status != 0) throw InputError("cannot decode it: it is damaged or cut short");
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(to, count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(to, count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(to, count, stride);
}

}  // namespace

void decode_meshopt(Document& document, tinygltf::BufferView& view) {
  const auto number = [&](const char* key, int absent = 0) {
    const tinygltf::Value* value = property(view.extensions, meshopt_extension, key);
    return value ? value->GetNumberAsInt() : absent;
  };
  const auto text = [&](const char* key) {
    const tinygltf::Value* value = property(view.extensions, meshopt_extension, key);
    return value ? value->Get<std::string>() : "NONE";
  };
  const Layout layout{static_cast<std::size_t>(number("count")),
                      static_cast<std::size_t>(number("byteStride")), text("mode"), text("filter")};
  check(layout);
  if (layout.count * layout.stride != view.byteLength) {
    throw InputError("it has {} elements of {} bytes, but the view's byteLength is {}", layout.count,
                     layout.stride, view.byteLength);
  }
  if (view.byteStride != 0 && view.byteStride != layout.stride)
    throw InputError("its byteStride is {}, but the view's is {}", layout.stride, view.byteStride);
  tinygltf::BufferView source;
  source.buffer = number("buffer", -1);
  source.byteOffset = number("byteOffset");
  source.byteLength = number("byteLength");
  const ByteSpan compressed = document.bytes_of(source, "it");
  decode(layout, compressed, document.add_buffer(view));
  view.extensions.erase(meshopt_extension);
}

}  // namespace dtexl::gltf
