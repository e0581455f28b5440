#include "platform/system/config_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <sstream>

#include "models/base/suggest.h"
#include "platform/system/shipped_configs.h"

namespace dtexl {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
/// Each dot of a key can nest a table. toml++ recurses once for each, and sets no limit of its own.
constexpr std::ptrdiff_t max_dots = 8192;
constexpr std::size_t max_key_bytes = 256;

/// Turns nested tables into dotted keys, so that `[l1] ways`, `l1.ways` and `"l1.ways"` are the same.
class Flattener {
public:
  explicit Flattener(const std::string& name) : name_(name) {}

  void add(const toml::table& table, const std::string& prefix) {
    for (const auto& [part, node] : table) {
      const std::string key = prefix + std::string(part.str());
      const toml::table* inner = node.as_table();
      if (inner != nullptr && key.size() < max_key_bytes) {
        add(*inner, key + ".");
      } else {
        add_value(key, node);
      }
    }
  }

  Settings settings() const {
    Settings in_order;
    for (const auto& [line, setting] : by_line_) in_order.push_back(setting);
    return in_order;
  }

private:
  static std::string text_of(const toml::node& node) {
    if (const auto* string = node.as_string()) return string->get();
    if (node.is_number()) return fmt::format("{}", number_of(node).value());
    if (!node.is_value()) return node.is_array() ? "[...]" : "{...}";
    std::ostringstream text;
    text << toml::toml_formatter(node);
    return text.str();
  }

  static std::optional<double> number_of(const toml::node& node) {
    if (const auto* integer = node.as_integer()) return static_cast<double>(integer->get());
    return node.value_exact<double>();
  }

  void add_value(const std::string& key, const toml::node& node) {
    const unsigned line = node.source().begin.line;
    const auto [other, fresh] = line_of_.emplace(key, line);
    if (!fresh) {
      throw InputError(R"({}:{}: "{}" is already set on line {}; keep one of the two)", name_,
                       std::max(line, other->second), key, std::min(line, other->second));
    }
    by_line_.emplace(line, Setting{key, text_of(node), number_of(node), fmt::format("{}:{}", name_, line)});
  }

  const std::string& name_;
  std::map<std::string, unsigned> line_of_;
  std::multimap<unsigned, Setting> by_line_;
};

}  // namespace

Settings read_config(const std::string& source) {
  std::vector<std::string> names;
  for (const ShippedConfig& shipped : shipped_configs()) {
    if (shipped.name == source) return parse_config(shipped.toml, fmt::format("configs/{}.toml", source));
    names.emplace_back(shipped.name);
  }
  std::string text(max_file_bytes + 1, '\0');
  std::ifstream file(source, std::ios::binary);
  file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    const std::string reason = std::strerror(errno);
    throw InputError(R"(cannot read the config "{}": {}; give a TOML file, or a shipped config such as "{}")",
                     source, reason, nearest(source, names));
  }
  text.resize(static_cast<std::size_t>(file.gcount()));
  return parse_config(text, source);
}

Settings parse_config(std::string_view text, const std::string& name) {
  if (text.size() > max_file_bytes || std::ranges::count(text, '.') > max_dots) {
    throw InputError("{}: too large for a config, which holds at most {} KiB and {} dots", name,
                     max_file_bytes >> 10, max_dots);
  }
  try {
    Flattener flattener(name);
    flattener.add(toml::parse(text), "");
    return flattener.settings();
  } catch (const toml::parse_error& error) {
    throw InputError(
        R"({}:{}: {}; a config is UTF-8 TOML, with lines such as ways = 4 or barriers = "coupled")", name,
        error.source().begin.line, error.description());
  }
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
    text += fmt::format("{0} = {1}{2}{1}\n", entry.key.substr(dot + 1), entry.choices.empty() ? "" : "\"",
                        entry.value_text());
  }
  return text;
}

}  // namespace dtexl
