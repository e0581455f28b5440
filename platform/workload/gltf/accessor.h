#pragma once

#include <glm/mat4x4.hpp>
#include <map>

#include "platform/workload/gltf/document.h"

namespace dtexl::gltf {

/// The elements of a glTF accessor, read in place. The document must outlive it.
class Accessor {
public:
  /// Throws InputError unless every element lies within its buffer, and is a 4x4 matrix only if asked.
  Accessor(Document& document, int index, bool matrices = false);

  std::size_t count() const { return count_; }
  /// Its stride is the size of an element.
  const dtexl_attribute_format& format() const { return format_; }
  bool holds_indices() const;

  /// Each needs `i` to be below the count.
  ByteSpan bytes(std::size_t i) const;
  std::uint32_t index(std::size_t i) const;
  /// Absent components read as (0, 0, 0, 1).
  glm::vec4 value(std::size_t i) const;
  glm::mat4 matrix(std::size_t i) const { return load<glm::mat4>(bytes(i).data()); }

  /// Makes element `i` read as element `other` does now.
  void replace(std::size_t i, std::size_t other) { replaced_[i] = bytes(other); }

private:
  void read_sparse(Document& document, const tinygltf::Accessor& accessor);

  dtexl_attribute_format format_{};
  std::size_t count_ = 0;
  ByteSpan data_;  ///< Empty if the elements are zeros.
  std::size_t stride_ = 0;
  std::vector<std::uint32_t> sparse_indices_;
  ByteSpan sparse_values_;
  std::map<std::size_t, ByteSpan> replaced_;
};

}  // namespace dtexl::gltf
