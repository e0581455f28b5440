#include <boost/algorithm/string/predicate.hpp>

#include "models/base/suggest.h"
#include "platform/cli/command.h"
#include "platform/report/table.h"
#include "platform/system/run.h"
#include "platform/system/shipped_configs.h"

namespace dtexl {
namespace {

constexpr Option markdown_option{"markdown", 0, "", "Print it as a page of Markdown."};

std::string source_name(Source source) {
  if (source == Source::none) return "";
  return source == Source::published ? "published" : "assumed";
}

Table parameters() {
  Table table{{{"Key", "Default", "Source", "Values", "Meaning"}}, 5};
  for (const ParameterEntry& entry : list_parameters({})) {
    table.rows.push_back({entry.key, entry.value_text(), source_name(entry.parameter.source),
                          entry.choices.size() > 3 ? fmt::format("one of {} policies", entry.choices.size())
                                                   : entry.range_text(),
                          std::string(entry.parameter.doc)});
  }
  return table;
}

Table policies() {
  Table table{{{"Key", "Value", "Meaning"}}, 3};
  for (const ParameterEntry& entry : list_parameters({})) {
    for (const Choice& choice : entry.choices) {
      table.rows.push_back({entry.key, std::string(choice.name), std::string(choice.doc)});
    }
  }
  return table;
}

template <class Items>
Table glossary(const std::string& heading, const Items& items) {
  Table table{{{heading, "Meaning"}}, 2};
  for (const auto& item : items) table.rows.push_back({std::string(item.name), std::string(item.doc)});
  return table;
}

Table counters() { return glossary("Counter", describe_measures({})); }
Table workloads() { return glossary("Workload", builtin_workloads()); }

Table configs() {
  std::vector<Choice> rows;
  for (const ShippedConfig& config : shipped_configs()) rows.push_back({config.name, config.doc()});
  return glossary("Config", rows);
}

struct Topic {
  std::string_view name;
  std::string_view title;
  std::string_view introduction;
  Table (*table)();
  const Topic* appendix = nullptr;  ///< Follows it on its page.
};

constexpr Topic policies_topic{"policies", "Policies", "The values of each parameter that takes a name.",
                               policies};

constexpr Topic topics[] = {
    {"parameters", "Parameters",
     "Set these in a config file or with `--set KEY=VALUE`. A *published* default comes from the DTexL\n"
     "paper or, for DRAM and energy, from the source named; an *assumed* one was chosen for this model.",
     parameters, &policies_topic},
    {"counters", "Counters",
     "A timed run reports these for each frame, and in total over the frames after the warm-up.\n"
     "The list is for the default machine: there is one `coreN` group for each of `gpu.cores`.\n"
     "The sprite engine reports only `cycles`, `time_us` and `sprite.*`, and the GPU all but `sprite.*`.",
     counters},
    policies_topic,
    {"configs", "Configs", "The shipped machines, for `--config` and `--variant`.", configs},
    {"workloads", "Workloads", "The built-in workloads.", workloads},
};

std::string section(const Topic& topic) {
  return fmt::format("# {}\n\n{}\n\n{}", topic.title, topic.introduction, format_markdown(topic.table()));
}

std::string page(const Topic& topic) {
  return fmt::format("<!-- Written by: dtexl list {} --markdown -->\n{}{}", topic.name, section(topic),
                     topic.appendix != nullptr ? "\n#" + section(*topic.appendix) : "");
}

int list(const Arguments& arguments) {
  const std::string& name = arguments.operands().front();
  std::vector<std::string> names;
  for (const Topic& topic : topics) {
    names.emplace_back(topic.name);
    if (!boost::iequals(topic.name, name)) continue;
    fmt::print("{}", arguments.has(markdown_option) ? page(topic) : format_text(topic.table()));
    return 0;
  }
  throw InputError(R"(cannot list "{}"; did you mean "{}"?)", name, nearest(name, names));
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .usage = "parameters|counters|policies|configs|workloads [--markdown]",
          .summary = "List the parameters, counters, policies, configs or workloads.",
          .options = {markdown_option},
          .run = list};
}

}  // namespace dtexl
