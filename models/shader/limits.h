#pragma once

namespace dtexl::tgsi {

/// Limits on the text of a program.
inline constexpr unsigned max_instructions = 65536;
inline constexpr unsigned max_temporaries = 32768;
inline constexpr unsigned max_immediates = 32768;
inline constexpr unsigned max_ports = 128;  ///< Of each of IN, OUT, SV and ADDR.
inline constexpr unsigned max_samplers = 32;
inline constexpr unsigned max_nesting = 64;
inline constexpr int max_texel_offset = 64;
inline constexpr unsigned max_emitted_vectors = 8192;  ///< A geometry program's outputs times its vertices.
/// Scalar operations, once decoded. Most instructions take a few, but EMIT and an indexed sampler take
/// hundreds.
inline constexpr unsigned max_operations = 1'000'000;

/// Limits on what one quad does, checked each time that it repeats a loop.
inline constexpr unsigned max_issued = 1U << 20;
inline constexpr unsigned max_texture_reads = 1U << 14;

/// Helpers finish their loops, so that later derivatives are right. But their inputs lie outside the
/// primitive, and may never end a loop, so a quad repeats loops for helpers alone only this often.
inline constexpr unsigned max_helper_iterations = 256;

}  // namespace dtexl::tgsi
