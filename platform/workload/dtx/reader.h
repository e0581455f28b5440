#pragma once

#include <filesystem>
#include <memory>

#include "platform/workload/workload.h"

namespace dtexl {

/// Opens a .dtx file by its header; the steps are read as they are played. Throws InputError, now or then,
/// for a file that is foreign, cut short or damaged.
std::unique_ptr<Workload> open_capture(const std::filesystem::path& path);

}  // namespace dtexl
