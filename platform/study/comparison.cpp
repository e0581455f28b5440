#include "platform/study/comparison.h"

#include <algorithm>

#include "platform/system/config_file.h"

namespace dtexl {
namespace {

std::vector<Comparison::Variant> resolve_variants(const std::vector<std::string>& sources,
                                                  const Settings& common) {
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), [](const std::string& source) {
    return std::filesystem::path(source).stem().string();
  });
  const std::vector<Label> labels = make_labels(names, sources);
  std::vector<Comparison::Variant> variants;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    Settings settings = read_config(sources[i]);
    settings.insert(settings.end(), common.begin(), common.end());
    variants.push_back({labels[i], resolve(settings)});
  }
  return variants;
}

}  // namespace

Comparison plan_comparison(const std::vector<RunRequest>& requests, const std::vector<std::string>& variants,
                           const Settings& common) {
  Comparison comparison{resolve_variants(variants, common)};
  std::vector<std::string> names, sources;
  for (const RunRequest& request : requests) {
    // Each run opens its workload again: forked runs would share the position in an open file.
    const WorkloadRun trial(request, comparison.variants.at(0).config);
    comparison.subjects.push_back({.request = request, .plan = trial.plan()});
    names.push_back(trial.plan().workload.name);
    sources.push_back(request.workload);
  }
  const std::vector<Label> labels = make_labels(names, sources);
  for (std::size_t i = 0; i < labels.size(); ++i) comparison.subjects[i].label = labels[i];
  return comparison;
}

}  // namespace dtexl
