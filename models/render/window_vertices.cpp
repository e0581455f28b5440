#include "models/render/window_vertices.h"

#include <cmath>

namespace dtexl::render {

void WindowVertices::clear() {
  window.clear();
  positions.clear();
  distances.clear();
}

void WindowVertices::add(const Pipeline& pipeline, const Outputs& outputs, unsigned count,
                         Geometry& geometry) {
  const std::size_t first = window.size();
  keep_positions(pipeline, outputs, count);
  if (pipeline.state.raster.clip_planes != 0) keep_distances(pipeline, outputs, first, count);
  keep_varyings(pipeline, outputs, first, count, geometry);
}

void WindowVertices::keep_positions(const Pipeline& pipeline, const Outputs& outputs, unsigned count) {
  const dtexl_raster_state& raster = pipeline.state.raster;
  const auto position = find_output(pipeline.producer, Semantic::position);
  const std::array clip{outputs(position, 0), outputs(position, 1), outputs(position, 2),
                        outputs(position, 3)};
  const auto size = find_output(pipeline.producer, Semantic::point_size);
  const float* sizes = size && pipeline.has(DTEXL_RASTER_POINT_SIZE_PER_VERTEX) ? outputs(size, 0) : nullptr;
  const auto edge = find_output(pipeline.producer, Semantic::edge_flag);
  const float* edges = edge ? outputs(edge, 0) : nullptr;

  const std::size_t first = window.size();
  positions.resize(first + count);
  window.resize(first + count);
  for (unsigned i = 0; i < count; ++i)
    positions[first + i] = {clip[0][i], clip[1][i], clip[2][i], clip[3][i]};
  for (unsigned i = 0; i < count; ++i) {
    WindowVertex& vertex = window[first + i];
    project(positions[first + i], raster, vertex);
    vertex.point_size = sizes != nullptr ? sizes[i] : raster.point_size;
    vertex.edge = edges == nullptr || edges[i] != 0;
  }
}

void WindowVertices::keep_distances(const Pipeline& pipeline, const Outputs& outputs, std::size_t first,
                                    unsigned count) {
  const dtexl_raster_state& raster = pipeline.state.raster;
  const std::array written{find_output(pipeline.producer, Semantic::clip_distance, 0),
                           find_output(pipeline.producer, Semantic::clip_distance, 1)};
  auto source = find_output(pipeline.producer, Semantic::clip_vertex);
  if (!source) source = find_output(pipeline.producer, Semantic::position);
  const std::array point{outputs(source, 0), outputs(source, 1), outputs(source, 2), outputs(source, 3)};

  distances.resize(first + count);
  for (unsigned plane = 0; plane < DTEXL_MAX_CLIP_PLANES; ++plane) {
    if (!(raster.clip_planes >> plane & 1)) continue;
    const float* given = written[0] || written[1] ? outputs(written[plane / 4], plane % 4) : nullptr;
    const float* p = raster.user_planes[plane];
    for (unsigned i = 0; i < count; ++i) {
      const float distance = given != nullptr ? given[i]
                                              : p[0] * point[0][i] + p[1] * point[1][i] + p[2] * point[2][i] +
                                                    p[3] * point[3][i];
      distances[first + i][plane] = distance;
      if (distance < 0) window[first + i].outside |= outside_user_plane << plane;
      if (!std::isfinite(distance)) window[first + i].outside |= not_finite;
    }
  }
}

void WindowVertices::keep_varyings(const Pipeline& pipeline, const Outputs& outputs, std::size_t first,
                                   unsigned count, Geometry& geometry) {
  const std::size_t stride = pipeline.linkage.varyings.size();
  const std::uint32_t start = geometry.add_varyings(count * stride);
  for (unsigned i = 0; i < count; ++i) window[first + i].varyings = start + i * stride;
  float* kept = geometry.varyings.data() + start;
  for (const Varying& varying : pipeline.linkage.varyings) {
    const float* values = outputs(varying.port, varying.component);
    if (varying.clamped) {
      for (unsigned i = 0; i < count; ++i) kept[i * stride] = saturate(values[i]);
    } else {
      for (unsigned i = 0; i < count; ++i) kept[i * stride] = values[i];
    }
    ++kept;
  }
}

}  // namespace dtexl::render
