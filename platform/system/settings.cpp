#include "platform/system/settings.h"

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>
#include <cmath>

#include "models/base/suggest.h"
#include "models/scheduling/plugin_file.h"

namespace dtexl {
namespace {

std::string nearest_key(const std::string& key, const std::vector<ParameterEntry>& entries) {
  // A key that only lacks its [table], or sits under the wrong one, is far away by edit distance.
  const std::string ending = "." + key.substr(key.rfind('.') + 1);
  std::vector<std::string> all, same_ending;
  for (const ParameterEntry& entry : entries) {
    all.push_back(entry.key);
    if (entry.key.ends_with(ending)) same_ending.push_back(entry.key);
  }
  return nearest(key, same_ending.empty() ? all : same_ending);
}

std::string checked_plugin(const Setting& setting) try {
  return pin_plugin(setting.text, setting.folder);
} catch (const InputError& error) {
  throw InputError("{}: {}", setting.place, error.what());
}

std::string checked_choice(const Setting& setting, const ParameterEntry& entry) {
  if (entry.parameter.or_plugin && names_plugin(setting.text)) return checked_plugin(setting);
  std::vector<std::string> names;
  for (const Choice& choice : entry.choices) {
    names.emplace_back(choice.name);
    if (plain_text(setting) == choice.name) return names.back();
  }
  throw InputError(R"({}: {} cannot be "{}"; did you mean "{}"? It takes {})", setting.place, entry.key,
                   setting.text, nearest(setting.text, names), entry.range_text());
}

/// The valid number that is closest to `number`.
double closest_valid(double number, const ParameterEntry& entry) {
  const double inside = std::clamp(number, entry.parameter.min, entry.parameter.max);
  if (std::holds_alternative<double>(entry.value)) return inside;
  const double whole = std::round(inside);
  if (!entry.parameter.power_of_two) return whole;
  const double below = std::bit_floor(static_cast<unsigned>(whole));
  return whole < 1.5 * below ? below : 2 * below;
}

ParameterValue checked_value(const Setting& setting, const ParameterEntry& entry) {
  if (!entry.choices.empty()) return checked_choice(setting, entry);
  if (!setting.number || std::isnan(*setting.number)) {
    throw InputError(R"({}: {} cannot be "{}"; it takes {}, with no unit or comma)", setting.place, entry.key,
                     setting.text, entry.range_text());
  }
  const double valid = closest_valid(*setting.number, entry);
  if (valid != *setting.number) {
    throw InputError("{}: {} cannot be {}; it takes {}, and the nearest is {}", setting.place, entry.key,
                     setting.text, entry.range_text(), valid);
  }
  if (std::holds_alternative<double>(entry.value)) return valid;
  return static_cast<unsigned>(valid);
}

/// Where the values in force for these keys were set.
std::string places_of(const std::vector<std::string>& keys, const Settings& settings) {
  std::string places;
  for (const std::string& key : keys) {
    const auto last = std::ranges::find(settings.rbegin(), settings.rend(), key, &Setting::key);
    if (last != settings.rend()) places += (places.empty() ? "" : " and ") + last->place;
  }
  return places.empty() ? "the defaults" : places;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view padding = " \t\r\n\"'";
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<unsigned> parse_whole_number(std::string_view text, unsigned max) {
  const double number = parse_number(text).value_or(-1);
  if (number < 0 || number > max || number != std::floor(number)) return std::nullopt;
  return static_cast<unsigned>(number);
}

Setting parse_setting(std::string_view assignment) {
  const std::string place = fmt::format("--set {}", assignment);
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw InputError("{}: expected KEY=VALUE, as in --set l1.size_kib=32", place);
  }
  const std::string_view value = trim(assignment.substr(equals + 1));
  return {std::string(trim(assignment.substr(0, equals))), std::string(value), parse_number(value), place};
}

std::string plain_text(const Setting& setting) {
  if (setting.number) return fmt::format("{}", *setting.number);
  return names_plugin(setting.text) ? setting.text : boost::to_lower_copy(std::string(trim(setting.text)));
}

Config resolve(const Settings& settings) {
  Config config;
  static const std::vector<ParameterEntry> entries = list_parameters(config);
  for (const Setting& setting : settings) {
    const auto entry = std::ranges::find(entries, setting.key, &ParameterEntry::key);
    if (entry == entries.end()) {
      throw InputError(R"({}: unknown key "{}"; did you mean "{}"?)", setting.place, setting.key,
                       nearest_key(setting.key, entries));
    }
    assign_parameter(config, setting.key, checked_value(setting, *entry));
  }
  try {
    config.check();
  } catch (const ConfigConflict& conflict) {
    throw InputError("{}: {}", places_of(conflict.keys(), settings), conflict.what());
  }
  return config;
}

Config resolve_for_comparison(const Settings& settings) {
  Config config = resolve(settings);
  if (config.gpu.gpu.timing == TimingMode::approximate) return config;
  throw InputError(R"({}: gpu.timing = "loose" counts no cache accesses or energy to compare; )"
                   R"(set it to "approximate", or use dtexl simulate)",
                   places_of({"gpu.timing"}, settings));
}

}  // namespace dtexl
