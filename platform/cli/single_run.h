#pragma once

#include <filesystem>
#include <string_view>

#include "platform/cli/arguments.h"
#include "platform/system/run.h"

namespace dtexl {

struct FinishedRun {
  RunPlan plan;
  RunResult result;
  std::filesystem::path folder;
};

/// Checks, plays and records the run that a command's arguments describe.
FinishedRun do_single_run(const Arguments& arguments, std::string_view command, Timing timing);

/// Logs what the run will not follow, of its workload and of the config that the user asked for.
void warn_of_ignored(const RunPlan& plan, const Config& asked);

/// A run's config.toml is a natural variant, and brings its screen and its workload keys along.
void warn_of_unequal_work(std::string_view reference_name, const Config& reference,
                          std::string_view variant_name, const Config& variant);

}  // namespace dtexl
