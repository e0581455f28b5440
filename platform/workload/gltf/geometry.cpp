#include "platform/workload/gltf/geometry.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "models/base/units.h"
#include "platform/workload/drawing.h"
#include "platform/workload/gltf/validity.h"

namespace dtexl::gltf {
namespace {

dtexl_topology topology_of(int mode) {
  constexpr dtexl_topology by_mode[] = {DTEXL_POINTS,      DTEXL_LINES,     DTEXL_LINE_LOOP,
                                        DTEXL_LINE_STRIP,  DTEXL_TRIANGLES, DTEXL_TRIANGLE_STRIP,
                                        DTEXL_TRIANGLE_FAN};
  if (mode < 0 || mode >= std::ssize(by_mode)) throw InputError("mode is {}; glTF's modes are 0 to 6", mode);
  return by_mode[mode];
}

}  // namespace

Geometry::Geometry(Document& document, const tinygltf::Primitive& primitive)
    : document_(document), primitive_(primitive), topology_(topology_of(primitive.mode)) {
  if (!has("POSITION")) return;
  check_attribute_names(primitive, document.ignored);
  read_indices();
  check_vertex_count(primitive.mode, indices_.size());
  open_targets();
  check_finite("POSITION");
  for (const std::uint32_t source : sources_) include(bounds_, source);
}

Accessor& Geometry::accessor(const std::string& attribute) {
  if (const auto known = accessors_.find(attribute); known != accessors_.end()) return known->second;
  if (!has(attribute)) {
    throw InputError("its material has a texture that needs {}, which it lacks; export it with its UV maps",
                     attribute);
  }
  return within(attribute, [&]() -> Accessor& {
    Accessor& opened =
        accessors_.try_emplace(attribute, document_, primitive_.attributes.at(attribute)).first->second;
    check_attribute_format(attribute, opened.format());
    check_count(opened);
    return opened;
  });
}

void Geometry::check_count(const Accessor& values) const {
  const std::size_t vertices = accessors_.at("POSITION").count();
  if (values.count() != vertices)
    throw InputError("it has {} elements, but POSITION has {}", values.count(), vertices);
}

void Geometry::check_finite(const std::string& attribute) {
  const Accessor& values = accessor(attribute);
  if (values.format().type != DTEXL_COMPONENT_F32) return;
  for (const std::uint32_t source : sources_) {
    const glm::dvec4 value = values.value(source);
    if (!std::isfinite(glm::dot(value, value)))
      throw InputError("{} {} is not a finite number", attribute, source);
  }
}

void Geometry::read_indices() {
  const std::size_t vertices = accessor("POSITION").count();
  if (primitive_.indices < 0) {
    for (std::uint32_t i = 0; i < vertices; ++i) indices_.push_back(i);
    sources_ = indices_;
    return;
  }
  const Accessor indices(document_, primitive_.indices);
  if (!indices.holds_indices())
    throw InputError("its indices, accessors[{}], are not unsigned scalars", primitive_.indices);
  std::unordered_map<std::uint32_t, std::uint32_t> vertex_of;
  for (std::size_t i = 0; i < indices.count(); ++i) {
    const std::uint32_t source = indices.index(i);
    if (source >= vertices)
      throw InputError("index {} is {}, but there are {} vertices", i, source, vertices);
    const auto [vertex, is_new] = vertex_of.try_emplace(source, sources_.size());
    if (is_new) sources_.push_back(source);
    indices_.push_back(vertex->second);
  }
}

std::vector<std::uint32_t> Geometry::triangle_list() const {
  std::vector<std::uint32_t> list;
  const std::size_t step = topology_ == DTEXL_TRIANGLES ? 3 : 1;
  for (std::size_t i = 0; i + 2 < indices_.size(); i += step) {
    const std::size_t swap = topology_ == DTEXL_TRIANGLE_STRIP ? i % 2 : 0;
    list.insert(list.end(), {indices_[topology_ == DTEXL_TRIANGLE_FAN ? 0 : i], indices_[i + 1 + swap],
                             indices_[i + 2 - swap]});
  }
  return list;
}

void Geometry::mend_normals() {
  Accessor& normals = accessor("NORMAL");
  const auto blank = [&](std::uint32_t source) { return glm::vec3(normals.value(source)) == glm::vec3(0); };
  if (!has_triangles() || std::ranges::none_of(sources_, blank)) return;
  const std::vector<std::uint32_t> corners = triangle_list();
  for (const bool mended : {false, true}) {
    for (std::size_t i = 0; i < corners.size(); i += 3) {
      const std::array triangle{sources_[corners[i]], sources_[corners[i + 1]], sources_[corners[i + 2]]};
      const auto at = [&](int corner) { return glm::dvec3(accessor("POSITION").value(triangle[corner])); };
      if (const auto* good = std::ranges::find_if_not(triangle, blank); good != triangle.end()) {
        for (const std::uint32_t source : triangle) {
          if (blank(source)) normals.replace(source, *good);
        }
      } else if (mended && glm::cross(at(1) - at(0), at(2) - at(0)) != glm::dvec3(0)) {
        throw InputError(
            "NORMAL has length 0 all over triangle {}; recalculate the normals, or leave them out", i / 3);
      }
    }
  }
  document_.ignored.insert("normals of length 0, in favour of their neighbours'");
}

void Geometry::add_flat_normals() {
  const std::vector<std::uint32_t> corners = triangle_list();
  const Accessor& positions = accessor("POSITION");
  std::vector<std::uint32_t> sources;
  std::vector<glm::vec4> normals;
  // A vertex is shared with the triangle that used it last, if they always face the same way.
  constexpr std::uint32_t unused = ~0U;
  std::vector<std::uint32_t> latest(sources_.size(), unused);
  const bool bends = morphs("POSITION");
  indices_.clear();
  for (std::size_t i = 0; i < corners.size(); i += 3) {
    const auto at = [&](std::size_t corner) {
      return glm::dvec3(positions.value(sources_[corners[i + corner]]));
    };
    const glm::vec4 normal = flat_normal(at(0), at(1), at(2));
    for (const std::uint32_t old : {corners[i], corners[i + 1], corners[i + 2]}) {
      if (bends || latest[old] == unused || normals[latest[old]] != normal) {
        latest[old] = static_cast<std::uint32_t>(sources.size());
        sources.push_back(sources_[old]);
        normals.push_back(normal);
      }
      indices_.push_back(latest[old]);
    }
  }
  topology_ = DTEXL_TRIANGLES;
  sources_ = std::move(sources);
  derived_["NORMAL"] = std::move(normals);
}

TangentInputs Geometry::tangent_inputs() {
  TangentInputs inputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const auto derived = derived_.find(tangent_attributes_[i]); derived != derived_.end()) {
      for (const glm::vec4& value : derived->second) inputs[i].emplace_back(value);
    } else {
      const Accessor& values = accessor(tangent_attributes_[i]);
      for (const std::uint32_t source : sources_) inputs[i].emplace_back(values.value(source));
    }
  }
  return inputs;
}

