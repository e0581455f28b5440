#pragma once

#include <string>
#include <vector>

#include "platform/workload/step.h"

// Valid inputs for the fuzzers to start from. Each is small, so that a change is likely to matter.

namespace dtexl::fuzz {

/// Every kind of image, in assorted formats and with assorted samplers. Each lies at address 0.
std::vector<dtexl_texture> seed_textures();

/// Every opcode, texture target and way of addressing. Their slots are those of seed_textures.
std::vector<std::string> seed_programs();

/// Emits a triangle's corners, to layer 1.
std::string seed_geometry_program();

/// The last pass of each draws to the image `seed_screen`.
std::vector<std::vector<Step>> seed_scenes();
inline constexpr ResourceId seed_screen = 1;

/// Streams of the virgl protocol.
std::vector<Bytes> seed_streams();

}  // namespace dtexl::fuzz
