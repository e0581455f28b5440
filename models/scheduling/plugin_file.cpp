#include "models/scheduling/plugin_file.h"

#include <dlfcn.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "models/base/error.h"
#include "models/scheduling/plugin.h"

namespace dtexl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view suffix = ".so";
constexpr std::string_view how_to_build =
    "build it with g++ -std=c++20 -shared -fPIC, against this dtexl's headers";

struct PluginName {
  fs::path file;
  std::string hash;  ///< Empty unless it is pinned.
};

PluginName split(std::string_view value) {
  const std::size_t mark = value.rfind('#');
  if (value.ends_with(suffix) || mark == std::string_view::npos) return {value};
  return {value.substr(0, mark), std::string(value.substr(mark + 1))};
}

/// FNV-1a, which spares the models a library.
std::string content_hash(const fs::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) {
    const std::string reason = std::strerror(errno);
    throw InputError(R"(cannot read the plugin "{}": {}; check its path, or {})", file.string(), reason,
                     how_to_build);
  }
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes.view()) hash = (hash ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", hash);
}

}  // namespace

bool names_plugin(std::string_view value) { return split(value).file.native().ends_with(suffix); }

std::string pin_plugin(std::string_view value, const std::string& folder) {
  const PluginName name = split(value);
  const fs::path file = fs::absolute(folder / name.file);
  std::error_code unreachable;
  const fs::path parent = fs::canonical(file.parent_path(), unreachable);
  return fmt::format("{}#{}", (unreachable ? file : parent / file.filename()).string(),
                     name.hash.empty() ? content_hash(file) : name.hash);
}

PluginFunction load_plugin(std::string_view value, std::string_view function) {
  const auto [given, pinned] = split(value);
  const std::string file = fs::absolute(given);  // dlopen would search the system's folders for a bare name
  if (const std::string hash = content_hash(file); !pinned.empty() && hash != pinned) {
    throw InputError(
        R"(the plugin "{}" has changed since it was named; to use it as it is now, leave out "#{}")", file,
        pinned);
  }
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw InputError("cannot load the plugin {}; {}", dlerror(), how_to_build);
  std::shared_ptr<void> library(handle, dlclose);

  const auto* version = static_cast<const unsigned*>(dlsym(handle, "dtexl_version"));
  if (version == nullptr) {
    throw InputError(R"("{}" is not a plugin; its source must include "models/scheduling/plugin.h")", file);
  }
  if (*version != plugin::version) {
    throw InputError(R"(the plugin "{}" is of version {}, and this dtexl takes version {}; {})", file,
                     *version, plugin::version, how_to_build);
  }
  void* address = dlsym(handle, fmt::format("dtexl_{}", function).c_str());
  if (address == nullptr) {
    throw InputError(R"(the plugin "{}" does not define dtexl::plugin::{}; add it, or name the plugin under )"
                     "another key",
                     file, function);
  }
  return {std::move(library), address};
}

}  // namespace dtexl
