#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <algorithm>
#include <cstring>

#include "platform/workload/gltf/compression.h"

namespace dtexl::gltf {
namespace {

constexpr const char* extension = "KHR_draco_mesh_compression";

/// A primitive's stream, with the counts from its header. The library allocates whatever they ask for.
struct Stream {
  draco::DecoderBuffer data;
  const tinygltf::Value* attribute_ids = nullptr;
  bool edgebreaker = false;
  std::uint32_t faces = 0, vertices = 0;
  std::uint8_t attribute_tables = 0;  ///< Attributes with seams of their own.

  /// The decoder's tables and our indices, with room for vectors that grow by doubling.
  std::uint64_t connectivity_bytes() const {
    if (!edgebreaker) return std::uint64_t{48} * faces;
    return std::uint64_t{faces} * (128 + 64 * attribute_tables) + std::uint64_t{16} * vertices;
  }
};

/// The decoder has each number in 32 bits and in its final form, and we have a copy. A vertex also has three
/// indices for each attribute.
std::uint64_t attribute_bytes(std::uint64_t vertices, unsigned components, unsigned number_bytes) {
  return vertices * (components * (4 + 2 * number_bytes) + 12);
}

void read_counts(Stream& counts) {
  draco::DecoderBuffer stream = counts.data;
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&stream, &header).ok() ||
      header.encoder_type != draco::TRIANGULAR_MESH ||
      header.encoder_method > draco::MESH_EDGEBREAKER_ENCODING)
    throw InputError("its data is not a Draco mesh");
  if (header.version_major != 2 || header.version_minor != 2) {
    throw InputError("its bitstream is version {}.{}; compress it again as 2.2", header.version_major,
                     header.version_minor);
  }
  stream.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
  draco::GeometryMetadata metadata;
  counts.edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
  std::uint8_t traversal = 0;
  if (((header.flags & METADATA_FLAG_MASK) != 0 &&
       !draco::MetadataDecoder().DecodeGeometryMetadata(&stream, &metadata)) ||
      (counts.edgebreaker && !stream.Decode(&traversal)) ||
      !draco::DecodeVarint(counts.edgebreaker ? &counts.vertices : &counts.faces, &stream) ||
      !draco::DecodeVarint(counts.edgebreaker ? &counts.faces : &counts.vertices, &stream) ||
      (counts.edgebreaker && !stream.Decode(&counts.attribute_tables))) {
    throw InputError("cannot decode it: it is damaged or cut short");
  }
}

const tinygltf::Accessor& accessor_of(const Document& document, int index) {
  return item(document.model.accessors, index, "accessors");
}

Stream open_stream(Document& document, const tinygltf::Primitive& primitive) {
  const tinygltf::Value* view = property(primitive.extensions, extension, "bufferView");
  Stream stream{.attribute_ids = property(primitive.extensions, extension, "attributes")};
  if (view == nullptr || stream.attribute_ids == nullptr)
    throw InputError("it needs a bufferView and attributes");
  if (primitive.mode != TINYGLTF_MODE_TRIANGLES && primitive.mode != TINYGLTF_MODE_TRIANGLE_STRIP)
    throw InputError("it holds only triangles, but its primitive's mode is {}", primitive.mode);
  const ByteSpan bytes = document.view(view->GetNumberAsInt());
  stream.data.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  read_counts(stream);
  if (primitive.indices >= 0 && stream.faces > accessor_of(document, primitive.indices).count) {
    throw InputError("it has {} triangles, but its primitive has {} indices", stream.faces,
                     accessor_of(document, primitive.indices).count);
  }
  return stream;
}

/// Stops between the attributes' formats and their values, if the values would be too large. The accessors
/// may not tell the truth about them.
template <class Method>
class BoundedDecoder : public Method {
public:
  BoundedDecoder(const Document& document, const Stream& stream)
      : document_(document), data_(stream.data), bytes_(stream.connectivity_bytes()) {}

  void read(draco::Mesh& mesh) {
    const draco::Status status = this->Decode({}, &data_, &mesh);
    if (!status.ok()) throw InputError("cannot decode it: {}", status.error_msg_string());
  }

protected:
  bool DecodeAllAttributes() override {
    const draco::Mesh& mesh = *this->mesh();
    for (int i = 0; i < mesh.num_attributes(); ++i) {
      const draco::PointAttribute& attribute = *mesh.attribute(i);
      bytes_ += attribute_bytes(mesh.num_points(), static_cast<std::uint8_t>(attribute.num_components()),
                                draco::DataTypeLength(attribute.data_type()));
      document_.check_room(bytes_);
    }
    return Method::DecodeAllAttributes();
  }

private:
  const Document& document_;
  draco::DecoderBuffer data_;
  std::uint64_t bytes_;
};

