#pragma once

#include <map>
#include <string>
#include <vector>

#include "platform/workload/generated.h"
#include "platform/workload/gltf/accessor.h"
#include "platform/workload/space.h"

namespace dtexl::gltf {

/// Imports one primitive as a game engine would: only the vertices and attributes in use, interleaved, in the
/// file's number formats, with 16-bit indices where they fit.
class Geometry {
public:
  /// Adds the indices and sparse values that it reads to `elements`, which has a limit.
  Geometry(const Document& document, const tinygltf::Primitive& primitive, std::uint64_t& elements);

  bool has(const std::string& attribute) const { return primitive_.attributes.contains(attribute); }
  bool has_triangles() const { return primitive_.mode >= TINYGLTF_MODE_TRIANGLES; }

  /// Each gives triangles an attribute that the file left out. Tangents need the normals first.
  void add_flat_normals();
  void add_tangents(const std::string& coordinates);

  /// Fills in a draw's assembly, indices and attributes. An attribute that it lacks reads as zeros.
  Draw upload(const std::vector<std::string>& attributes, Assets& assets);

  bool empty() const { return indices_.empty(); }
  const Bounds& bounds() const { return bounds_; }

private:
  const Accessor& accessor(const std::string& attribute);
  void count_elements(std::uint64_t count);
  void read_indices();
  std::vector<std::uint32_t> triangle_list() const;
  glm::dvec3 vertex_value(const std::string& attribute, std::uint32_t vertex);

  const Document& document_;
  const tinygltf::Primitive& primitive_;
  std::uint64_t& elements_;
  std::map<std::string, Accessor> accessors_;
  std::map<std::string, std::vector<glm::vec4>> derived_;  ///< A value for each vertex.
  dtexl_topology topology_;
  std::vector<std::uint32_t> indices_;  ///< Into `sources_`.
  std::vector<std::uint32_t> sources_;  ///< For each vertex, its element in the accessors.
  Bounds bounds_;
};

}  // namespace dtexl::gltf
