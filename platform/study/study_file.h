#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/base/error.h"
#include "platform/system/frames.h"
#include "platform/system/settings.h"

namespace dtexl {

/// What a study file says. Its paths are now from the working folder; its settings are not yet checked.
struct StudyFile {
  struct Source {
    std::string workload;
    std::string place;
  };
  /// A variant or a case.
  struct Option {
    std::string name;
    Settings from_config;
    Settings set;
  };

  std::string path;
  std::vector<Source> workloads;
  std::vector<Option> variants;
  std::vector<Option> cases;  ///< Empty if it has none.
  Settings set;
  std::vector<Settings> sweep;  ///< For each key, a setting for each of its values.
  std::optional<FrameRange> frames;
  std::optional<unsigned> warmup;
  std::string frames_place;
};

inline constexpr std::size_t max_study_points = 20'000;

/// Throws InputError, naming the file and the line.
StudyFile read_study_file(const std::string& path);

/// Returns what `work` does, and puts `place` before the message of any InputError.
template <class Work>
auto at_place(const std::string& place, const Work& work) try {
  return work();
} catch (const InputError& error) {
  throw InputError("{}: {}", place, error.what());
}

}  // namespace dtexl