int component_type(draco::DataType type) {
  switch (type) {
    case draco::DT_INT8: return TINYGLTF_COMPONENT_TYPE_BYTE;
    case draco::DT_UINT8: return TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE;
    case draco::DT_INT16: return TINYGLTF_COMPONENT_TYPE_SHORT;
    case draco::DT_UINT16: return TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT;
    case draco::DT_UINT32: return TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
    case draco::DT_FLOAT32: return TINYGLTF_COMPONENT_TYPE_FLOAT;
    default: throw InputError("its numbers are of a type that glTF does not allow");
  }
}

/// Gives the accessor a buffer of its own, and returns the accessor's index and the bytes to fill.
std::pair<int, std::uint8_t*> add_accessor(Document& document, tinygltf::Accessor accessor,
                                           std::size_t element_bytes) {
  tinygltf::Model& model = document.model;
  accessor.bufferView = static_cast<int>(model.bufferViews.size());
  accessor.byteOffset = 0;
  tinygltf::BufferView& view = model.bufferViews.emplace_back();
  view.byteLength = accessor.count * element_bytes;
  document.count_bytes(view.byteLength);
  model.accessors.push_back(std::move(accessor));
  return {static_cast<int>(model.accessors.size()) - 1, document.add_buffer(view)};
}

int add_indices(Document& document, const draco::Mesh& mesh) {
  tinygltf::Accessor accessor;
  accessor.type = TINYGLTF_TYPE_SCALAR;
  accessor.componentType = TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
  accessor.count = std::size_t{3} * mesh.num_faces();
  const auto [index, data] = add_accessor(document, accessor, sizeof(std::uint32_t));
  for (std::uint32_t i = 0; i < accessor.count; ++i) {
    const std::uint32_t point = mesh.face(draco::FaceIndex(i / 3))[i % 3].value();
    std::memcpy(&data[i * sizeof(point)], &point, sizeof(point));
  }
  return index;
}

int add_attribute(Document& document, const draco::Mesh& mesh, int id, tinygltf::Accessor accessor) {
  const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(id);
  if (attribute == nullptr) throw InputError("the compressed mesh has no attribute {}", id);
  const int components = tinygltf::GetNumComponentsInType(accessor.type);
  if (attribute->num_components() != components)
    throw InputError("it has {} components, but its accessor has {}", attribute->num_components(),
                     components);
  accessor.componentType = component_type(attribute->data_type());
  accessor.count = mesh.num_points();
  const auto bytes = static_cast<std::size_t>(attribute->byte_stride());
  const auto [index, data] = add_accessor(document, std::move(accessor), bytes);
  for (std::uint32_t i = 0; i < mesh.num_points(); ++i) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(i));
    if (value.value() >= attribute->size()) throw InputError("vertex {} has no value", i);
    attribute->GetValue(value, &data[i * bytes]);
  }
  return index;
}

void decode(Document& document, tinygltf::Primitive& primitive) {
  const Stream stream = open_stream(document, primitive);
  document.check_room(stream.connectivity_bytes());
  draco::Mesh mesh;
  if (stream.edgebreaker) {
    BoundedDecoder<draco::MeshEdgebreakerDecoder>(document, stream).read(mesh);
  } else {
    BoundedDecoder<draco::MeshSequentialDecoder>(document, stream).read(mesh);
  }

  primitive.mode = TINYGLTF_MODE_TRIANGLES;
  primitive.indices = add_indices(document, mesh);
  for (auto& [name, index] : primitive.attributes) {
    if (!stream.attribute_ids->Has(name)) continue;
    index = within(name, [&] {
      return add_attribute(document, mesh, stream.attribute_ids->Get(name).GetNumberAsInt(),
                           accessor_of(document, index));
    });
  }
}

}  // namespace

std::optional<DracoCost> draco_cost(Document& document, const tinygltf::Primitive& primitive) {
  if (!primitive.extensions.contains(extension)) return {};
  const Stream stream = within(extension, [&] { return open_stream(document, primitive); });
  const std::uint64_t indices = std::uint64_t{3} * stream.faces;
  DracoCost cost{indices, indices * sizeof(std::uint32_t), stream.connectivity_bytes()};
  for (const auto& [name, index] : primitive.attributes) {
    if (!stream.attribute_ids->Has(name)) continue;
    const tinygltf::Accessor& accessor = accessor_of(document, index);
    const unsigned components = tinygltf::GetNumComponentsInType(accessor.type),
                   number_bytes = std::max(tinygltf::GetComponentSizeInBytes(accessor.componentType), 1);
    cost.kept_bytes += accessor.count * components * number_bytes;
    cost.peak_bytes += attribute_bytes(accessor.count, components, number_bytes);
  }
  return cost;
}

tinygltf::Primitive decode_draco(Document& document, tinygltf::Primitive primitive) {
  if (primitive.extensions.contains(extension) && primitive.attributes.contains("POSITION"))
    within(extension, [&] { decode(document, primitive); });
  return primitive;
}

}  // namespace dtexl::gltf
