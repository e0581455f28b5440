#include "platform/workload/gltf/accessor.h"

#include <algorithm>

namespace dtexl::gltf {
namespace {

dtexl_component_type component_type(int gltf_type) {
  switch (gltf_type) {
    case TINYGLTF_COMPONENT_TYPE_BYTE: return DTEXL_COMPONENT_S8;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return DTEXL_COMPONENT_U8;
    case TINYGLTF_COMPONENT_TYPE_SHORT: return DTEXL_COMPONENT_S16;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return DTEXL_COMPONENT_U16;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return DTEXL_COMPONENT_U32;
    case TINYGLTF_COMPONENT_TYPE_FLOAT: return DTEXL_COMPONENT_F32;
    default: throw InputError("componentType {} is not one that glTF allows", gltf_type);
  }
}

bool is_unsigned(unsigned type) {
  return type == DTEXL_COMPONENT_U8 || type == DTEXL_COMPONENT_U16 || type == DTEXL_COMPONENT_U32;
}

std::uint32_t load_unsigned(const std::uint8_t* bytes, std::size_t size) {
  return size == 1 ? *bytes : size == 2 ? load<std::uint16_t>(bytes) : load<std::uint32_t>(bytes);
}

template <class T>
float load_integer(const std::uint8_t* bytes, bool normalized) {
  const auto value = static_cast<float>(load<T>(bytes));
  return normalized ? std::max(value / static_cast<float>(std::numeric_limits<T>::max()), -1.0F) : value;
}

float load_component(const std::uint8_t* bytes, const dtexl_attribute_format& format) {
  const bool normalized = format.conversion == DTEXL_CONVERT_NORMALIZED;
  switch (format.type) {
    case DTEXL_COMPONENT_S8: return load_integer<std::int8_t>(bytes, normalized);
    case DTEXL_COMPONENT_U8: return load_integer<std::uint8_t>(bytes, normalized);
    case DTEXL_COMPONENT_S16: return load_integer<std::int16_t>(bytes, normalized);
    case DTEXL_COMPONENT_U16: return load_integer<std::uint16_t>(bytes, normalized);
    case DTEXL_COMPONENT_U32: return load_integer<std::uint32_t>(bytes, normalized);
    default: return load<float>(bytes);
  }
}

ByteSpan part_of_view(Document& document, int view, std::size_t offset, std::size_t size) {
  const ByteSpan bytes = document.view(view);
  if (offset + size > bytes.size()) {
    throw InputError("it ends at byte {}, but bufferViews[{}] has {}", offset + size, view, bytes.size());
  }
  return bytes.subspan(offset, size);
}

}  // namespace

Accessor::Accessor(Document& document, int index, bool matrices) {
  const tinygltf::Accessor& accessor = item(document.model.accessors, index, "accessors");
  within(place("accessors", index), [&] {
    if (matrices &&
        (accessor.type != TINYGLTF_TYPE_MAT4 || accessor.componentType != TINYGLTF_COMPONENT_TYPE_FLOAT))
      throw InputError("it must hold 4x4 matrices of floats");
    if (!matrices && accessor.type >= TINYGLTF_TYPE_MAT2 && accessor.type <= TINYGLTF_TYPE_MAT4) {
      throw InputError("it holds matrices, where vectors or scalars are needed");
    }
    format_.type = component_type(accessor.componentType);
    format_.components = static_cast<std::uint8_t>(tinygltf::GetNumComponentsInType(accessor.type));
    format_.conversion = accessor.normalized && format_.type != DTEXL_COMPONENT_F32 ? DTEXL_CONVERT_NORMALIZED
                                                                                    : DTEXL_CONVERT_SCALED;
    format_.stride = format_.components * tinygltf::GetComponentSizeInBytes(accessor.componentType);
    count_ = accessor.count;

    if (accessor.bufferView >= 0 && count_ != 0) {
      const std::size_t stride =
          item(document.model.bufferViews, accessor.bufferView, "bufferViews").byteStride;
      stride_ = stride == 0 ? format_.stride : stride;
      if (stride_ < format_.stride) {
        throw InputError("its elements have {} bytes, more than the byteStride of {}", format_.stride,
                         stride_);
      }
      data_ = part_of_view(document, accessor.bufferView, accessor.byteOffset,
                           (count_ - 1) * stride_ + format_.stride);
    }
    if (accessor.sparse.isSparse) within("sparse", [&] { read_sparse(document, accessor); });
  });
}

void Accessor::read_sparse(Document& document, const tinygltf::Accessor& accessor) {
  const auto& [count, is_sparse, indices, values] = accessor.sparse;
  if (!is_unsigned(component_type(indices.componentType)))
    throw InputError("its indices must be unsigned integers");
  const std::size_t index_bytes = tinygltf::GetComponentSizeInBytes(indices.componentType);
  const ByteSpan positions =
      part_of_view(document, indices.bufferView, indices.byteOffset, index_bytes * count);
  sparse_values_ =
      part_of_view(document, values.bufferView, values.byteOffset, std::size_t{format_.stride} * count);
  for (std::size_t at = 0; at < positions.size(); at += index_bytes) {
    const std::uint32_t position = load_unsigned(&positions[at], index_bytes);
    if (position >= count_ || (at != 0 && position <= sparse_indices_.back())) {
      throw InputError("index {} is out of order, or not below the count of {}", position, count_);
    }
    sparse_indices_.push_back(position);
  }
}

bool Accessor::holds_indices() const { return format_.components == 1 && is_unsigned(format_.type); }

ByteSpan Accessor::bytes(std::size_t i) const {
  static constexpr std::uint8_t zeros[sizeof(glm::mat4)] = {};
  if (const auto replaced = replaced_.find(i); replaced != replaced_.end()) return replaced->second;
  const auto sparse = std::ranges::lower_bound(sparse_indices_, i);
  if (sparse != sparse_indices_.end() && *sparse == i) {
    return sparse_values_.subspan((sparse - sparse_indices_.begin()) * format_.stride, format_.stride);
  }
  return data_.empty() ? ByteSpan(zeros, format_.stride) : data_.subspan(i * stride_, format_.stride);
}

std::uint32_t Accessor::index(std::size_t i) const { return load_unsigned(bytes(i).data(), format_.stride); }

glm::vec4 Accessor::value(std::size_t i) const {
  const ByteSpan element = bytes(i);
  const std::size_t component_bytes = format_.stride / format_.components;
  glm::vec4 result{0, 0, 0, 1};
  for (int c = 0; c < format_.components; ++c)
    result[c] = load_component(&element[c * component_bytes], format_);
  return result;
}

}  // namespace dtexl::gltf
