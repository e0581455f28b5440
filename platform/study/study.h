#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/study/labels.h"
#include "platform/study/study_file.h"
#include "platform/system/run.h"

namespace dtexl {

/// One simulation. All the points that are identical share it.
struct StudyRun {
  std::string name;  ///< For messages: that of its first point.
  RunRequest request;
  Config config;  ///< As asked for: a capture's plan has another screen.
  RunPlan plan;
  Measures totals;      ///< Empty until it has finished.
  std::string failure;  ///< Its message, if it failed.
};

/// Every workload on every machine. One such pair is a point.
struct Study {
  /// A variant, in one case and at one combination of the swept values.
  struct Machine {
    std::vector<std::string> labels;  ///< Under the study's `headings`.
    std::size_t reference = 0;        ///< The machine that its ratios are to.
    std::vector<std::size_t> runs;    ///< For each workload, an index into the batch's runs.
  };

  Label label;
  std::string path;  ///< Of its file.
  std::vector<std::string> workloads;
  std::vector<std::string> headings;  ///< "variant", "case" if it has cases, and each swept key.
  std::vector<Machine> machines;

  /// Such as "city on dtexl, l1.size_kib 32".
  std::string point_name(const Machine& machine, std::size_t workload) const;
};

/// The studies of one command, and their distinct runs.
struct StudyBatch {
  std::vector<Study> studies;
  std::vector<StudyRun> runs;
};

/// What the command line puts in place of, or on top of, what every file says.
struct StudyOverrides {
  std::vector<std::string> workloads;
  RunRequest request;  ///< All but its workload.
  Settings settings;
};

/// Checks every point, so that a mistake shows before the first run. Throws InputError.
StudyBatch plan_studies(const std::vector<StudyFile>& files, const StudyOverrides& overrides);

}  // namespace dtexl
