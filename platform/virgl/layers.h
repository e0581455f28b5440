#pragma once

#include "platform/virgl/image.h"

namespace dtexl::virgl {

/// A tile holds one layer, so a pass to a layered framebuffer runs once for each, geometry and all.
void for_each_layer(Pass pass, const Framebuffer& framebuffer, const std::function<void(Pass)>& run);

}  // namespace dtexl::virgl
