#include "platform/study/study.h"

#include <algorithm>
#include <map>

#include "platform/study/run_store.h"

namespace dtexl {
namespace {

StudyFile overridden(StudyFile file, const StudyOverrides& overrides) {
  if (!overrides.workloads.empty()) file.workloads.clear();
  for (const std::string& workload : overrides.workloads) file.workloads.push_back({workload, "--workload"});
  if (overrides.request.warmup) file.warmup = overrides.request.warmup;
  if (overrides.request.frames) {
    file.frames = overrides.request.frames;
    file.frames_place = file.path;
  }
  return file;
}

void check_size(const StudyFile& file) {
  auto points = static_cast<double>(file.workloads.size() * file.variants.size() *
                                    std::max<std::size_t>(file.cases.size(), 1));
  for (const Settings& axis : file.sweep) points *= static_cast<double>(axis.size());
  if (points <= max_study_points) return;
  throw InputError("{}: {} points are more than the {} that a study can have; sweep less, or split it",
                   file.path, points, max_study_points);
}

/// Either the setting would do nothing, or the key's column would not say what ran.
void refuse_swept(const Settings& settings, const StudyFile& file) {
  for (const Settings& axis : file.sweep) {
    const auto found = std::ranges::find(settings, axis.front().key, &Setting::key);
    if (found == settings.end()) continue;
    throw InputError(R"({}: "{}" is swept at {}; keep one of the two)", found->place, found->key,
                     axis.front().place);
  }
}

/// The last key varies fastest.
std::vector<Settings> combinations(const std::vector<Settings>& sweep) {
  std::vector<Settings> all(1);
  for (const Settings& axis : sweep) {
    std::vector<Settings> longer;
    for (const Settings& start : all) {
      for (const Setting& value : axis) longer.emplace_back(start).push_back(value);
    }
    all = std::move(longer);
  }
  return all;
}

Config resolve_layers(std::initializer_list<const Settings*> layers) {
  Settings settings;
  for (const Settings* layer : layers) settings.insert(settings.end(), layer->begin(), layer->end());
  return resolve_for_comparison(settings);
}

/// Gives the study its headings and its machines, without their runs. Returns each machine's config.
std::vector<Config> add_machines(Study& study, const StudyFile& file, const Settings& last) {
  const bool has_cases = !file.cases.empty();
  study.headings = {"variant"};
  if (has_cases) study.headings.emplace_back("case");
  for (const Settings& axis : file.sweep) study.headings.push_back(axis.front().key);

  std::vector<Config> configs;
  for (const StudyFile::Option& scenario : has_cases ? file.cases : std::vector<StudyFile::Option>(1)) {
    for (const Settings& swept : combinations(file.sweep)) {
      // A lone variant would only be compared with itself.
      const std::size_t reference = file.variants.size() > 1 ? study.machines.size() : 0;
      for (const StudyFile::Option& variant : file.variants) {
        Study::Machine machine{{variant.name}, reference};
        if (has_cases) machine.labels.push_back(scenario.name);
        for (const Setting& setting : swept) machine.labels.push_back(setting.text);
        study.machines.push_back(std::move(machine));
        configs.push_back(resolve_layers({&variant.from_config, &file.set, &variant.set,
                                          &scenario.from_config, &scenario.set, &swept, &last}));
      }
    }
  }
  return configs;
}

/// The values of the parameters that open_workload is given.
std::string workload_parameters(const Config& config) {
  std::string text;
  for (const ParameterEntry& entry :
       list_parameters({.screen = config.screen, .workload = config.workload})) {
    text += entry.value_text() + ' ';
  }
  return text;
}

class BatchPlanner {
public:
  explicit BatchPlanner(const StudyOverrides& overrides) : overrides_(overrides) {}

  void add(const StudyFile& file, const Label& label) {
    check_size(file);
    refuse_swept(file.set, file);
    for (const auto* options : {&file.variants, &file.cases}) {
      for (const StudyFile::Option& option : *options) refuse_swept(option.set, file);
    }
    refuse_swept(overrides_.settings, file);
    Study study{label, file.path};
    const std::vector<Config> configs = add_machines(study, file, overrides_.settings);
    study.workloads = workload_names(file, configs.front());

    // Workloads vary fastest, so that the runs done so far are a fair sample for the time left.
    for (std::size_t m = 0; m < configs.size(); ++m) {
      Study::Machine& machine = study.machines[m];
      for (std::size_t w = 0; w < file.workloads.size(); ++w) {
        StudyRun run = plan_run(file, file.workloads[w], configs[m]);
        run.name = study.point_name(machine, w);
        const auto [entry, fresh] = run_of_folder_.emplace(run_folder(run.plan), batch_.runs.size());
        if (fresh) batch_.runs.push_back(std::move(run));
        machine.runs.push_back(entry->second);
      }
    }
    batch_.studies.push_back(std::move(study));
  }

  StudyBatch finish() { return std::move(batch_); }

private:
  /// Opening a scene can take seconds, so it is done once for all the machines that see it alike.
  const WorkloadInfo& info(const StudyFile::Source& source, const Config& config) {
    const std::string key = workload_parameters(config) + source.workload;
    if (const auto found = opened_.find(key); found != opened_.end()) return found->second;
    const WorkloadOptions options{config.screen, config.workload, overrides_.request.camera};
    return opened_[key] =
               at_place(source.place, [&] { return open_workload(source.workload, options)->info(); });
  }

  std::vector<std::string> workload_names(const StudyFile& file, const Config& config) {
    std::vector<std::string> names, sources;
    for (const StudyFile::Source& source : file.workloads) {
      names.push_back(info(source, config).name);
      sources.push_back(source.workload);
    }
    std::ranges::transform(make_labels(names, sources), names.begin(), &Label::name);
    return names;
  }

  StudyRun plan_run(const StudyFile& file, const StudyFile::Source& source, const Config& config) {
    const RunRequest request{source.workload, overrides_.request.camera, file.frames,
                             file.warmup,     overrides_.request.images, overrides_.request.logs};
    const WorkloadInfo& workload = info(source, config);
    at_place(file.frames_place, [&] { return plan_frames(workload, file.frames, file.warmup); });
    return {.request = request, .config = config, .plan = at_place(file.path, [&] {
                                                    return make_plan(workload, request, config);
                                                  })};
  }

  const StudyOverrides& overrides_;
  StudyBatch batch_;
  std::map<std::string, WorkloadInfo> opened_;
  std::map<std::string, std::size_t> run_of_folder_;
};

}  // namespace

std::string Study::point_name(const Machine& machine, std::size_t workload) const {
  std::string name = fmt::format("{} on {}", workloads[workload], machine.labels.front());
  for (std::size_t i = 1; i < headings.size(); ++i)
    name += fmt::format(", {} {}", headings[i], machine.labels[i]);
  return name;
}

StudyBatch plan_studies(const std::vector<StudyFile>& files, const StudyOverrides& overrides) {
  std::vector<std::string> names, paths;
  for (const StudyFile& file : files) {
    names.push_back(std::filesystem::path(file.path).stem());
    paths.push_back(file.path);
  }
  const std::vector<Label> labels = make_labels(names, paths);
  BatchPlanner planner(overrides);
  for (std::size_t i = 0; i < files.size(); ++i) planner.add(overridden(files[i], overrides), labels[i]);
  return planner.finish();
}

}  // namespace dtexl
