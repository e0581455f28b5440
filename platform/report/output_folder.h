#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace dtexl {

inline constexpr std::string_view results_file = "results.json";
inline constexpr std::string_view frames_file = "frames.csv";
inline constexpr std::string_view config_file = "config.toml";
inline constexpr std::string_view summary_file = "summary.csv";
inline constexpr std::string_view means_file = "means.csv";
inline constexpr std::string_view tiles_file = "tiles.csv";
inline constexpr std::string_view draws_file = "draws.csv";
inline constexpr std::string_view l2_file = "l2.csv";
inline constexpr std::string_view timeline_file = "timeline.json";
inline constexpr std::string_view manifest_file = "manifest.json";
inline constexpr std::string_view report_file = "report.html";
std::string image_file(unsigned frame);

/// Makes parent/STEM-N, with the first N that is free. Throws InputError.
std::filesystem::path make_new_folder(const std::filesystem::path& parent, std::string_view stem);

/// Throws InputError if it cannot be made, or is there and cannot be written to.
void make_writable_folder(const std::filesystem::path& folder);

/// Makes the folders ready for results. If one holds earlier results, this throws InputError and changes
/// nothing, unless `overwrite` is set: then it removes those files, and no others.
void claim_folders(const std::vector<std::filesystem::path>& folders, bool overwrite);

/// The file appears whole or not at all. Throws Error.
void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace dtexl
