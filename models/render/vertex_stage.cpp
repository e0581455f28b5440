#include "models/render/vertex_stage.h"

#include <bit>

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
  const auto add_stage = [&](const dtexl_stage& stage) {
    add_lines({stage.constant_buffers, stage.constant_buffer_count * sizeof(dtexl_range)}, lines);
    add_lines({stage.textures, stage.texture_count * sizeof(dtexl_texture)}, lines);
  };
  add_stage(raw.vertex);
  add_stage(raw.fragment);
  if (draw.extras) {
    const dtexl_extras& extras = draw.extras->raw;
    add_lines({raw.extras, sizeof extras}, lines);
    add_lines({extras.stream_outputs, extras.stream_output_count * sizeof(dtexl_stream_output)}, lines);
    if (draw.pipeline->geometry != nullptr) add_stage(extras.geometry);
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

void run_groups(Interpreter& interpreter, unsigned count, GeometryRecord* record, Work* work) {
  const unsigned groups = divide_up(count, 4);
  std::array<QuadMask, batch_quads> live;
  live.fill(0xf);
  live[groups - 1] = 0xf >> (4 * groups - count);
  if (record == nullptr) return interpreter.run({live.data(), groups});
  interpreter.run({live.data(), groups}, record->log, work);
  if (record->fetches.size() + record->log.runs.size() + record->log.lines.size() > max_record_entries) {
    refuse_large_pass(max_record_entries, "fetches and instruction runs in its geometry");
  }
}

void VertexStage::run(const DecodedDraw& draw, std::uint32_t number, const VertexList& list,
                      std::uint32_t instance, GeometryRecord* record, const Sink& sink) {
  const Program& program = draw.pipeline->vertex;
  interpreter_.bind(program, draw.vertex);
  outputs_.components.resize(4 * program.outputs.size());
  for (unsigned i = 0; i < outputs_.components.size(); ++i)
    outputs_.components[i] = interpreter_.output(i / 4, i % 4).lane;

  for (std::size_t first = 0; first < list.vertices.size(); first += batch_lanes) {
    const unsigned count = std::min<std::size_t>(batch_lanes, list.vertices.size() - first);
    const unsigned groups = divide_up(count, 4);
    // Spare lanes repeat the last vertex, so that they take no branch of their own.
    std::array<std::uint32_t, batch_lanes> padded;
    for (unsigned i = 0; i < 4 * groups; ++i) padded[i] = list.vertices[first + std::min(i, count - 1)];
    VertexBatch batch{{padded.data(), 4 * groups}, draw.raw.assembly.first_instance, instance};
    fill_inputs(draw, batch);

    std::array<Work, batch_quads> work;
    run_groups(interpreter_, count, record, work.data());
    for (unsigned g = 0; record != nullptr && g < groups; ++g) {
      std::vector<Line>& fetches = record->fetches;
      const auto first_fetch = static_cast<std::uint32_t>(fetches.size());
      const std::size_t slot = first + 4 * g;
      const unsigned vertices = std::min(4U, count - 4 * g);
      if (slot == 0 && instance == 0) add_descriptions(draw, fetches);
      add_lines(index_range(draw.raw, list, slot, slot + vertices), fetches);
      batch.vertices = {&padded[4 * g], vertices};
      add_attributes(draw, batch, fetches);
      record->groups.push_back({number, first_fetch, static_cast<std::uint32_t>(fetches.size()) - first_fetch,
                                vertices, 0, work[g]});
    }
    sink(outputs_, count);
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

}  // namespace dtexl::render
