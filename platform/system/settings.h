#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "platform/system/config.h"

namespace dtexl {

/// A key and a value as a user gave them, not yet checked.
struct Setting {
  std::string key;
  std::string text;
  std::optional<double> number;  ///< Set if it is a number, in quotes or not.
  std::string place;             ///< For messages: "big-l1.toml:4" or "--set l1.ways=3".
  std::string folder;            ///< Where a path in the text starts from.
};

using Settings = std::vector<Setting>;

/// Without the quotes and white space at its ends.
std::string_view trim(std::string_view text);

/// Empty unless the whole of the text is one number.
std::optional<double> parse_number(std::string_view text);

/// Empty unless the text is a whole number from 0 to `max`, such as "16" or "16.0".
std::optional<unsigned> parse_whole_number(std::string_view text, unsigned max);

/// Reads the KEY=VALUE of a --set. Throws InputError.
Setting parse_setting(std::string_view assignment);

/// One text for all the spellings of a value: "16" for 16.0, and "morton" for "Morton".
std::string plain_text(const Setting& setting);

/// The defaults with the settings applied in order, so that later ones win.
/// Throws InputError, naming the places, for a bad key, value or combination.
Config resolve(const Settings& settings);

/// The same for a run whose counters are to be compared, which a loosely timed one has too few of.
Config resolve_for_comparison(const Settings& settings);

}  // namespace dtexl
