#include "platform/workload/program_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <vector>

namespace dtexl {
namespace {

constexpr auto npos = std::string_view::npos;

std::size_t number_of(std::vector<std::string_view>& known, std::string_view name) {
  const auto index = static_cast<std::size_t>(std::ranges::find(known, name) - known.begin());
  if (index == known.size()) known.push_back(name);
  return index;
}

/// Each n for which `prefix`, such as "IN[", is followed by n.
std::set<unsigned> indices_after(std::string_view text, std::string_view prefix) {
  std::set<unsigned> indices;
  for (std::size_t at = text.find(prefix); at != npos; at = text.find(prefix, at + 1)) {
    unsigned index = 0;
    std::from_chars(text.data() + at + prefix.size(), text.data() + text.size(), index);
    indices.insert(index);
  }
  return indices;
}

/// All that follows the declarations of inputs and outputs.
std::string body(std::string_view source) {
  std::vector<std::string_view> temporaries, immediates;
  std::string code;
  for (std::size_t at = 0; at < source.size();) {
    std::size_t end = at + 1;
    if (source[at] == '$') {
      end = std::min(source.find_first_of(".,| \n", at), source.size());
      code += fmt::format("TEMP[{}]", number_of(temporaries, source.substr(at, end - at)));
    } else if (source[at] == '{') {
      end = source.find('}', at) + 1;
      code += fmt::format("IMM[{}]", number_of(immediates, source.substr(at + 1, end - at - 2)));
    } else if (const bool line_start = code.empty() || code.back() == '\n';
               !line_start || (source[at] != ' ' && source[at] != '\n')) {
      code += source[at];
    }
    at = end;
  }
  if (!code.empty() && code.back() != '\n') code += '\n';

  std::string text;
  for (const unsigned slot : indices_after(source, "SAMP[")) text += fmt::format("DCL SAMP[{}]\n", slot);
  if (const auto constants = indices_after(source, "CONST["); !constants.empty()) {
    text += fmt::format("DCL CONST[0..{}]\n", *constants.rbegin());
  }
  if (!temporaries.empty()) text += fmt::format("DCL TEMP[0..{}]\n", temporaries.size() - 1);
  for (std::size_t i = 0; i < immediates.size(); ++i) {
    const std::string_view values = immediates[i];
    text += values.find(',') == npos ? fmt::format("IMM[{0}] FLT32 {{{1}, {1}, {1}, {1}}}\n", i, values)
                                     : fmt::format("IMM[{}] FLT32 {{{}}}\n", i, values);
  }
  return text + code + "END\n";
}

}  // namespace

std::string vertex_program(std::string_view instructions) {
  std::string text = "VERT\n";
  for (const unsigned n : indices_after(instructions, "IN[")) text += fmt::format("DCL IN[{}]\n", n);
  for (const unsigned n : indices_after(instructions, "OUT[")) {
    text += n == 0 ? "DCL OUT[0], POSITION\n" : fmt::format("DCL OUT[{0}], GENERIC[{0}]\n", n);
  }
  return text + body(instructions);
}

std::string fragment_program(std::string_view instructions, std::string_view properties) {
  std::string text = fmt::format("FRAG\n{}", properties);
  for (const unsigned n : indices_after(instructions, "IN[")) {
    text +=
        n == 0 ? "DCL IN[0], FACE, CONSTANT\n" : fmt::format("DCL IN[{0}], GENERIC[{0}], PERSPECTIVE\n", n);
  }
  if (instructions.find("OUT[") != npos) text += "DCL OUT[0], COLOR\n";
  return text + body(instructions);
}

}  // namespace dtexl
