#include "models/render/geometry_stage.h"

#include <bit>

#include "models/base/error.h"
#include "models/render/stream_out.h"

namespace dtexl::render {
namespace {

ProgramRecord program_record(const dtexl_stage& stage, const Program& program) {
  return {{stage.program.address, std::uint64_t{program.instructions} * DTEXL_INSTRUCTION_BYTES},
          program.registers,
          program.instructions,
          program.compound_instructions};
}

unsigned rasterized_topology(const DecodedDraw& draw) {
  if (draw.pipeline->geometry == nullptr) return draw.raw.assembly.topology;
  return emitted_topology(*draw.pipeline->geometry);
}

DrawRecord draw_record(const DecodedDraw& draw) {
  const Pipeline& pipeline = *draw.pipeline;
  return {.vertex = program_record(draw.raw.vertex, pipeline.vertex),
          .fragment = program_record(draw.raw.fragment, pipeline.fragment),
          .geometry = pipeline.geometry != nullptr
                          ? program_record(draw.extras->raw.geometry, *pipeline.geometry)
                          : ProgramRecord{},
          .late_z = pipeline.late_z,
          .utility = (draw.raw.assembly.flags & DTEXL_DRAW_UTILITY) != 0,
          .primitive_bytes = 16 * pipeline.linkage.vectors * corners_of(rasterized_topology(draw)),
          .surfaces = pipeline.surfaces};
}

bool takes_edge_flags(unsigned topology) {
  return topology == DTEXL_TRIANGLES || topology == DTEXL_QUADS || topology == DTEXL_POLYGON;
}

/// Adds the varyings of a vertex that clipping made. Flat ones stay with the provoking vertex.
std::uint32_t mix_varyings(const ClipVertex& cut, const std::array<std::uint32_t, 3>& corners,
                           const std::array<float, 3>& corner_w, const Linkage& linkage, Geometry& geometry) {
  const std::uint32_t start = geometry.add_varyings(linkage.varyings.size());
  std::vector<float>& values = geometry.varyings;
  for (const FragmentInput& input : linkage.inputs) {
    const bool linear = input.source == InputSource::linear;
    if (!linear && input.source != InputSource::perspective) continue;
    for (const unsigned varying : input.varying) {
      const double base = values[corners[0] + varying];
      double value = base;
      for (unsigned i = 1; i < 3; ++i) {
        const double weight = linear ? cut.weights[i] * corner_w[i] / cut.position[3] : cut.weights[i];
        value += weight * (values[corners[i] + varying] - base);
      }
      values[start + varying] = static_cast<float>(value);
    }
  }
  return start;
}

}  // namespace

void GeometryStage::run(const DecodedPass& pass, unsigned tile_px, bool record, Geometry& geometry,
                        std::span<QueryResult> queries) {
  geometry.reset(pass.framebuffer.area, tile_px);
  geometry_ = &geometry;
  record_ = record ? &geometry.record : nullptr;
  queries_ = queries;
  emitted_ = 0;
  for (std::uint32_t number = 0; number < pass.draws.size(); ++number) {
    geometry.record.draws.push_back(draw_record(pass.draws[number]));
    try {
      run_draw(pass.draws[number], number);
    } catch (const JobFault& fault) {
      throw JobFault("draw {}: {}", number, fault.what());
    }
  }
  geometry.sort_by_tile();
}

void GeometryStage::assemble_draw(const DecodedDraw& draw) {
  const unsigned topology = draw.raw.assembly.topology, corners = corners_of(topology);
  const bool amplified = pipeline_->geometry != nullptr;
  list_.read(draw.raw.assembly, draw.indices);
  assembled_.clear();
  amplified_.clear();
  std::uint32_t start = 0;
  for (const std::uint32_t end : list_.strip_ends) {
    const auto strip = std::span(list_.slots).subspan(start, end - start);
    if (amplified && corners_with_adjacent(topology) != corners) {
      assemble_adjacent(topology, strip, amplified_);
    } else {
      assemble(topology, pipeline_->has(DTEXL_RASTER_FIRST_PROVOKES), strip, assembled_);
    }
    start = end;
  }
  if (!amplified) return;
  for (const Corners& primitive : assembled_)
    amplified_.insert(amplified_.end(), primitive.slots.begin(), primitive.slots.begin() + corners);
}

void GeometryStage::run_draw(const DecodedDraw& draw, std::uint32_t number) {
  const dtexl_assembly& assembly = draw.raw.assembly;
  if (assembly.count == 0 || assembly.instances == 0) return;
  pipeline_ = draw.pipeline;
  topology_ = rasterized_topology(draw);
  assemble_draw(draw);

  const bool amplified = pipeline_->geometry != nullptr, tabled = amplified || draw.streams();
  const VertexStage::Sink keep = [this, amplified, tabled](const Outputs& outputs, unsigned count) {
    if (tabled) shaded_.add(outputs, count);
    if (!amplified) vertices_.add(*pipeline_, outputs, count, *geometry_);
  };
  Setup setup(*pipeline_, number, *geometry_);
  for (std::uint32_t instance = 0; instance < assembly.instances; ++instance) {
    const auto first_group = static_cast<std::uint32_t>(geometry_->record.groups.size());
    vertices_.clear();
    if (tabled) shaded_.reset(pipeline_->vertex.outputs.size());
    vertex_stage_.run(draw, number, list_, instance, record_, keep);
    if (amplified) {
      amplify(draw, number, first_group, setup);
      continue;
    }
    count_and_stream(draw, shaded_, assembled_);
    std::uint32_t id = 0;
    for (const Corners& corners : assembled_)
      set_up(corners, id++, first_group + std::ranges::max(corners.slots) / 4, true, setup);
  }
}

void GeometryStage::amplify(const DecodedDraw& draw, std::uint32_t number, std::uint32_t first_group,
                            Setup& setup) {
  const dtexl_extras& extras = draw.extras->raw;
  const auto layer_port = find_output(*pipeline_->geometry, Semantic::layer);
  const OutputTable& emitted = amplifier_.vertices;
  const std::size_t corners = pipeline_->geometry->shape.input_corners;
  for (std::uint32_t first = 0; first * corners < amplified_.size(); first += batch_lanes) {
    const auto rest = std::span(amplified_).subspan(first * corners);
    const auto batch_group = static_cast<std::uint32_t>(geometry_->record.groups.size());
    amplifier_.run(draw, number, shaded_, rest.first(std::min(rest.size(), batch_lanes * corners)), first,
                   first_group, record_);
    emitted_ += emitted.vertices;
    if (emitted_ > max_pass_vertices) refuse_large_pass(max_pass_vertices, "emitted vertices");

    vertices_.clear();
    for (std::size_t slot = 0; slot < emitted.vertices; slot += batch_lanes) {
      emitted.view_from(slot, batch_);
      vertices_.add(*pipeline_, batch_, std::min<std::size_t>(batch_lanes, emitted.vertices - slot),
                    *geometry_);
    }
    count_and_stream(draw, emitted, amplifier_.primitives);
    for (std::size_t i = 0; i < amplifier_.primitives.size(); ++i) {
      const Corners& primitive = amplifier_.primitives[i];
      const float layer = layer_port ? emitted.components[4 * *layer_port][primitive.provoking] : 0;
      const bool drawn = !extras.layered || std::bit_cast<std::uint32_t>(layer) == extras.layer;
      set_up(primitive, first + amplifier_.lanes[i], batch_group + amplifier_.lanes[i] / 4, drawn, setup);
    }
  }
}

void GeometryStage::count_and_stream(const DecodedDraw& draw, const OutputTable& vertices,
                                     std::span<const Corners> primitives) {
  if (draw.extras && draw.extras->generated) queries_[*draw.extras->generated].value += primitives.size();
  if (draw.streams())
    stream_out(draw, vertices, primitives, corners_of(topology_), queries_, geometry_->record);
}

inline void GeometryStage::set_up(const Corners& corners, std::uint32_t id, std::uint32_t last_group,
                                  bool drawn, Setup& setup) {
  const std::size_t binned = geometry_->record.binned.size();
  setup.begin(id, vertices_.window[corners.provoking].varyings, corners.restarts_stipple);
  if (drawn && !pipeline_->has(DTEXL_RASTER_DISCARD)) submit(corners, setup);
  if (record_ != nullptr)
    record_->assembled.push_back({last_group, static_cast<std::uint32_t>(record_->binned.size() - binned)});
}

void GeometryStage::submit(const Corners& corners, Setup& setup) {
  const std::vector<WindowVertex>& window = vertices_.window;
  std::array v{window[corners.slots[0]], window[corners.slots[1]], window[corners.slots[2]]};
  const unsigned any = v[0].outside | v[1].outside | v[2].outside;
  const unsigned all = v[0].outside & v[1].outside & v[2].outside;
  if ((all & ~outside_guard_band) != 0 || (any & not_finite) != 0) return;

  const dtexl_raster_state& raster = pipeline_->state.raster;
  if (raster.fill_front != DTEXL_FILL_SOLID || raster.fill_back != DTEXL_FILL_SOLID) {
    for (unsigned i = 0; i < 3; ++i) {
      v[i].edge = (corners.edges >> i & 1) && (v[i].edge || !takes_edge_flags(topology_));
    }
  }
  const std::span original(v.data(), corners_of(topology_));
  if ((any & ~outside_sides) == 0) {
    setup.add(original);
  } else if (original.size() > 1) {
    clip_corners(corners, original);
    setup.add(clipped_);
  }
}

void GeometryStage::clip_corners(const Corners& corners, std::span<const WindowVertex> original) {
  const Pipeline& pipeline = *pipeline_;
  std::array<ClipDistances, 3> distances{};
  std::array<std::uint32_t, 3> varyings{};
  std::array<float, 3> corner_w{};
  std::uint16_t outside = 0;
  clipping_.clear();
  for (unsigned i = 0; i < 3; ++i) {
    const std::uint32_t slot = corners.slots[i];
    const auto [x, y, z, w] = vertices_.positions[slot];
    if (!vertices_.distances.empty()) distances[i] = vertices_.distances[slot];
    varyings[i] = vertices_.window[slot].varyings;
    corner_w[i] = w;
    if (i >= original.size()) continue;
    outside |= original[i].outside;
    clipping_.push_back({.position = {x, y, z, w}, .edge = original[i].edge});
    clipping_.back().weights[i] = 1;
  }
  clip(clipping_, scratch_, outside, distances, pipeline.state.raster);

  clipped_.clear();
  for (const ClipVertex& cut : clipping_) {
    WindowVertex vertex{.point_size = original[0].point_size, .edge = cut.edge};
    std::array<float, 4> position{};
    std::ranges::copy(cut.position, position.begin());
    // Only a primitive that passes through the eye gets here, and that is seen edge on.
    if (!project(position, pipeline.state.raster, vertex)) return clipped_.clear();
    const auto corner = static_cast<std::size_t>(std::ranges::find(cut.weights, 1.0) - cut.weights.begin());
    if (corner < original.size()) {
      vertex.varyings = original[corner].varyings;
      vertex.point_size = original[corner].point_size;
    } else {
      vertex.varyings = mix_varyings(cut, varyings, corner_w, pipeline.linkage, *geometry_);
    }
    clipped_.push_back(vertex);
  }
}

}  // namespace dtexl::render
