#pragma once

#include "platform/cli/arguments.h"
#include "platform/virgl/launcher.h"

namespace dtexl {

/// The options of the commands that run an OpenGL program.
Options launch_options();

/// Throws InputError for a bad value.
virgl::LaunchOptions read_launch(const Arguments& arguments);

}  // namespace dtexl
