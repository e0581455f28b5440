#include "platform/virgl/context.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "platform/virgl/formats.h"

namespace dtexl::virgl {
namespace {

/// Inclusive, and empty if `last` comes before `first`.
struct IndexRange {
  std::int64_t first = INT64_MAX / 2, last = -1;
};

template <class Index>
IndexRange scan(ByteSpan bytes, const dtexl_assembly& assembly) {
  const bool restart = assembly.flags & DTEXL_DRAW_RESTART;
  IndexRange range;
  for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof(Index)) {
    Index index;
    std::memcpy(&index, &bytes[offset], sizeof index);
    if (restart && index == assembly.restart_index) continue;
    range = {std::min<std::int64_t>(range.first, index), std::max<std::int64_t>(range.last, index)};
  }
  return {range.first + assembly.index_bias, range.last + assembly.index_bias};
}

/// Mesa counts the first index into the offset, except when it uploaded the indices from the program's
/// memory. Indices uploaded to twice the skipped bytes look like the first case, but uploads never go
/// backwards.
std::uint64_t find_indices(Context& context, const dtexl_assembly& assembly) {
  const IndexBuffer& indices = context.indices;
  const std::uint64_t skipped = std::uint64_t{assembly.first} * indices.index_bytes;
  const bool follows_upload = context.uploaded_to.lock() == indices.buffer &&
                              skipped < context.uploaded_end && context.uploaded_end <= 2 * skipped;
  const bool uploaded = indices.offset != skipped || follows_upload;
  const std::uint64_t offset = uploaded ? indices.offset + skipped : skipped;
  context.uploaded_to = uploaded ? indices.buffer : nullptr;
  context.uploaded_end = offset + std::uint64_t{assembly.count} * indices.index_bytes;
  return offset;
}

/// Returns the vertices that the indices name.
IndexRange bind_indices(Context& context, Draw& draw, Store& store, OpenPass& pass) {
  const IndexBuffer& indices = context.indices;
  if (!indices.buffer) throw InputError("the draw has indices, but no index buffer is bound");
  dtexl_assembly& assembly = draw.assembly;
  const std::uint64_t offset = find_indices(context, assembly);
  const ByteSpan bytes = indices.buffer->read(offset, std::uint64_t{assembly.count} * indices.index_bytes);
  assembly.first = 0;
  assembly.index_bytes = indices.index_bytes;
  draw.indices = {indices.buffer->upload(offset, offset + bytes.size(), store, pass), offset};
  if (indices.index_bytes == 1) return scan<std::uint8_t>(bytes, assembly);
  return indices.index_bytes == 2 ? scan<std::uint16_t>(bytes, assembly)
                                  : scan<std::uint32_t>(bytes, assembly);
}

void bind_attributes(const Context& context, IndexRange vertices, Draw& draw, Store& store, OpenPass& pass) {
  struct Slot {
    std::uint64_t begin = UINT64_MAX, end = 0;
    ResourceId id = 0;
  };
  std::array<Slot, DTEXL_MAX_ATTRIBUTES> slots;
  const auto bound = [&](const VertexElement& element) {
    const bool present =
        element.slot < context.vertex_buffers.size() && context.vertex_buffers[element.slot].buffer;
    return present ? &context.vertex_buffers[element.slot] : nullptr;
  };

  for (const VertexElement& element : context.elements) {
    const VertexBuffer* source = bound(element);
    if (!source) continue;
    IndexRange used = vertices;
    if (const std::uint32_t divisor = element.format.instance_divisor) {
      const std::int64_t first = draw.assembly.first_instance;
      used = {first, first + (draw.assembly.instances - 1) / divisor};
    }
    const auto start_of = [&](std::int64_t index) {
      const std::uint64_t clamped = std::clamp<std::int64_t>(index, 0, max_transfer_bytes);
      return clamped * source->stride + source->offset + element.offset;
    };
    Slot& slot = slots[element.slot];
    slot.begin = std::min(slot.begin, start_of(used.first));
    slot.end = std::max(slot.end, start_of(used.last) + vertex_bytes(element.format));
  }

  for (const VertexElement& element : context.elements) {
    Attribute& attribute = draw.attributes.emplace_back(Attribute{.format = element.format});
    const VertexBuffer* source = bound(element);
    if (!source) continue;
    const std::uint64_t offset = std::uint64_t{source->offset} + element.offset;
    if (offset >= source->buffer->size()) continue;
    Slot& slot = slots[element.slot];
    if (!slot.id) slot.id = source->buffer->upload(slot.begin, slot.end, store, pass);
    attribute.data = {slot.id, offset};
    attribute.format.stride = source->stride;
  }
}

/// Creates the stage's program if this is its first draw, and ends a pass that writes what it reads.
void prepare(const StageState& stage, Screen& screen) {
  Shader& shader = *stage.shader;
  if (!shader.id) {
    if (shader.tgsi.size() < shader.bytes)
      throw InputError("only {} of a shader's {} bytes have arrived", shader.tgsi.size(), shader.bytes);
    const std::string text = shader.tgsi.substr(0, shader.tgsi.find('\0'));
    shader.program = parse_program(text);
    shader.program.code = nullptr;
    shader.id = screen.store.create(CreateProgram{.tgsi = text});
  }
  for (std::uint32_t slots = shader.program.samplers; slots; slots &= slots - 1) {
    const SamplerView& source = stage.views[std::countr_zero(slots)];
    if (source.buffer) source.buffer->settle();
    if (source.image)
      screen.batcher.before_reading(*source.image, source.view.first_level, source.view.last_level);
  }
  for (const BoundRange& range : stage.uniform_buffers)
    if (range.buffer) range.buffer->settle();
}

/// All that may end the open pass comes before the draw joins one.
void prepare(const Context& context, bool indexed, Screen& screen) {
  if (!context.stages[0].shader || !context.stages[1].shader)
    throw InputError("a draw needs both a vertex and a fragment shader");
  for (const StageState& stage : context.stages)
    if (stage.shader) prepare(stage, screen);
  for (const VertexBuffer& source : context.vertex_buffers)
    if (source.buffer) source.buffer->settle();
  if (indexed && context.indices.buffer) context.indices.buffer->settle();
}

StageBinding bind_stage(const StageState& stage, Store& store, OpenPass& pass) {
  if (!stage.shader) return {};
  const Program& program = stage.shader->program;
  StageBinding binding{pass.hold(stage.shader->id), stage.constants};
  binding.textures.resize(std::bit_width(program.samplers));
  for (std::uint32_t slots = program.samplers; slots; slots &= slots - 1) {
    const int slot = std::countr_zero(slots);
    const auto& [image, format, view, buffer] = stage.views[slot];
    if (image) binding.textures[slot] = {pass.hold(image->id), format, view, stage.samplers[slot]};
    if (buffer) binding.textures[slot] = {buffer->upload(0, buffer->size(), store, pass), format, view};
  }
  for (unsigned slot = 1; slot < stage.uniform_buffers.size(); ++slot) {
    const auto& [buffer, offset, bound_bytes] = stage.uniform_buffers[slot];
    const std::uint64_t bytes = std::min<std::uint64_t>(bound_bytes, 16ULL * program.constant_vectors[slot]);
    if (bytes == 0) continue;
    binding.uniform_buffers.resize(slot);
    binding.uniform_buffers.back() = {buffer->upload(offset, offset + bytes, store, pass), offset, bytes};
  }
  return binding;
}

BufferSlice bind_counter(Held& counter, Store& store, OpenPass& pass) {
  if (!counter) counter = store.create(CreateBuffer{.bytes = sizeof(std::uint64_t)});
  return {pass.hold(counter)};
}

void bind_streams(const Context& context, Draw& draw, Store& store, OpenPass& pass) {
  const Shader& producer = *context.stages[context.stages[2].shader ? 2 : 0].shader;
  for (unsigned slot = 0; slot < context.stream_targets.size(); ++slot) {
    StreamTarget* target = context.stream_targets[slot].get();
    const std::size_t earlier = draw.stream_outputs.size();
    for (const dtexl_stream_output& output : producer.stream_outputs)
      if (target && output.buffer == slot) draw.stream_outputs.push_back(output);
    if (draw.stream_outputs.size() == earlier) continue;
    const auto& [buffer, offset, bytes] = target->range;
    draw.stream_buffers.resize(slot + 1);
    draw.stream_buffers.back() = {{buffer->stream_into(offset, offset + bytes, store, pass), offset, bytes},
                                  bind_counter(target->position, store, pass),
                                  producer.stream_strides[slot]};
  }
}

void bind_queries(const Context& context, Draw& draw, Store& store, OpenPass& pass) {
  const std::array counts{&draw.query, &draw.generated_query, &draw.streamed_query};
  for (unsigned kind = 0; kind < counts.size(); ++kind)
    if (const auto& query = context.queries[kind])
      *counts[kind] = bind_counter(query->answer.counter, store, pass);
}

/// Mesa does a scissored or masked glClear with a draw, and says so only by the draw's shape: a fan of four
/// of its own 36-byte vertices, through programs that just copy the position and a constant colour.
/// For several layers it adds a geometry program, and its vertex program copies the instance too.
bool is_mesa_clear(const Context& context, const Draw& draw) {
  const dtexl_test_state& tests = draw.state.tests;
  const bool layered = draw.geometry.program != 0 && draw.assembly.instances > 1;
  return draw.assembly.topology == DTEXL_TRIANGLE_FAN && draw.assembly.count == 4 &&
         !draw.assembly.index_bytes && draw.attributes.size() == 1 &&
         draw.attributes[0].format.stride == 36 && draw.attributes[0].format.components == 3 &&
         draw.fragment.textures.empty() &&
         context.stages[0].shader->program.instructions <= (layered ? 3 : 1) &&
         context.stages[1].shader->program.instructions == 1 && !draw.state.blend.targets[0].enable &&
         (!tests.depth_enable || tests.depth_compare == DTEXL_COMPARE_ALWAYS);
}

/// A draw to no surface still counts in a query, and only its viewport says how large the window is.
Framebuffer viewport_only(const dtexl_raster_state& raster) {
  const auto extent = [&](int axis) {
    const float far = std::ceil(raster.viewport_offset[axis] + std::abs(raster.viewport_scale[axis]));
    return static_cast<std::uint32_t>(std::fmin(std::fmax(far, 1.0F), float{max_texture_size}));
  };
  return {.width = extent(0), .height = extent(1)};
}

OpenPass& pass_for_draw(const Context& context, Batcher& batcher) {
  if (context.state.raster.flags & DTEXL_RASTER_DISCARD) return batcher.any_pass();
  if (context.framebuffer.width) return batcher.pass_for(context.framebuffer);
  return batcher.pass_for(viewport_only(context.state.raster));
}

}  // namespace

void add_draw(Screen& screen, Context& context, const dtexl_assembly& assembly, bool indexed) {
  if (assembly.count == 0 || assembly.instances == 0 || context.skipping) return;
  prepare(context, indexed, screen);
  Store& store = screen.store;
  OpenPass& pass = pass_for_draw(context, screen.batcher);
  Draw draw{.assembly = assembly,
            .vertex = bind_stage(context.stages[0], store, pass),
            .fragment = bind_stage(context.stages[1], store, pass),
            .state = context.state,
            .geometry = bind_stage(context.stages[2], store, pass)};
  const IndexRange vertices =
      indexed ? bind_indices(context, draw, store, pass)
              : IndexRange{assembly.first, std::int64_t{assembly.first} + assembly.count - 1};
  bind_attributes(context, vertices, draw, store, pass);
  if (is_mesa_clear(context, draw)) {
    draw.assembly.flags |= DTEXL_DRAW_UTILITY;
  } else {
    bind_streams(context, draw, store, pass);
    bind_queries(context, draw, store, pass);
  }
  pass.add(std::move(draw));
}

}  // namespace dtexl::virgl
