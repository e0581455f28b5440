#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>
#include <vector>

#include "platform/system/settings.h"

// What config files and study files share. Each function throws InputError for bad input.

namespace dtexl {

/// How messages speak of one kind of file.
struct TomlKind {
  std::string_view noun;
  std::string_view example_lines;
};

/// Stops a little past the most that parse_toml takes.
std::string read_toml_text(const std::string& file, const TomlKind& kind, std::string_view way_out);

/// Messages, and the places of its nodes, call the text `name`.
toml::table parse_toml(std::string_view text, const std::string& name, const TomlKind& kind);

/// Such as "big-l1.toml:4".
std::string place_of(const toml::node& node);

struct TomlEntry {
  std::string key;
  const toml::node* value;
};

/// Turns nested tables into dotted keys, so that `[l1] ways`, `l1.ways` and `"l1.ways"` are the same.
/// They come in the order of the text.
std::vector<TomlEntry> flatten(const toml::table& table);

Setting setting_of(const std::string& key, const toml::node& value);
Settings settings_of(const toml::table& table);

}  // namespace dtexl
