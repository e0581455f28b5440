#pragma once

#include <cstdint>
#include <string_view>

#include "models/render/job.h"

namespace dtexl::render {

// What one pass may hold. Together they bound the renderer's memory.
inline constexpr std::uint64_t max_pass_draws = 1U << 20;
inline constexpr std::uint64_t max_pass_vertices = 1U
                                                   << 24;  ///< Indices of each instance; also those emitted.
inline constexpr std::uint64_t max_pass_varyings = 1U << 28;  ///< Floats kept for interpolation.
/// Only a pass that multiplies its primitives gets here. Any other is refused for its vertices, before any
/// work.
inline constexpr std::uint64_t max_pass_primitives = max_pass_vertices;
inline constexpr std::uint64_t max_pass_list_entries = 1U << 26;
inline constexpr std::uint64_t max_record_entries = 1U << 26;  ///< Of its geometry, and of each tile.
inline constexpr std::uint64_t max_pass_streamed_bytes = 1U << 30;
inline constexpr std::uint64_t max_program_text_bytes = 16U << 20;
inline constexpr std::uint64_t max_pass_program_bytes = 1U << 30;  ///< Text and decoded form.
inline constexpr std::uint64_t max_pass_snapshot_bytes = std::uint64_t{1} << 32;

// Each of these throws JobFault, naming the field.
[[noreturn]] void refuse_large_pass(std::uint64_t limit, std::string_view things);
void check_state(const dtexl_state& state);
void check_attribute(const dtexl_attribute_format& format);
void check_draw(const dtexl_draw& draw);
void check_extras(const dtexl_extras& extras);
void check_stream_output(const dtexl_stream_output& output, const dtexl_extras& extras);
void check_attachment(const dtexl_attachment& attachment, const dtexl_pass& pass);

}  // namespace dtexl::render
