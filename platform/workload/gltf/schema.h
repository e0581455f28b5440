#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>

#include "platform/workload/gltf/files.h"

namespace dtexl::gltf {

/// Parses a file's JSON, and checks its version, its required extensions and the type of each property.
/// Removes what we do not read, and notes in `ignored` whatever of that could change the picture.
/// Throws InputError.
nlohmann::json read_json(ByteSpan text, std::set<std::string>& ignored);

}  // namespace dtexl::gltf