void Geometry::add_tangents(const std::string& coordinates) {
  tangent_attributes_ = {"POSITION", "NORMAL", coordinates};
  derived_["TANGENT"] = derive_tangents(triangle_list(), tangent_inputs());
}

Draw Geometry::upload(const std::vector<std::string>& attributes, Assets& assets) {
  Draw draw;
  std::uint32_t stride = 0;
  const auto apart = [&](const std::string& name) { return morphs(name) || name.starts_with("INSTANCE"); };
  for (const std::string& name : attributes) {
    const std::uint8_t floats = name == "TANGENT" ? 4 : name == "NORMAL" ? 3 : 2;
    Attribute& attribute =
        draw.attributes.emplace_back(vertex_attribute({.offset = stride}, 4 * floats, floats));
    if (!name.starts_with("INSTANCE") && !derived_.contains(name)) {
      if (name != "POSITION") check_finite(name);
      attribute.format = accessor(name).format();
    }
    if (!apart(name)) stride += round_up(attribute.format.stride, 4);
  }

  auto vertices = std::make_shared<Bytes>(std::max<std::size_t>(sources_.size() * stride, 4));
  for (std::size_t a = 0; a < attributes.size(); ++a) {
    const auto derived = derived_.find(attributes[a]);
    if (apart(attributes[a])) continue;
    const Accessor* file = derived == derived_.end() ? &accessor(attributes[a]) : nullptr;
    for (std::size_t vertex = 0; vertex < sources_.size(); ++vertex) {
      const auto* value = file ? file->bytes(sources_[vertex]).data()
                               : reinterpret_cast<const std::uint8_t*>(&derived->second[vertex]);
      std::copy_n(value, draw.attributes[a].format.stride,
                  &(*vertices)[vertex * stride + draw.attributes[a].data.offset]);
    }
  }
  const ResourceId buffer = assets.add_buffer(vertices);
  for (Attribute& attribute : draw.attributes) {
    attribute.data.buffer = buffer;
    attribute.format.stride = stride;
  }

  const bool short_indices = sources_.size() <= 0xffff;
  draw.indices = {assets.add_buffer(
      short_indices ? share_bytes(std::vector<std::uint16_t>(indices_.begin(), indices_.end()))
                    : share_bytes(indices_))};
  draw.assembly.topology = topology_;
  draw.assembly.index_bytes = short_indices ? 2 : 4;
  draw.assembly.count = static_cast<std::uint32_t>(indices_.size());
  return draw;
}

}  // namespace dtexl::gltf
