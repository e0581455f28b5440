#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/render/pass.h"

namespace dtexl::render {

/// Which elements of its attributes a batch of vertices reads.
struct VertexBatch {
  std::span<const std::uint32_t> vertices;
  std::uint32_t first_instance = 0, instance = 0;
};

/// The bytes that vertex `i` of the batch reads. Empty if they would pass the end of the data.
AddressRange element_range(const DecodedAttribute& attribute, const VertexBatch& batch, std::size_t i);

/// Reads one lane for each vertex into each component that is not null.
void fetch_attribute(const DecodedAttribute& attribute, const VertexBatch& batch, std::array<Lanes*, 4> out);

}  // namespace dtexl::render
