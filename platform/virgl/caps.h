#pragma once

#include <string_view>

#include "platform/workload/step.h"

namespace dtexl::virgl {

/// What the model can do, in the layout of version 1 or 2 of the protocol's capability set.
Bytes capabilities(unsigned version);

/// What Mesa would advertise whatever the capabilities, in the syntax of MESA_EXTENSION_OVERRIDE.
/// It unpacks compressed textures, which would overstate texture traffic, and there is no GPU clock.
inline constexpr std::string_view hidden_extensions =
    "-GL_EXT_texture_compression_s3tc -GL_EXT_texture_compression_s3tc_srgb "
    "-GL_ANGLE_texture_compression_dxt5 -GL_OES_compressed_ETC1_RGB8_texture "
    "-GL_KHR_texture_compression_astc_ldr -GL_KHR_texture_compression_astc_sliced_3d "
    "-GL_ARB_texture_compression_bptc "
    "-GL_ATI_texture_compression_3dc -GL_ARB_timer_query -GL_EXT_timer_query -GL_EXT_disjoint_timer_query";

}  // namespace dtexl::virgl
