#include "platform/study/labels.h"

#include <fmt/core.h>

#include <cctype>
#include <map>

namespace dtexl {
namespace {

/// Lower case, since some file systems ignore case. Bytes past ASCII stay, as parts of UTF-8 letters.
std::string folder_name(std::string_view name) {
  constexpr std::string_view builtin = "builtin:";
  constexpr std::size_t max_bytes = 200;
  if (name.starts_with(builtin)) name.remove_prefix(builtin.size());
  std::string folder;
  for (const unsigned char byte : name.substr(0, max_bytes)) {
    if (std::isalnum(byte) != 0 || byte == '_' || byte > 0x7f) {
      folder += static_cast<char>(std::tolower(byte));
    } else if (!folder.empty()) {
      folder += '-';
    }
  }
  return folder.empty() ? "unnamed" : folder;
}

/// Each name that is taken, with the last number that was tried after it.
using Taken = std::map<std::string, unsigned>;

std::string claim(Taken& taken, const std::string& name) {
  std::string unique = name;
  while (!taken.emplace(unique, 1).second) unique = fmt::format("{}-{}", name, ++taken[name]);
  return unique;
}

}  // namespace

std::vector<Label> make_labels(const std::vector<std::string>& names,
                               const std::vector<std::string>& sources) {
  std::map<std::string_view, unsigned> uses;
  for (const std::string& name : names) ++uses[name];
  Taken taken_names, taken_folders;
  std::vector<Label> labels;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool shared = uses[names[i]] > 1;
    labels.push_back(
        {claim(taken_names, shared ? sources[i] : names[i]), claim(taken_folders, folder_name(names[i]))});
  }
  return labels;
}

}  // namespace dtexl
