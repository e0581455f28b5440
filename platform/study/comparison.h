#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/study/labels.h"
#include "platform/system/run.h"
#include "platform/system/settings.h"

namespace dtexl {

/// Every workload on every variant. The first variant is the reference.
struct Comparison {
  struct Variant {
    Label label;
    Config config;
  };
  struct Subject {
    Label label;
    RunRequest request;
    RunPlan plan;                  ///< On the reference.
    std::vector<Measures> totals;  ///< For each variant, once it has run.
  };

  std::vector<Variant> variants;
  std::vector<Subject> subjects;

  /// Where a run's files go, within the comparison's folder.
  static std::filesystem::path folder(const Subject& subject, const Variant& variant) {
    return std::filesystem::path(subject.label.folder) / variant.label.folder;
  }
};

/// Checks every config and workload, so that a mistake shows before the first run. Throws InputError.
/// `common` applies on top of each variant.
Comparison plan_comparison(const std::vector<RunRequest>& requests, const std::vector<std::string>& variants,
                           const Settings& common);

}  // namespace dtexl
