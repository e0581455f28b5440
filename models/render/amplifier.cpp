#include "models/render/amplifier.h"

#include <bit>

#include "models/render/vertex_stage.h"

namespace dtexl::render {

dtexl_topology emitted_topology(const Program& program) {
  return std::array{DTEXL_POINTS, DTEXL_LINE_STRIP, DTEXL_TRIANGLE_STRIP}[program.shape.output_corners - 1];
}

void Amplifier::run(const DecodedDraw& draw, std::uint32_t number, const OutputTable& inputs,
                    std::span<const std::uint32_t> slots, std::uint32_t first_id, std::uint32_t first_group,
                    GeometryRecord* record) {
  const Pipeline& pipeline = *draw.pipeline;
  const unsigned corners = pipeline.geometry->shape.input_corners;
  const unsigned count = slots.size() / corners;
  interpreter_.bind(*pipeline.geometry, draw.extras->geometry);
  fill_inputs(pipeline, inputs, slots, first_id);
  std::array<Work, batch_quads> work;
  run_groups(interpreter_, count, record, work.data());
  for (unsigned first = 0; record != nullptr && first < count; first += 4) {
    const auto needed = slots.subspan(first * corners, std::min(4U, count - first) * corners);
    record->groups.push_back(
        {.draw = number, .after = first_group + std::ranges::max(needed) / 4 + 1, .work = work[first / 4]});
  }

  vertices.reset(pipeline.geometry->outputs.size());
  primitives.clear();
  lanes.clear();
  for (unsigned lane = 0; lane < count; ++lane) {
    collect(pipeline, lane);
    lanes.resize(primitives.size(), lane);
  }
}

void Amplifier::fill_inputs(const Pipeline& pipeline, const OutputTable& inputs,
                            std::span<const std::uint32_t> slots, std::uint32_t first_id) {
  const Program& program = *pipeline.geometry;
  const unsigned corners = program.shape.input_corners;
  const unsigned count = slots.size() / corners;
  for (unsigned i = 0; i < program.inputs.size(); ++i) {
    const Port& port = program.inputs[i];
    const auto source = find_output(pipeline.vertex, port.semantic, port.index);
    for (unsigned c = 0; c < 4; ++c) {
      if (!(port.components >> c & 1)) continue;
      float* values = interpreter_.input(i, c).lane;
      for (unsigned lane = 0; lane < round_up(count, 4); ++lane) {
        const unsigned primitive = std::min(lane, count - 1);
        if (port.semantic == Semantic::primitive_id) {
          values[lane] = std::bit_cast<float>(first_id + primitive);
        } else if (source) {
          values[lane] = inputs.components[4 * *source + c][slots[primitive * corners + port.corner]];
        } else {
          values[lane] = c == 3 ? 1 : 0;
        }
      }
    }
  }
}

void Amplifier::collect(const Pipeline& pipeline, unsigned lane) {
  const auto end_strip = [&] {
    assemble(emitted_topology(*pipeline.geometry), pipeline.has(DTEXL_RASTER_FIRST_PROVOKES), strip_,
             primitives);
    strip_.clear();
  };
  for (unsigned vertex = 0; vertex < interpreter_.emitted_count(lane); ++vertex) {
    if (interpreter_.follows_cut(vertex, lane)) end_strip();
    for (unsigned i = 0; i < vertices.components.size(); ++i)
      vertices.components[i].push_back(interpreter_.emitted(vertex, i / 4, i % 4).lane[lane]);
    strip_.push_back(vertices.vertices++);
  }
  end_strip();
}

}  // namespace dtexl::render
