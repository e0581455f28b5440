#include "platform/study/comparison.h"

#include <algorithm>
#include <mutex>

#include "models/base/error.h"
#include "platform/system/config_file.h"
#include "platform/system/run_group.h"

namespace dtexl {
namespace {

/// Each member of a group is a process, and all are alive at once.
constexpr std::size_t max_group_variants = 64;

using Group = std::vector<const Comparison::Variant*>;

std::vector<Comparison::Variant> resolve_variants(const std::vector<std::string>& sources,
                                                  const Settings& common) {
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), config_name);
  const std::vector<Label> labels = make_labels(names, sources);
  std::vector<Comparison::Variant> variants;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Settings settings = read_config(sources[i]);
    settings.insert(settings.end(), common.begin(), common.end());
    variants.push_back({labels[i], resolve_for_comparison(settings)});
  }
  return variants;
}

/// The smallest memory comes first in each group and leads it, so that only that variant can run out.
std::vector<Group> group_variants(const std::vector<Comparison::Variant>& variants) {
  std::vector<Group> groups;
  for (const Comparison::Variant& variant : variants) {
    const auto takes_it = [&](const Group& group) {
      return group.size() < max_group_variants && can_share_rendering(group.front()->config, variant.config);
    };
    const auto found = std::ranges::find_if(groups, takes_it);
    Group& group = found == groups.end() ? groups.emplace_back() : *found;
    const bool leads = !group.empty() && variant.config.dram.size_mib < group.front()->config.dram.size_mib;
    group.insert(leads ? group.begin() : group.end(), &variant);
  }
  return groups;
}

/// One workload on the variants of one group.
struct GroupTask {
  const Comparison& comparison;
  const Comparison::Subject& subject;
  const Group& variants;
  const std::filesystem::path& out;
  const RunRecorder& record;
  CorePool& cores;

  std::string name(unsigned member) const {
    return fmt::format("{} on {}", subject.label.name, variants[member]->label.name);
  }

  std::filesystem::path folder(unsigned member) const {
    return out / Comparison::folder(subject, *variants[member]);
  }

  std::shared_ptr<Workload> open() const {
    const Config& config = variants.front()->config;
    if (subject.workload && can_share_rendering(config, comparison.variants.front().config))
      return subject.workload;
    return open_workload(subject.request, config);
  }

  void run_alone(unsigned threads, const ProgressSink& progress) const {
    const std::scoped_lock core(cores);
    WorkloadRun run(subject.request, variants.front()->config, open());
    record(run, folder(0), {}, threads, progress);
  }

  void run_together(unsigned threads, const ProgressSink& progress) const {
    std::shared_ptr<Workload> workload;
    std::optional<RunGroup> group;
    try {
      const std::scoped_lock core(cores);
      workload = open();
      group.emplace(variants.size(), std::uint64_t{variants.front()->config.dram.size_mib} << 20, cores);
    } catch (const InputError& error) {
      throw InputError("{}: {}", name(0), error.what());
    } catch (const std::exception& error) {
      throw SimulationError("{}: {}", name(0), error.what());
    }
    std::vector<std::filesystem::path> followers;
    std::vector<ChildTask> members;
    for (unsigned i = 0; i < variants.size(); ++i) {
      if (i > 0) followers.push_back(folder(i));
      members.push_back({name(i), [&, i](unsigned, const ProgressSink& member_progress) {
                           const std::scoped_lock core(cores);
                           group->join(i);
                           WorkloadRun run(subject.request, variants[i]->config, workload, &*group);
                           record(run, folder(i), followers, i == 0 ? threads : 1, member_progress);
                         }});
    }
    run_in_children(members, members.size(), progress);
  }
};

}  // namespace

Comparison plan_comparison(const std::vector<RunRequest>& requests, const std::vector<std::string>& variants,
                           const Settings& common) {
  Comparison comparison{resolve_variants(variants, common)};
  std::vector<std::string> names, sources;
  for (const RunRequest& request : requests) {
    // Only the last workload stays open, so that memory does not grow with their number.
    if (!comparison.subjects.empty()) comparison.subjects.back().workload.reset();
    const Config& reference = comparison.variants.at(0).config;
    const std::shared_ptr workload = open_workload(request, reference);
    // A variant that cannot run it is refused now, not after the others have run.
    for (const auto& variant : comparison.variants) make_plan(workload->info(), request, variant.config);
    comparison.subjects.push_back(
        {.request = request, .plan = make_plan(workload->info(), request, reference), .workload = workload});
    names.push_back(workload->info().name);
    sources.push_back(request.workload);
  }
  const std::vector<Label> labels = make_labels(names, sources);
  for (std::size_t i = 0; i < labels.size(); ++i) comparison.subjects[i].label = labels[i];
  return comparison;
}

void run_comparison(const Comparison& comparison, const std::filesystem::path& out, unsigned threads,
                    const RunRecorder& record, const ProgressSink& progress) {
  const std::vector<Group> groups = group_variants(comparison.variants);
  CorePool cores(threads);
  std::vector<ChildTask> tasks;
  for (const Comparison::Subject& subject : comparison.subjects) {
    for (const Group& group : groups) {
      const GroupTask task{comparison, subject, group, out, record, cores};
      const bool together = group.size() > 1;
      tasks.push_back({task.name(0),
                       std::bind_front(together ? &GroupTask::run_together : &GroupTask::run_alone, task),
                       together});
    }
  }
  run_in_children(tasks, threads, progress);
}

}  // namespace dtexl
