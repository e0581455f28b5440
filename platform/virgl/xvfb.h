#pragma once

#include <filesystem>

#include "platform/virgl/processes.h"

namespace dtexl::virgl {

/// Starts an X server that admits only holders of a new cookie, kept in `folder`, and waits until it is
/// ready. Sets the variables that lead a program to it.
void start_xvfb(Processes& processes, const std::filesystem::path& folder, unsigned width, unsigned height,
                Environment& environment);

}  // namespace dtexl::virgl
