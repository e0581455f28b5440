#include "platform/system/toml_file.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "models/base/error.h"

namespace dtexl {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;
/// Each part of a key nests a table. toml++ recurses once for each, and limits only arrays and inline tables.
constexpr unsigned max_key_parts = 16;
constexpr std::size_t max_key_bytes = 256;

/// The place of the last quote of the string that begins at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string three(3, quote);
  const std::string_view mark = text.substr(start, text.substr(start, 3) == three ? 3 : 1);
  std::size_t at = start + mark.size();
  while (at < text.size() && text.substr(at, mark.size()) != mark)
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // A string in three quotes can end in one or two of its own.
  return mark == three ? std::min(text.find_first_not_of(quote, at), text.size()) - 1 : at;
}

/// Outside strings and comments, only a key can have several dots with no comma or = between them.
void check_nesting(std::string_view text, const std::string& name) {
  unsigned parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') at = end_of_string(text, at);
    if (letter == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (letter == '\n' || letter == ',' || letter == '=') parts = 1;
    if (letter != '.' || ++parts <= max_key_parts) continue;
    throw InputError("{}:{}: a key has at most {} parts, as l1.ways has two", name,
                     std::ranges::count(text.substr(0, at), '\n') + 1, max_key_parts);
  }
}

void collect(const toml::table& table, const std::string& prefix, std::vector<TomlEntry>& entries) {
  for (const auto& [part, node] : table) {
    const std::string key = prefix + std::string(part.str());
    const toml::table* inner = node.as_table();
    if (inner != nullptr && key.size() < max_key_bytes) {
      collect(*inner, key + ".", entries);
    } else {
      entries.push_back({key, &node});
    }
  }
}

std::optional<double> number_of(const toml::node& node) {
  if (const auto* integer = node.as_integer()) return static_cast<double>(integer->get());
  if (const auto* string = node.as_string()) return parse_number(string->get());
  return node.value_exact<double>();
}

std::string text_of(const toml::node& node) {
  if (const auto* string = node.as_string()) return string->get();
  if (node.is_number()) return fmt::format("{}", number_of(node).value());
  if (!node.is_value()) return node.is_array() ? "[...]" : "{...}";
  std::ostringstream text;
  text << toml::toml_formatter(node);
  return text.str();
}

}  // namespace

std::string read_toml_text(const std::string& file, const TomlKind& kind, std::string_view way_out) {
  std::string text(max_file_bytes + 1, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!stream.is_open() || stream.bad()) {
    const std::string reason = std::strerror(errno);
    throw InputError(R"(cannot read the {} "{}": {}; {})", kind.noun, file, reason, way_out);
  }
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return text;
}

toml::table parse_toml(std::string_view text, const std::string& name, const TomlKind& kind) {
  if (text.size() > max_file_bytes) {
    throw InputError("{}: too large for a {}, which holds at most {} KiB", name, kind.noun,
                     max_file_bytes >> 10);
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw InputError("{}: this is UTF-16, and a {} is UTF-8 TOML; save it again as UTF-8", name, kind.noun);
  }
  check_nesting(text, name);
  try {
    return toml::parse(text, std::string_view(name));
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}; a {} is UTF-8 TOML, with lines such as {}", name, error.source().begin.line,
                     error.description(), kind.noun, kind.example_lines);
  }
}

std::string place_of(const toml::node& node) {
  const toml::source_region& source = node.source();
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

std::vector<TomlEntry> flatten(const toml::table& table) {
  std::vector<TomlEntry> entries;
  collect(table, "", entries);
  std::ranges::sort(entries, std::less{}, [](const TomlEntry& entry) { return entry.value->source().begin; });
  std::map<std::string_view, unsigned> line_of;
  for (const auto& [key, value] : entries) {
    const auto [first, fresh] = line_of.emplace(key, value->source().begin.line);
    if (!fresh) {
      throw InputError(R"({}: "{}" is already set on line {}; keep one of the two)", place_of(*value), key,
                       first->second);
    }
  }
  return entries;
}

Setting setting_of(const std::string& key, const toml::node& value) {
  const toml::source_path_ptr& file = value.source().path;
  return {key, text_of(value), number_of(value), place_of(value),
          std::filesystem::path(file ? *file : "").parent_path()};
}

Settings settings_of(const toml::table& table) {
  Settings settings;
  for (const auto& [key, value] : flatten(table)) settings.push_back(setting_of(key, *value));
  return settings;
}

}  // namespace dtexl
