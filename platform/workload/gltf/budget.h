#pragma once

#include "platform/workload/gltf/nodes.h"
#include "platform/workload/gltf/textures.h"

namespace dtexl::gltf {

/// Throws InputError if drawing these nodes would pass a limit. It reads only counts and headers, so a
/// refusal is quick, and what follows it need not count.
void check_budget(Document& document, const std::vector<PlacedNode>& nodes, Textures& textures);

}  // namespace dtexl::gltf
