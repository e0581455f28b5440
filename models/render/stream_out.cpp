#include "models/render/stream_out.h"

#include <bit>

namespace dtexl::render {
namespace {

/// One component that each vertex writes.
struct Column {
  std::uint32_t offset;
  const float* values;  ///< Null if the program lacks the register.
};

std::vector<Column> columns_of(const DecodedDraw& draw, const OutputTable& vertices, unsigned buffer) {
  const std::vector<Port>& ports = draw.pipeline->producer.outputs;
  std::vector<Column> columns;
  for (const dtexl_stream_output& output : draw.extras->stream_outputs) {
    if (output.buffer != buffer) continue;
    const std::size_t port = std::ranges::find(ports, output.output, &Port::number) - ports.begin();
    for (unsigned c = 0; c < output.components; ++c) {
      const std::size_t component = 4 * port + output.first_component + c;
      columns.push_back(
          {output.offset + 4 * c, port < ports.size() ? vertices.components[component].data() : nullptr});
    }
  }
  return columns;
}

/// A triangle is turned so that the same vertex provokes when it is drawn from the buffer.
std::uint32_t slot_of(const Corners& primitive, unsigned corners, unsigned corner, const Pipeline& pipeline) {
  if (corners < 3) return primitive.slots[corner];
  const unsigned wanted = pipeline.has(DTEXL_RASTER_FIRST_PROVOKES) ? 0 : 2;
  if (primitive.slots[wanted] == primitive.provoking) return primitive.slots[corner];
  const auto provoking = std::ranges::find(primitive.slots, primitive.provoking) - primitive.slots.begin();
  return primitive.slots[(corner + provoking + 3 - wanted) % 3];
}

void write(Address address, float value, GeometryRecord& record) {
  if (record.streamed.empty() || record.streamed.back().end() != address)
    record.streamed.push_back({address, 0});
  record.streamed.back().bytes += sizeof value;
  const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof value>>(value);
  record.streamed_bytes.insert(record.streamed_bytes.end(), bytes.begin(), bytes.end());
}

}  // namespace

void stream_out(const DecodedDraw& draw, const OutputTable& vertices, std::span<const Corners> primitives,
                unsigned corners, std::span<QueryResult> queries, GeometryRecord& record) {
  const DecodedExtras& extras = *draw.extras;
  std::uint64_t fitting = primitives.size();
  std::array<Address, DTEXL_MAX_STREAM_BUFFERS> starts{};
  for (unsigned b = 0; b < starts.size(); ++b) {
    if (!extras.positions[b]) continue;
    const dtexl_stream_buffer& buffer = extras.raw.stream_buffers[b];
    const std::uint64_t filled = std::min(queries[*extras.positions[b]].value, buffer.data.bytes);
    fitting = std::min(fitting, (buffer.data.bytes - filled) / buffer.stride / corners);
    starts[b] = buffer.data.address + filled;
  }

  for (unsigned b = 0; b < starts.size(); ++b) {
    if (!extras.positions[b]) continue;
    const std::uint32_t stride = extras.raw.stream_buffers[b].stride;
    const std::vector<Column> columns = columns_of(draw, vertices, b);
    for (std::uint64_t i = 0; i < fitting * corners; ++i) {
      const std::uint32_t slot = slot_of(primitives[i / corners], corners, i % corners, *draw.pipeline);
      for (const auto& [offset, values] : columns)
        write(starts[b] + i * stride + offset, values != nullptr ? values[slot] : 0, record);
      if (record.streamed_bytes.size() + record.streamed.size() * sizeof(AddressRange) >
          max_pass_streamed_bytes)
        refuse_large_pass(max_pass_streamed_bytes, "bytes of transform feedback");
    }
    queries[*extras.positions[b]].value += fitting * corners * stride;
  }
  if (extras.streamed) queries[*extras.streamed].value += fitting;
}

}  // namespace dtexl::render
