#pragma once

#include <string>

#include "platform/virgl/options.h"
#include "platform/workload/step.h"

namespace dtexl::virgl {

/// What the model can do, in the layout of version 1 or 2 of the protocol's capability set.
Bytes capabilities(unsigned version, OpenGl opengl);

/// What Mesa would advertise whatever the capabilities, in the syntax of MESA_EXTENSION_OVERRIDE.
std::string hidden_extensions(OpenGl opengl);

}  // namespace dtexl::virgl
