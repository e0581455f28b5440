#include "platform/cli/arguments.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "models/base/error.h"
#include "models/base/suggest.h"
#include "platform/system/settings.h"

namespace dtexl {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Options& options) {
  constexpr unsigned line_length = 100;
  po::options_description description(line_length);
  for (const Option& option : options) {
    std::string names(option.name);
    if (option.letter != 0) names += {',', option.letter};
    const std::string doc(option.doc);
    if (option.value.empty()) {
      description.add_options()(names.c_str(), doc.c_str());
    } else {
      description.add_options()(names.c_str(),
                                po::value<std::string>()->value_name(std::string(option.value)), doc.c_str());
    }
  }
  return description;
}

std::vector<po::option> parse(const std::vector<std::string>& words, const Options& options) try {
  // No abbreviations, since a new option would then break scripts.
  constexpr int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  return po::command_line_parser(words).options(describe(options)).style(style).run().options;
} catch (const po::unknown_option& error) {
  std::vector<std::string> names;
  for (const Option& option : options) names.push_back(fmt::format("--{}", option.name));
  const std::string word = error.get_option_name();
  throw InputError("unknown option {}; did you mean {}? See --help", word,
                   nearest(word.substr(0, word.find('=')), names));
} catch (const po::error& error) {
  throw InputError("{}; see --help", error.what());
}

}  // namespace

Arguments::Arguments(const std::vector<std::string>& words, const Options& options) {
  for (const po::option& given : parse(words, options)) {
    if (given.position_key >= 0) {
      operands_.push_back(given.value.at(0));
      continue;
    }
    const Option& option = *std::ranges::find(options, given.string_key, &Option::name);
    // Boost takes the next word for the value, even if it is an option.
    if (given.original_tokens.size() > 1 && given.original_tokens.back().starts_with("--")) {
      throw InputError("--{0} needs a value before {1}; if that is the value, write --{0}={1}", option.name,
                       given.original_tokens.back());
    }
    if (has(option) && !option.repeatable) throw InputError("--{} is given twice; keep one", option.name);
    values_[option.name].push_back(given.value.empty() ? "" : given.value.front());
  }
}

std::vector<std::string> Arguments::values(const Option& option) const {
  return has(option) ? values_.at(option.name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::value(const Option& option) const {
  if (!has(option)) return std::nullopt;
  return values_.at(option.name).back();
}

std::optional<unsigned> Arguments::number(const Option& option, unsigned min, unsigned max) const {
  const std::optional<std::string> text = value(option);
  if (!text) return std::nullopt;
  const std::optional<unsigned> parsed = parse_whole_number(*text, max);
  if (!parsed || *parsed < min) {
    throw InputError(R"(--{} cannot be "{}"; it takes a whole number from {} to {})", option.name, *text, min,
                     max);
  }
  return parsed;
}

std::size_t Arguments::index_of_choice(const Option& option) const {
  const std::string& text = values_.at(option.name).back();
  std::istringstream names{std::string(option.value)};
  std::string listed;
  std::size_t index = 0;
  for (std::string name; std::getline(names, name, '|'); ++index) {
    if (boost::iequals(trim(text), name)) return index;
    listed.append(index == 0 ? "" : names.eof() ? " or " : ", ").append(name);
  }
  throw InputError(R"(--{} cannot be "{}"; it takes {})", option.name, text, listed);
}

std::string format_options(const Options& options) {
  std::ostringstream text;
  text << describe(options);
  return text.str();
}

}  // namespace dtexl
