#pragma once

#include <array>
#include <vector>

#include "platform/workload/builtin/city_art.h"
#include "platform/workload/space.h"

// The city's meshes, in metres, with +Y up.

namespace dtexl::city {

inline constexpr float block_pitch = 64;
inline constexpr float street_width = 16;

struct Vertex {
  glm::vec3 position;
  glm::i8vec4 normal;
  glm::vec2 uv;
  glm::u8vec4 color;
};

struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<std::uint16_t> indices;
};

struct Model {
  std::array<Mesh, finish_count> meshes;
  Bounds bounds;
};

/// The buildings and ground of a block, around the origin, with the streets on its -X and -Z sides.
Model make_block(unsigned seed);

/// The trees, lamps and benches around a block's edge.
Model make_street_furniture(unsigned seed);

/// It faces -Z.
Model make_car(unsigned paint);

/// A wall round the origin, seen from within. Its only mesh is the first.
Model make_sky(float radius);

}  // namespace dtexl::city
