#include "platform/study/study.h"

#include <algorithm>
#include <fstream>
#include <set>

#include "models/base/log.h"
#include "platform/cli/command.h"
#include "platform/cli/progress_bar.h"
#include "platform/cli/run_options.h"
#include "platform/cli/single_run.h"
#include "platform/cli/slurm_executor.h"
#include "platform/cli/stops.h"
#include "platform/cli/study_run.h"
#include "platform/report/html_report.h"
#include "platform/report/output_folder.h"
#include "platform/report/results_json.h"
#include "platform/report/study_report.h"
#include "platform/study/run_store.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;

constexpr Option workload_option{"workload", 0, "WORKLOAD",
                                 "Run this in place of the files' workloads. Repeatable.", true};
constexpr Option study_out_option{
    "out", 'o', "DIR",
    "Where results go, and finished runs are found. Default: out/ and the first "
    "file's name."};
constexpr Option rerun_option{"force", 0, "", "Run every point again, and replace earlier results."};
constexpr Option check_option{"check", 0, "", "Check and count the points, and run nothing."};
constexpr Option study_threads_option{
    "threads", 'j', "N",
    "Runs at once. Default: the cores available or, with Slurm, all that an array takes."};
constexpr Option executor_option{"executor", 0, "local|slurm",
                                 "Run on this machine, or as a Slurm job array. Default: local."};

enum class Executor { local, slurm };

Executor read_executor(const Arguments& arguments) {
  if (arguments.choice<Executor>(executor_option) == Executor::slurm) {
    read_sbatch_options(arguments);  // for its checks
    return Executor::slurm;
  }
  if (arguments.has(sbatch_option)) throw InputError("--sbatch is for Slurm; add --executor slurm");
  return Executor::local;
}

/// Each warning comes once, however many points it is true of.
void warn_of_surprises(const StudyBatch& batch) {
  std::set<std::string> workloads;
  for (const StudyRun& run : batch.runs) {
    const ScreenConfig& asked = run.config.screen;
    const std::string subject = fmt::format("{}x{} {}", asked.width, asked.height, run.request.workload);
    if (workloads.insert(subject).second) warn_of_ignored(run.plan, run.config);
  }
  const auto config_of = [&](const Study::Machine& machine) {
    return batch.runs[machine.runs.front()].config;
  };
  for (const Study& study : batch.studies) {
    std::set<std::string> variants;
    for (const Study::Machine& machine : study.machines) {
      if (!variants.insert(machine.labels.front()).second) continue;
      const Study::Machine& reference = study.machines[machine.reference];
      warn_of_unequal_work(reference.labels.front(), config_of(reference), machine.labels.front(),
                           config_of(machine));
    }
  }
}

StudyBatch read_batch(const Arguments& arguments) {
  const StudyOverrides overrides{arguments.values(workload_option), read_request(arguments, ""),
                                 read_settings(arguments)};
  std::vector<StudyFile> files;
  for (const std::string& path : arguments.operands()) files.push_back(read_study_file(path));
  return plan_studies(files, overrides);
}

std::string describe(const StudyBatch& batch) {
  std::size_t points = 0, frames = 0;
  for (const Study& study : batch.studies) points += study.machines.size() * study.workloads.size();
  for (const StudyRun& run : batch.runs) frames += run.plan.frames.played.count();
  return fmt::format("{} points in {} distinct runs, {} frames in all", points, batch.runs.size(), frames);
}

fs::path summary_folder(const StudyBatch& batch, const Study& study, const fs::path& out) {
  return batch.studies.size() > 1 ? out / study.label.folder : out;
}

/// Gives their totals to the runs that are finished, and returns the others.
std::vector<StudyRun*> pending_runs(StudyBatch& batch, const fs::path& out, const std::string& program,
                                    bool reuse) {
  std::vector<StudyRun*> pending;
  for (StudyRun& run : batch.runs) {
    const fs::path folder = out / run_folder(run.plan);
    if (!reuse) forget_run(folder);  // now, so that an interruption does not bring it back
    run.totals = finished_totals(folder, program);
    if (run.totals.empty()) pending.push_back(&run);
  }
  log_info(fmt::format("{}; reusing {} runs, simulating {}", describe(batch),
                       batch.runs.size() - pending.size(), pending.size()));
  return pending;
}

/// Leaves each run with its totals or its failure.
void run_locally(const std::vector<StudyRun*>& runs, const fs::path& out, const std::string& program,
                 unsigned threads) {
  std::vector<ChildTask> tasks;
  std::uint64_t frames = 0;
  for (const StudyRun* run : runs) {
    frames += run->plan.frames.played.count();
    tasks.push_back({run->name, [&, run](unsigned share, const ProgressSink& progress) {
                       do_study_run(run->request, run->config, out / run_folder(run->plan), program, share,
                                    progress);
                     }});
  }
  ProgressBar progress(frames, ProgressBar::Otherwise::log);
  const FailureSink note_failure = [&](std::size_t task, unsigned frames_done, const std::string& message) {
    StudyRun& run = *runs[task];
    run.failure = message.substr(run.name.size() + 2);  // what follows "NAME: "
    progress.warn(message);
    progress.advance(run.plan.frames.played.count() - frames_done);
  };
  run_in_children(tasks, threads, [&] { progress.advance(); }, note_failure);
  for (StudyRun* run : runs) {
    if (run->failure.empty()) run->totals = read_totals(out / run_folder(run->plan) / results_file);
  }
}

