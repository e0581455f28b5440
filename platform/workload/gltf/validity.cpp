#include "platform/workload/gltf/validity.h"

#include <charconv>

namespace dtexl::gltf {

void check_attribute_names(const tinygltf::Primitive& primitive, std::set<std::string>& ignored) {
  for (const auto& attribute : primitive.attributes) {
    const std::string& name = attribute.first;
    if (name == "POSITION" || name == "NORMAL" || name == "TANGENT") continue;
    const std::string family = name.substr(0, name.find('_') + 1);
    const bool skinning = family == "JOINTS_" || family == "WEIGHTS_";
    if (!skinning && family != "TEXCOORD_" && name != "COLOR_0")
      ignored.insert(fmt::format("attribute {:.40}", name));
    if (!skinning && family != "TEXCOORD_" && family != "COLOR_") continue;

    unsigned set = 0;
    std::from_chars(&name[family.size()], &name[name.size()], set);
    if (name != family + std::to_string(set))
      throw InputError("it has {:.40}; {} must be followed by a number, as in {}0", name, family, family);
    const auto require = [&](const std::string& other, const char* rule) {
      if (!primitive.attributes.contains(other))
        throw InputError("it has {} but no {}; {}", name, other, rule);
    };
    if (set > 0) require(family + std::to_string(set - 1), "number the sets from 0");
    if (skinning)
      require((family == "JOINTS_" ? "WEIGHTS_" : "JOINTS_") + std::to_string(set), "they go in pairs");
  }
}

void check_attribute_format(const std::string& name, const dtexl_attribute_format& format) {
  const bool coordinates = name.starts_with("TEXCOORD"), joints = name.starts_with("JOINTS");
  const bool four = name == "TANGENT" || joints || name.starts_with("WEIGHTS");
  if (name == "COLOR_0" ? format.components < 3 : format.components != (four ? 4 : coordinates ? 2 : 3))
    throw InputError("it cannot have {} components", format.components);
  const bool normalized = format.conversion == DTEXL_CONVERT_NORMALIZED;
  if (joints) {
    if (normalized || (format.type != DTEXL_COMPONENT_U8 && format.type != DTEXL_COMPONENT_U16))
      throw InputError("it must hold unsigned bytes or shorts, not normalised");
  } else if (format.type != DTEXL_COMPONENT_F32 && !normalized && !coordinates && name != "POSITION") {
    throw InputError(R"(it holds integers, so its accessor needs "normalized": true)");
  }
}

void check_vertex_count(int mode, std::size_t count) {
  struct Rule {
    std::size_t least, step;
    const char* text;
  };
  constexpr Rule by_mode[] = {
      {1, 1, "points need 1 or more"},          {2, 2, "lines need a multiple of 2"},
      {2, 1, "a loop needs 2 or more"},         {2, 1, "a strip of lines needs 2 or more"},
      {3, 3, "triangles need a multiple of 3"}, {3, 1, "a strip of triangles needs 3 or more"},
      {3, 1, "a fan needs 3 or more"}};
  const Rule& rule = by_mode[mode];
  // Exporters do leave empty primitives, and those lose nothing.
  if (count != 0 && (count < rule.least || count % rule.step != 0))
    throw InputError("it draws {} vertices, but {}", count, rule.text);
}

}  // namespace dtexl::gltf
