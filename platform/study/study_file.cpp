#include "platform/study/study_file.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <set>

#include "models/base/suggest.h"
#include "platform/system/config_file.h"
#include "platform/system/toml_file.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;

constexpr TomlKind study_kind{"study", R"(workloads = ["builtin:city"])"};

toml::table load(const std::string& path) {
  return parse_toml(read_toml_text(path, study_kind, "give the path of a TOML file"), path, study_kind);
}

[[noreturn]] void refuse(const toml::node& node, const std::string& what, std::string_view expected) {
  throw InputError(R"({}: {} cannot be "{}"; it takes {})", place_of(node), what, setting_of(what, node).text,
                   expected);
}

void check_keys(const toml::table& table, const std::vector<std::string>& known) {
  for (const auto& [name, node] : table) {
    const std::string key(name.str());
    if (std::ranges::count(known, key) > 0) continue;
    throw InputError(R"({}: unknown key "{}"; did you mean "{}"? Parameters go in "set")", place_of(node),
                     key, nearest(key, known));
  }
}

const toml::array& list_of(const toml::node& node, const std::string& what, std::string_view example) {
  const toml::array* list = node.as_array();
  if (list == nullptr || list->empty()) {
    refuse(node, what, fmt::format("a list that is not empty, such as {}", example));
  }
  if (list->size() > max_study_points) {
    throw InputError("{}: {} lists {} values, and a study has at most {} points; split it", place_of(node),
                     what, list->size(), max_study_points);
  }
  return *list;
}

std::string string_of(const toml::node& node, const std::string& what) {
  std::string text = node.value_or(std::string());
  if (text.empty()) refuse(node, what, "a name in quotes");
  return text;
}

const toml::table& table_of(const toml::node& node, const std::string& what) {
  if (!node.is_table()) refuse(node, what, "a table of parameters");
  return *node.as_table();
}

const toml::node& workloads_of(const toml::table& study, const fs::path& file) {
  if (const toml::node* node = study.get("workloads")) return *node;
  throw InputError("{}: it has no workloads; begin it with a line such as {}", file.string(),
                   study_kind.example_lines);
}

std::vector<StudyFile::Source> read_workload_list(const toml::node& node, const fs::path& file) {
  std::vector<StudyFile::Source> sources;
  for (const toml::node& item : list_of(node, "workloads", R"(["builtin:city"])")) {
    const std::string name = string_of(item, "a workload");
    sources.push_back({names_builtin(name) ? name : (file.parent_path() / name).string(), place_of(item)});
  }
  return sources;
}

/// A list, or the name of another study file that has one.
std::vector<StudyFile::Source> read_workloads(const toml::table& study, const fs::path& file) {
  const toml::node& node = workloads_of(study, file);
  const std::string name = node.value_or(std::string());
  if (!boost::iends_with(name, ".toml")) return read_workload_list(node, file);
  const fs::path other = file.parent_path() / name;
  const toml::table table = at_place(place_of(node), [&] { return load(other); });
  return read_workload_list(workloads_of(table, other), other);
}

/// A config's name, or a table of `name`, `config` and `set`.
StudyFile::Option read_option(const toml::node& node, const fs::path& folder) {
  StudyFile::Option option;
  const toml::table* table = node.as_table();
  if (const toml::node* config = table != nullptr ? table->get("config") : &node) {
    const std::string source = string_of(*config, "a config");
    option.name = config_name(source);
    option.from_config = at_place(place_of(*config), [&] { return read_config(source, folder); });
  }
  if (table == nullptr) return option;

  check_keys(*table, {"name", "config", "set"});
  const toml::node* name = table->get("name");
  if (name == nullptr) throw InputError(R"({}: this table needs a name; add name = "...")", place_of(node));
  option.name = string_of(*name, "name");
  if (const toml::node* set = table->get("set")) option.set = settings_of(table_of(*set, "set"));
  return option;
}

std::vector<StudyFile::Option> read_options(const toml::node& node, const std::string& key,
                                            const fs::path& folder) {
  std::vector<StudyFile::Option> options;
  std::set<std::string> names;
  for (const toml::node& item : list_of(node, key, R"(["baseline", "dtexl"])")) {
    options.push_back(read_option(item, folder));
    if (names.insert(options.back().name).second) continue;
    throw InputError(R"({}: two {} are called "{}"; rename one, as in {{ name = "other", config = "..." }})",
                     place_of(item), key, options.back().name);
  }
  return options;
}

std::vector<Settings> read_sweep(const toml::node& node) {
  std::vector<Settings> sweep;
  for (const auto& [key, values] : flatten(table_of(node, "sweep"))) {
    Settings& axis = sweep.emplace_back();
    std::set<std::string> seen;
    for (const toml::node& value : list_of(*values, key, "[8, 16, 32]")) {
      Setting setting = setting_of(key, value);
      setting.text = plain_text(setting);
      if (!seen.insert(setting.text).second) {
        throw InputError("{}: the sweep of {} has {} twice; remove one", place_of(value), key, setting.text);
      }
      axis.push_back(setting);
    }
  }
  return sweep;
}

/// In TOML a table runs on to the next, so a line added at the file's end lands in the last one.
void refuse_strays(const toml::table& study, const std::vector<std::string>& own_keys) {
  for (const char* name : {"set", "sweep"}) {
    for (const std::string& key : own_keys) {
      const toml::node* stray = study[name][key].node();
      if (stray == nullptr) continue;
      throw InputError(R"({}: "{}" is under [{}]; move it above the file's first table)", place_of(*stray),
                       key, name);
    }
  }
}

void read_frames(const toml::table& table, StudyFile& study) {
  study.frames_place = study.path;
  if (const toml::node* node = table.get("warmup")) {
    study.warmup = parse_whole_number(setting_of("warmup", *node).text, max_frames_in_a_run);
    if (!study.warmup) refuse(*node, "warmup", fmt::format("a whole number up to {}", max_frames_in_a_run));
    study.frames_place = place_of(*node);
  }
  if (const toml::node* node = table.get("frames")) {
    study.frames_place = place_of(*node);
    study.frames = parse_frames(setting_of("frames", *node).text, study.frames_place + ": frames");
  }
}

}  // namespace

StudyFile read_study_file(const std::string& path) {
  const toml::table table = load(path);
  const std::vector<std::string> keys{"workloads", "variants", "cases", "frames", "warmup", "set", "sweep"};
  check_keys(table, keys);
  refuse_strays(table, keys);
  const fs::path folder = fs::path(path).parent_path();

  StudyFile study{path, read_workloads(table, path)};
  if (const toml::node* node = table.get("variants")) {
    study.variants = read_options(*node, "variants", folder);
  } else {
    for (const char* name : {"baseline", "dtexl"}) study.variants.push_back({name, read_config(name)});
  }
  if (const toml::node* node = table.get("cases")) study.cases = read_options(*node, "cases", folder);
  if (const toml::node* node = table.get("set")) study.set = settings_of(table_of(*node, "set"));
  if (const toml::node* node = table.get("sweep")) study.sweep = read_sweep(*node);
  read_frames(table, study);
  return study;
}

}  // namespace dtexl