void complete_runs(StudyBatch& batch, const fs::path& out, Executor executor, const Arguments& arguments) {
  await_earlier_jobs(out);
  const std::string program = program_hash();
  const std::vector<StudyRun*> pending = pending_runs(batch, out, program, !arguments.has(rerun_option));
  if (pending.empty()) return;
  if (executor == Executor::slurm) return run_on_slurm(pending, out, program, arguments);
  run_locally(pending, out, program, read_threads(arguments));
}

/// It holds the path of the file whose summary is in the study's folder.
fs::path owner_file(const StudyBatch& batch, const Study& study, const fs::path& out) {
  return out / runs_folder / (batch.studies.size() > 1 ? ".study-" + study.label.folder : ".study");
}

/// From the output folder, so that the two can move together.
std::string owner_name(const Study& study, const fs::path& out) {
  return fs::relative(fs::absolute(study.path), fs::absolute(out));
}

/// Makes the folders, unless one holds the results of another file or command that are not to be replaced.
void claim_study_folders(const StudyBatch& batch, const fs::path& out, bool replace) {
  std::vector folders{out / runs_folder};
  for (const Study& study : batch.studies) {
    const fs::path folder = summary_folder(batch, study, out);
    std::string owner;
    std::getline(std::ifstream(owner_file(batch, study, out)), owner, '\0');
    if (owner.empty()) {
      folders.push_back(folder);
    } else if (!replace && owner != owner_name(study, out) && fs::exists(folder / summary_file)) {
      throw InputError(
          "{} is the result of {}; choose another folder with -o, or delete that file to reuse the runs",
          (folder / summary_file).string(), fs::proximate(out / owner).string());
    }
  }
  claim_folders(folders, replace);
}

/// An interrupted study must not leave an earlier one's answer in place.
void take_over(const StudyBatch& batch, const Study& study, const fs::path& out) {
  const fs::path folder = summary_folder(batch, study, out);
  make_writable_folder(folder);
  for (const std::string_view file : {summary_file, means_file, manifest_file, report_file})
    fs::remove(folder / file);
  write_whole_file(owner_file(batch, study, out), owner_name(study, out));
}

/// Returns what to print.
std::string write_summary(const StudyBatch& batch, const Study& study, const fs::path& out) {
  const fs::path folder = summary_folder(batch, study, out);
  write_whole_file(folder / means_file, format_study_means(study, batch.runs));
  write_whole_file(folder / summary_file, format_study_summary(study, batch.runs));
  const fs::path report =
      write_report(folder, manifest_of(study, batch.runs, out.lexically_relative(folder)));
  return fmt::format("{}Results are in {}\nThe report is {}\n", format_study(study, batch.runs),
                     (folder / summary_file).string(), report.string());
}

int study(const Arguments& arguments) {
  announce_stops("finished runs are kept, and the same command goes on from them");
  const Executor executor = read_executor(arguments);
  read_threads(arguments);  // for its checks
  StudyBatch batch = read_batch(arguments);
  warn_of_surprises(batch);
  if (arguments.has(check_option)) {
    fmt::print("{}\n", describe(batch));
    return 0;
  }
  const fs::path out =
      arguments.value(study_out_option).value_or("out/" + batch.studies.front().label.folder);
  if (out.empty()) throw InputError("--out is empty; give it a folder");
  claim_study_folders(batch, out, arguments.has(rerun_option));
  const FolderLock lock(out / runs_folder);
  claim_study_folders(batch, out, arguments.has(rerun_option));  // again, after any study that we waited for
  for (const Study& study : batch.studies) take_over(batch, study, out);

  complete_runs(batch, out, executor, arguments);
  std::string text;  // printed last, since that can fail
  for (const Study& study : batch.studies)
    text += (text.empty() ? "" : "\n") + write_summary(batch, study, out);
  fmt::print("{}", text);
  const auto failed =
      std::ranges::count_if(batch.runs, [](const StudyRun& run) { return !run.failure.empty(); });
  if (failed == 0) return 0;
  throw SimulationError("{} of {} runs failed; the same command tries only those again", failed,
                        batch.runs.size());
}

}  // namespace

Command study_command() {
  Options options = run_options();
  for (const Option& own : {study_out_option, rerun_option, study_threads_option})
    *std::ranges::find(options, own.name, &Option::name) = own;
  options.insert(options.begin(), {workload_option, check_option, executor_option, sbatch_option});
  return {.name = "study",
          .usage = "FILE.toml... [-j N] [--executor local|slurm] [-o DIR] [options]",
          .summary = "Run every point of a sweep, going on from where it last stopped.",
          .max_operands = any_number,
          .options = options,
          .run = study};
}

}  // namespace dtexl
