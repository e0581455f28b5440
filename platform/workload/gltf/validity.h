#pragma once

#include "platform/workload/gltf/accessor.h"

// What glTF demands of a primitive. Each function throws InputError.

namespace dtexl::gltf {

/// Numbered attributes must count up from 0, with weights for each set of joints. Notes in `ignored` the
/// attributes that glTF gives no effect.
void check_attribute_names(const tinygltf::Primitive& primitive, std::set<std::string>& ignored);

void check_attribute_format(const std::string& name, const dtexl_attribute_format& format);

/// The vertices must make whole points, lines or triangles. `mode` is from 0 to 6.
void check_vertex_count(int mode, std::size_t count);

}  // namespace dtexl::gltf
