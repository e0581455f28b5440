#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dtexl {

struct Option {
  std::string_view name;   ///< Without its dashes.
  char letter = 0;         ///< Its short form, if it has one.
  std::string_view value;  ///< What --help calls its value. Empty for a switch.
  std::string_view doc;
  bool repeatable = false;
};

using Options = std::vector<Option>;

/// The words that follow a command's name.
class Arguments {
public:
  /// Throws InputError for an option that is unknown, repeated or without its value.
  Arguments(const std::vector<std::string>& words, const Options& options);

  bool has(const Option& option) const { return values_.contains(option.name); }
  std::optional<std::string> value(const Option& option) const;
  std::vector<std::string> values(const Option& option) const;
  /// Throws InputError unless the value is a whole number from `min` to `max`.
  std::optional<unsigned> number(const Option& option, unsigned min, unsigned max) const;
  /// For an option whose `value` lists names, as "none|last|all" does, in the order of the enumeration's.
  /// Letter case is ignored. Throws InputError for any other name.
  template <class Enum>
  std::optional<Enum> choice(const Option& option) const {
    return has(option) ? std::optional(static_cast<Enum>(index_of_choice(option))) : std::nullopt;
  }

  /// The words that belong to no option, and all those after "--", untouched.
  const std::vector<std::string>& operands() const { return operands_; }

private:
  std::size_t index_of_choice(const Option& option) const;

  std::map<std::string_view, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
};

/// The options' lines of --help.
std::string format_options(const Options& options);

}  // namespace dtexl
