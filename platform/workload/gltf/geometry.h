#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/workload/generated.h"
#include "platform/workload/gltf/accessor.h"
#include "platform/workload/gltf/tangents.h"
#include "platform/workload/space.h"

namespace dtexl::gltf {

/// The attributes of a primitive that its morph targets change, as floats, one attribute after another.
struct Morph {
  struct Stream {
    std::size_t input;  ///< Of the vertex program.
    std::size_t first;  ///< In `base`.
    std::uint8_t components;
  };
  /// Tangents that the file left out, which follow what they are derived from.
  struct Tangents {
    std::size_t first = 0;  ///< In `base`.
    std::vector<std::uint32_t> corners;
    TangentInputs rest;
    std::array<std::optional<Stream>, 3> inputs;  ///< Those of `rest` that morph.

    void derive(std::vector<float>& values) const;
  };
  std::vector<Stream> streams;
  std::vector<float> base;
  std::vector<std::vector<float>> targets;  ///< What each adds to `base`.
  /// Where flat normals lie in `base`, if they follow the positions. Those are first, three to a triangle.
  std::optional<std::size_t> flat_normals;
  std::optional<Tangents> tangents;
  std::pair<std::size_t, std::size_t> colors;  ///< The range of `base` that is clamped to [0, 1].

  /// Needs a weight for each target.
  SharedBytes blend(const std::vector<double>& weights) const;
};

/// Imports one primitive as a game engine would: only the vertices and attributes in use, interleaved, in the
/// file's number formats, with 16-bit indices where they fit.
class Geometry {
public:
  Geometry(Document& document, const tinygltf::Primitive& primitive);

  bool has(const std::string& attribute) const { return primitive_.attributes.contains(attribute); }
  bool has_triangles() const { return primitive_.mode >= TINYGLTF_MODE_TRIANGLES; }

  /// Each gives triangles an attribute that the file left out. Tangents need the normals first.
  void add_flat_normals();
  void add_tangents(const std::string& coordinates);
  /// Gives a vertex whose normal has no length that of a neighbour. Throws InputError if a triangle has none.
  void mend_normals();

  /// Fills in a draw's assembly, indices and attributes.
  /// Attributes that morph, and those of instances, are left for the caller.
  Draw upload(const std::vector<std::string>& attributes, Assets& assets);
  Morph read_morph(const std::vector<std::string>& attributes);

  /// How many pairs of JOINTS_n and WEIGHTS_n it has.
  unsigned joint_sets() const;
  /// The box around the vertices that each joint moves, up to the last joint in use.
  std::vector<Bounds> joint_bounds();

  bool empty() const { return indices_.empty(); }
  const Bounds& bounds() const { return bounds_; }

private:
  Accessor& accessor(const std::string& attribute);
  void open_targets();
  bool morphs(const std::string& attribute) const;
  /// Takes in wherever weights from 0 to 1 can move an element of POSITION.
  void include(Bounds& bounds, std::uint32_t source) const;
  void read_indices();
  std::vector<std::uint32_t> triangle_list() const;
  void check_count(const Accessor& values) const;
  void check_finite(const std::string& attribute);
  TangentInputs tangent_inputs();

  Document& document_;
  const tinygltf::Primitive& primitive_;
  std::map<std::string, Accessor> accessors_;
  std::map<std::string, std::map<std::size_t, Accessor>> targets_;  ///< By attribute, then by target.
  std::map<std::string, std::vector<glm::vec4>> derived_;           ///< A value for each vertex.
  std::array<std::string, 3> tangent_attributes_;  ///< Those that tangents were derived from.
  dtexl_topology topology_;
  std::vector<std::uint32_t> indices_;  ///< Into `sources_`.
  std::vector<std::uint32_t> sources_;  ///< For each vertex, its element in the accessors.
  Bounds bounds_;
};

}  // namespace dtexl::gltf
