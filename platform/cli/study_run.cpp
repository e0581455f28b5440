#include "platform/cli/study_run.h"

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "platform/cli/command.h"
#include "platform/cli/run_options.h"
#include "platform/report/output_folder.h"
#include "platform/report/results_json.h"
#include "platform/report/run_files.h"
#include "platform/study/run_store.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;

/// In a run's folder: which program makes, or made, its results.
constexpr std::string_view program_file = "program.hash";

constexpr Option folder_option{"out", 'o', "DIR", "The run's folder in its study."};

Options own_options() {
  Options options = run_options();
  *std::ranges::find(options, folder_option.name, &Option::name) = folder_option;
  options.erase(std::ranges::find(options, "force", &Option::name));
  return options;
}

int study_run(const Arguments& arguments) {
  const fs::path folder = arguments.value(folder_option).value_or("");
  if (folder.empty()) throw InputError("--out is missing; for a run outside a study, use dtexl simulate");
  const std::string program = program_hash();
  if (!finished_totals(folder, program).empty()) return 0;  // Slurm starts a requeued task from its top.
  do_study_run(read_request(arguments, arguments.operands().front()), resolve(read_settings(arguments)),
               folder, program, read_threads(arguments), [] {
                 std::putchar('.');
                 std::fflush(stdout);
               });
  return 0;
}

}  // namespace

Measures finished_totals(const fs::path& folder, const std::string& program) try {
  std::string maker;
  std::ifstream(folder / program_file) >> maker;
  return maker == program ? read_totals(folder / results_file) : Measures{};
} catch (const InputError&) {
  return {};  // interrupted, or damaged
}

void forget_run(const fs::path& folder) { fs::remove(folder / program_file); }

void do_study_run(const RunRequest& request, const Config& config, const fs::path& folder,
                  const std::string& program, unsigned threads, const ProgressSink& progress) {
  WorkloadRun run(request, config);
  if (fs::path(run_folder(run.plan())).filename() != folder.filename()) {
    throw InputError("{} has changed since the study began; run the study again", request.workload);
  }
  claim_folders({folder}, true);  // first, so that old results never stand beside the new hash
  write_whole_file(folder / program_file, program + "\n");
  record_run(run, Timing::timed, threads, folder, progress);
}

std::vector<std::string> study_run_words(const StudyRun& run, const fs::path& out,
                                         const Arguments& of_study) {
  const std::string& workload = run.request.workload;
  std::vector<std::string> words{
      names_builtin(workload) ? workload : fs::absolute(workload).string(),
      "--out=" + fs::absolute(out / run_folder(run.plan)).string(),
      fmt::format("--frames={}-{}", run.plan.frames.played.first, run.plan.frames.played.last),
      fmt::format("--warmup={}", run.plan.frames.warmup)};
  static const std::vector<ParameterEntry> defaults = list_parameters({});
  for (auto usual = defaults.begin(); const ParameterEntry& entry : list_parameters(run.config)) {
    if (entry.value != usual++->value)
      words.push_back(fmt::format("--set={}={}", entry.key, entry.value_text()));
  }
  constexpr std::string_view settled[] = {"out", "frames", "warmup", "set", "config", "threads"};
  for (const Option& option : own_options()) {
    if (std::ranges::count(settled, option.name) > 0) continue;
    for (const std::string& value : of_study.values(option))
      words.push_back(fmt::format("--{}{}{}", option.name, option.value.empty() ? "" : "=", value));
  }
  return words;
}

Command study_run_command() {
  return {.name = "study-run",
          .usage = "WORKLOAD -o DIR [options]",
          .summary = "What a study's Slurm jobs call: one run, with a dot for each frame.",
          .options = own_options(),
          .run = study_run};
}

}  // namespace dtexl
