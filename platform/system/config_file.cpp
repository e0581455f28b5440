#include "platform/system/config_file.h"

#include <boost/algorithm/string/predicate.hpp>
#include <sstream>

#include "models/base/suggest.h"
#include "platform/system/shipped_configs.h"
#include "platform/system/toml_file.h"

namespace dtexl {
namespace {

constexpr TomlKind config_kind{"config", R"(ways = 4 or barriers = "coupled")"};

std::string toml_string(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

const ShippedConfig* find_shipped(std::string_view source) {
  for (const ShippedConfig& shipped : shipped_configs()) {
    if (boost::iequals(shipped.name, trim(source))) return &shipped;
  }
  return nullptr;
}

}  // namespace

std::string config_name(const std::string& source) {
  const ShippedConfig* shipped = find_shipped(source);
  return shipped != nullptr ? std::string(shipped->name) : std::filesystem::path(source).stem().string();
}

Settings read_config(const std::string& source, const std::filesystem::path& folder) {
  if (const ShippedConfig* shipped = find_shipped(source))
    return parse_config(shipped->toml, fmt::format("configs/{}.toml", shipped->name));
  std::vector<std::string> names;
  for (const ShippedConfig& shipped : shipped_configs()) names.emplace_back(shipped.name);
  const std::string file = folder / source;
  const std::string way_out =
      fmt::format(R"(give a TOML file, or a shipped config such as "{}")", nearest(source, names));
  return parse_config(read_toml_text(file, config_kind, way_out), file);
}

Settings parse_config(std::string_view text, const std::string& name) {
  return settings_of(parse_toml(text, name, config_kind));
}

std::string format_config(const Config& config) {
  std::string text = "# Every parameter of a run. To use it again: -c config.toml\n";
  std::string table;
  for (const ParameterEntry& entry : list_parameters(config)) {
    const std::size_t dot = entry.key.find('.');
    if (entry.key.compare(0, dot, table) != 0) {
      table = entry.key.substr(0, dot);
      text += fmt::format("\n[{}]\n", table);
    }
    text += fmt::format("{} = {}\n", entry.key.substr(dot + 1),
                        entry.choices.empty() ? entry.value_text() : toml_string(entry.value_text()));
  }
  return text;
}

}  // namespace dtexl
