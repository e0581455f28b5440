#pragma once

#include <filesystem>
#include <string>

#include "platform/system/run.h"

namespace dtexl {

inline constexpr std::string_view runs_folder = "runs";

/// Where a study keeps a run, such as "runs/city-" and 32 hex digits. Two plans get the same folder only if
/// their workloads' content, their configs, their frames and their choice of images are the same.
std::string run_folder(const RunPlan& plan);

/// Hex digits that change whenever this program's file does.
std::string program_hash();

/// Keeps other studies out of a folder for as long as it lives. It waits for one that is there.
class FolderLock {
public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

private:
  int descriptor_;
};

}  // namespace dtexl
