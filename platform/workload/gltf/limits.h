#pragma once

#include <cstdint>

// What a glTF file may ask for. A small file can name the same data many times, so the totals are limited
// too.

namespace dtexl::gltf {

inline constexpr std::uint64_t max_json_bytes = std::uint64_t{1} << 30;
inline constexpr unsigned max_json_depth = 256;
inline constexpr std::uint64_t max_file_bytes = std::uint64_t{2} << 30;  ///< Also all buffers together.
inline constexpr std::uint64_t max_texels = std::uint64_t{1} << 30;      ///< All images in use, without mips.
inline constexpr std::uint64_t max_elements = std::uint64_t{1} << 27;    ///< Indices and values to import.
inline constexpr std::uint64_t max_frame_vertices = 16'000'000;  ///< With the backdrop, they fit in one pass.
inline constexpr std::uint64_t max_frame_blends = std::uint64_t{1} << 28;  ///< Morphed values times targets.
inline constexpr std::uint64_t max_frame_matrices = std::uint64_t{1} << 22;  ///< Joints and instances.
inline constexpr std::uint64_t max_draws = std::uint64_t{1} << 18;
inline constexpr unsigned max_joint_sets = 8;

}  // namespace dtexl::gltf
