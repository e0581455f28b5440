#include "platform/report/output_folder.h"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "models/base/error.h"
#include "platform/report/whole_file.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;

/// These are written last, and say that the files beside them are complete.
bool marks_completion(const fs::path& file) {
  const fs::path name = file.filename();
  return name == results_file || name == summary_file || name == manifest_file || name == report_file;
}

/// What a killed run left of a log counts too, since it is hidden and may be huge.
bool is_log(const fs::path& file) {
  return std::ranges::any_of(
      std::array{tiles_file, draws_file, l2_file, timeline_file},
      [&](std::string_view name) { return file.filename() == name || is_part_of(file, name); });
}

bool is_result(const fs::path& file) {
  const fs::path name = file.filename();
  return marks_completion(file) || is_log(file) || name == frames_file || name == config_file ||
         name == means_file || fnmatch("frame-[0-9][0-9][0-9]+([0-9]).png", name.c_str(), FNM_EXTMATCH) == 0;
}

InputError unusable(const fs::path& folder, const std::error_code& reason) {
  return InputError(R"(cannot write to the folder "{}": {}; choose another with --out)", folder.string(),
                    reason.message());
}

std::error_code last_error() { return {errno, std::generic_category()}; }

std::vector<fs::path> earlier_results(const std::vector<fs::path>& folders) {
  std::vector<fs::path> files;
  for (const fs::path& folder : folders) {
    if (!fs::exists(folder)) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (is_result(entry.path())) files.push_back(entry.path());
    }
  }
  std::ranges::partition(files, marks_completion);
  return files;
}

}  // namespace

std::string image_file(unsigned frame) { return fmt::format("frame-{:04}.png", frame); }

fs::path make_new_folder(const fs::path& parent, std::string_view stem) try {
  fs::create_directories(parent);
  for (unsigned n = 1;; ++n) {
    fs::path folder = parent / fmt::format("{}-{}", stem, n);
    if (!fs::exists(fs::symlink_status(folder)) && fs::create_directory(folder)) return folder;
  }
} catch (const fs::filesystem_error& error) {
  throw unusable(parent, error.code());
}

void make_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw unusable(folder, error);
  if (access(folder.c_str(), W_OK) != 0) throw unusable(folder, last_error());
}

void claim_folders(const std::vector<fs::path>& folders, bool overwrite) try {
  const std::vector<fs::path> earlier = earlier_results(folders);
  if (!earlier.empty() && !overwrite) {
    throw InputError(R"("{}" already exists; choose another folder with --out, or replace it with --force)",
                     earlier.front().string());
  }
  for (const fs::path& folder : folders) make_writable_folder(folder);
  for (const fs::path& file : earlier) fs::remove(file);
} catch (const fs::filesystem_error& error) {
  throw unusable(error.path1().empty() ? folders.front() : error.path1(), error.code());
}

void write_whole_file(const fs::path& path, std::string_view bytes) {
  WholeFile file(path);
  file.append(bytes);
  file.commit();
}

}  // namespace dtexl
