#include "platform/workload/open.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "models/base/suggest.h"
#include "platform/workload/builtin/builtins.h"
#include "platform/workload/dtx/reader.h"
#include "platform/workload/gltf/gltf.h"

namespace dtexl {
namespace {

constexpr std::string_view builtin_prefix = "builtin:";

struct Builtin {
  std::string_view name;
  std::string_view doc;
  std::unique_ptr<Workload> (*open)(const WorkloadOptions&);
};

constexpr Builtin builtins[] = {
    {"builtin:city", "A 3D street racer, with a shadow map, a minimap, foliage and smoke.", open_city},
    {"builtin:sprites", "A 2D platform game of scrolling, blended layers.", open_sprites},
    {"builtin:fill", "Full-screen layers, to measure fill rate and texture traffic.", open_fill},
    {"builtin:shader", "One full-screen program of a chosen length, to measure the cores.", open_shader},
    {"builtin:nes", "A 256x240 game of tiles and sprites, which also runs on the sprite engine.", open_nes},
    {"builtin:matmul", "A matrix product, as blended outer products on a float target.", open_matmul},
};

std::string nearest_builtin(const std::string& name) {
  std::vector<std::string> names;
  for (const Builtin& builtin : builtins) names.emplace_back(builtin.name);
  return nearest(name, names);
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::unique_ptr<Workload> open_builtin(const std::string& name, const WorkloadOptions& options) {
  const auto* builtin = std::ranges::find(builtins, lower_case(name), &Builtin::name);
  if (builtin == std::end(builtins)) {
    throw InputError(R"(unknown workload "{}"; did you mean "{}"?)", name, nearest_builtin(name));
  }
  options.builtin.check();
  return builtin->open(options);
}

}  // namespace

bool names_builtin(const std::string& source) { return lower_case(source).starts_with(builtin_prefix); }

std::vector<Choice> builtin_workloads() {
  std::vector<Choice> choices;
  for (const Builtin& builtin : builtins) choices.push_back({builtin.name, builtin.doc});
  return choices;
}

std::unique_ptr<Workload> open_workload(const std::string& source, const WorkloadOptions& options) {
  const std::string extension = lower_case(std::filesystem::path(source).extension());
  if (extension == ".gltf" || extension == ".glb") return open_gltf(source, options);

  if (options.camera.index || options.camera.placement) {
    throw InputError("{}: only a glTF file has a camera to choose; leave out --camera, --eye and --target",
                     source);
  }
  if (names_builtin(source)) return open_builtin(source, options);
  if (extension == ".dtx") return open_capture(source);

  const bool bare_word = extension.empty() && source.find('/') == std::string::npos;
  const std::string as_builtin = std::string(builtin_prefix) + source;
  throw InputError(R"("{}" is not a workload: give a .gltf, .glb or .dtx file, or a built-in such as "{}")",
                   source, bare_word ? nearest_builtin(as_builtin) : std::string(builtins[0].name));
}

}  // namespace dtexl
