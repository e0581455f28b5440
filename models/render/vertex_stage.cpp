#include "models/render/vertex_stage.h"

#include <bit>
#include <cmath>

#include "models/render/checks.h"

namespace dtexl::render {
namespace {

/// A program can address no more of a constant buffer than this.
constexpr std::uint64_t max_constant_bytes = 64U << 10;

void add_lines(AddressRange range, std::vector<Line>& lines) {
  if (range.bytes == 0) return;
  for (Address line = range.address / line_bytes; line <= (range.end() - 1) / line_bytes; ++line) {
    lines.push_back(static_cast<Line>(line));
  }
}

void add_descriptions(const DecodedDraw& draw, std::vector<Line>& lines) {
  const dtexl_draw& raw = draw.raw;
  add_lines({draw.address, sizeof raw}, lines);
  add_lines({raw.state, sizeof(dtexl_state)}, lines);
  add_lines({raw.attributes, raw.attribute_count * sizeof(dtexl_attribute)}, lines);
  for (const dtexl_stage* stage : {&raw.vertex, &raw.fragment}) {
    add_lines({stage->constant_buffers, stage->constant_buffer_count * sizeof(dtexl_range)}, lines);
    add_lines({stage->textures, stage->texture_count * sizeof(dtexl_texture)}, lines);
  }
  for (const AddressRange& range : draw.constants) {
    add_lines({range.address, std::min(range.bytes, max_constant_bytes)}, lines);
  }
}

/// The indices up to the first use of a group's last vertex. The last group reads all that remain.
AddressRange index_range(const dtexl_draw& draw, const VertexList& list, std::size_t first, std::size_t end) {
  const std::uint64_t from = first == 0 ? 0 : list.first_use[first - 1] + 1;
  const std::uint64_t to = end == list.vertices.size() ? draw.assembly.count : list.first_use[end - 1] + 1;
  const unsigned bytes = draw.assembly.index_bytes;
  return {draw.indices.address + (draw.assembly.first + from) * bytes, (to - from) * bytes};
}

const DecodedAttribute* attribute_of(const Port& port, const DecodedDraw& draw) {
  const bool read = port.semantic == Semantic::none && port.components != 0;
  return read && port.index < draw.attributes.size() ? &draw.attributes[port.index] : nullptr;
}

/// Each line once, in order of first use.
void add_attributes(const DecodedDraw& draw, const VertexBatch& group, std::vector<Line>& lines) {
  const auto first = static_cast<std::ptrdiff_t>(lines.size());
  for (const Port& port : draw.pipeline->vertex.inputs) {
    const DecodedAttribute* attribute = attribute_of(port, draw);
    for (std::size_t i = 0; attribute != nullptr && i < group.vertices.size(); ++i) {
      const AddressRange range = element_range(*attribute, group, i);
      if (range.bytes == 0) continue;
      for (const Line line : {line_of(range.address), line_of(range.end() - 1)}) {
        if (std::find(lines.rbegin(), lines.rend() - first, line) == lines.rend() - first)
          lines.push_back(line);
      }
    }
  }
}

}  // namespace

void VertexStage::run(const DecodedDraw& draw, std::uint32_t number, const VertexList& list,
                      std::uint32_t instance, Geometry& geometry, bool record) {
  const Pipeline& pipeline = *draw.pipeline;
  window.clear();
  positions.clear();
  distances.clear();
  interpreter_.bind(pipeline.vertex, draw.vertex);
  for (std::size_t first = 0; first < list.vertices.size(); first += batch_lanes) {
    const unsigned count = std::min<std::size_t>(batch_lanes, list.vertices.size() - first);
    const unsigned groups = divide_up(count, 4);
    // Spare lanes repeat the last vertex, so that they take no branch of their own.
    std::array<std::uint32_t, batch_lanes> padded;
    for (unsigned i = 0; i < 4 * groups; ++i) padded[i] = list.vertices[first + std::min(i, count - 1)];
    VertexBatch batch{{padded.data(), 4 * groups}, draw.raw.assembly.first_instance, instance};
    fill_inputs(draw, batch);

    std::array<QuadMask, batch_quads> live;
    live.fill(0xf);
    live[groups - 1] = 0xf >> (4 * groups - count);
    if (record) {
      GeometryRecord& out = geometry.record;
      std::array<Work, batch_quads> work;
      interpreter_.run({live.data(), groups}, out.log, work.data());
      if (out.fetches.size() + out.log.runs.size() + out.log.lines.size() > max_record_entries) {
        refuse_large_pass(max_record_entries, "fetches and instruction runs in its geometry");
      }
      for (unsigned g = 0; g < groups; ++g) {
        const auto first_fetch = static_cast<std::uint32_t>(out.fetches.size());
        const std::size_t slot = first + 4 * g;
        const unsigned vertices = std::popcount(live[g]);
        if (slot == 0 && instance == 0) add_descriptions(draw, out.fetches);
        add_lines(index_range(draw.raw, list, slot, slot + vertices), out.fetches);
        batch.vertices = {&padded[4 * g], vertices};
        add_attributes(draw, batch, out.fetches);
        out.groups.push_back({number, first_fetch,
                              static_cast<std::uint32_t>(out.fetches.size()) - first_fetch, vertices,
                              work[g]});
      }
    } else {
      interpreter_.run({live.data(), groups});
    }
    keep_positions(pipeline, count);
    if (pipeline.state.raster.clip_planes != 0) keep_distances(pipeline, first, count);
    keep_varyings(pipeline, first, count, geometry);
  }
}

void VertexStage::fill_inputs(const DecodedDraw& draw, const VertexBatch& batch) {
  const std::vector<Port>& ports = draw.pipeline->vertex.inputs;
  for (unsigned i = 0; i < ports.size(); ++i) {
    const Port& port = ports[i];
    std::array<Lanes*, 4> lanes{};
    for (unsigned c = 0; c < 4; ++c) {
      if (port.components >> c & 1) lanes[c] = &interpreter_.input(i, c);
    }
    if (const DecodedAttribute* attribute = attribute_of(port, draw)) {
      fetch_attribute(*attribute, batch, lanes);
      continue;
    }
    for (unsigned c = 0; c < 4; ++c) {
      if (lanes[c] == nullptr) continue;
      if (port.semantic == Semantic::vertex_id) {
        std::memcpy(lanes[c]->lane, batch.vertices.data(), batch.vertices.size_bytes());
      } else {
        const float absent = c == 3 ? 1 : 0;
        std::fill_n(lanes[c]->lane, batch.vertices.size(),
                    port.semantic == Semantic::instance_id ? std::bit_cast<float>(batch.instance) : absent);
      }
    }
  }
}

const float* VertexStage::output(std::optional<unsigned> port, unsigned component) const {
  static constexpr Lanes zeros{};
  return port ? interpreter_.output(*port, component).lane : zeros.lane;
}

void VertexStage::keep_positions(const Pipeline& pipeline, unsigned count) {
  const dtexl_raster_state& raster = pipeline.state.raster;
  const auto position = find_output(pipeline.vertex, Semantic::position);
  const std::array clip{output(position, 0), output(position, 1), output(position, 2), output(position, 3)};
  const auto size = find_output(pipeline.vertex, Semantic::point_size);
  const float* sizes = size && pipeline.has(DTEXL_RASTER_POINT_SIZE_PER_VERTEX) ? output(size, 0) : nullptr;
  const auto edge = find_output(pipeline.vertex, Semantic::edge_flag);
  const float* edges = edge ? output(edge, 0) : nullptr;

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

void VertexStage::keep_distances(const Pipeline& pipeline, std::size_t first, unsigned count) {
  const dtexl_raster_state& raster = pipeline.state.raster;
  const std::array written{find_output(pipeline.vertex, Semantic::clip_distance, 0),
                           find_output(pipeline.vertex, Semantic::clip_distance, 1)};
  auto source = find_output(pipeline.vertex, Semantic::clip_vertex);
  if (!source) source = find_output(pipeline.vertex, Semantic::position);
  const std::array point{output(source, 0), output(source, 1), output(source, 2), output(source, 3)};

  distances.resize(first + count);
  for (unsigned plane = 0; plane < DTEXL_MAX_CLIP_PLANES; ++plane) {
    if (!(raster.clip_planes >> plane & 1)) continue;
    const float* given = written[0] || written[1] ? output(written[plane / 4], plane % 4) : nullptr;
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

void VertexStage::keep_varyings(const Pipeline& pipeline, std::size_t first, unsigned count,
                                Geometry& geometry) {
  const std::size_t stride = pipeline.linkage.varyings.size();
  const std::uint32_t start = geometry.add_varyings(count * stride);
  for (unsigned i = 0; i < count; ++i) window[first + i].varyings = start + i * stride;
  float* kept = geometry.varyings.data() + start;
  for (const Varying& varying : pipeline.linkage.varyings) {
    const float* values = output(varying.port, varying.component);
    if (varying.clamped) {
      for (unsigned i = 0; i < count; ++i) kept[i * stride] = saturate(values[i]);
    } else {
      for (unsigned i = 0; i < count; ++i) kept[i * stride] = values[i];
    }
    ++kept;
  }
}

}  // namespace dtexl::render
