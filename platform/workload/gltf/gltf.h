#pragma once

#include <filesystem>
#include <memory>

#include "platform/workload/open.h"

namespace dtexl {

/// Opens a .gltf or .glb file. Throws InputError, starting with the path.
std::unique_ptr<Workload> open_gltf(const std::filesystem::path& path, const WorkloadOptions& options);

}  // namespace dtexl
