#include "models/render/pass.h"

#include <bit>
#include <cstring>

#include "models/base/error.h"
#include "models/render/assembly.h"
#include "models/render/checks.h"
#include "models/texture/check.h"
#include "models/texture/decode_cache.h"

namespace dtexl::render {
namespace {

std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// The levels that a checked view can read. Compressed blocks are decoded in pages, which cross levels.
AddressRange visible_range(const dtexl_texture& texture) {
  if (dtexl_is_compressed(texture.image.format))
    return {texture.image.address, dtexl_image_bytes(&texture.image)};
  const std::uint32_t last = std::min<std::uint32_t>(texture.view.last_level, texture.image.levels - 1);
  const std::uint32_t first = std::min<std::uint32_t>(texture.view.first_level, last);
  const Address start = dtexl_image_level(&texture.image, first).address;
  return {start, dtexl_image_level(&texture.image, last + 1).address - start};
}

template <class T>
bool same_bytes(const T& a, const T& b) {
  return std::ranges::equal(std::as_bytes(std::span(&a, 1)), std::as_bytes(std::span(&b, 1)));
}

/// Whether geometry that was made for one can be drawn by the other.
bool same_draw(const DecodedDraw& a, const DecodedDraw& b) {
  return same_bytes(a.raw, b.raw) && same_bytes(a.pipeline->state, b.pipeline->state) &&
         &a.pipeline->vertex == &b.pipeline->vertex && &a.pipeline->fragment == &b.pipeline->fragment &&
         (!a.extras || same_bytes(a.extras->raw, b.extras->raw)) &&
         a.pipeline->geometry == b.pipeline->geometry;
}

}  // namespace

DecodedPass::DecodedPass(const dtexl_pass& pass, const MemoryView& memory, ProgramCache& programs,
                         DecodeCache& decoded)
    : decoded_(decoded) {
  decode(pass, memory, programs);
}

DecodedPass::DecodedPass(const dtexl_pass& pass, const MemoryView& memory, ProgramCache& programs,
                         DecodedPass& earlier)
    : decoded_(earlier.decoded_),
      snapshots_(std::move(earlier.snapshots_)),
      snapshot_bytes_(earlier.snapshot_bytes_) {
  decode(pass, memory, programs);
  const auto changed = std::ranges::mismatch(draws, earlier.draws, same_draw).in1;
  if (changed == draws.end()) return;
  throw JobFault("draw {} changed while its pass ran; leave a job's ranges alone until its interrupt",
                 changed - draws.begin());
}

void DecodedPass::decode(const dtexl_pass& pass, const MemoryView& memory, ProgramCache& programs) {
  decoded_.begin_pass();
  decode_framebuffer(pass, memory);
  if (pass.draw_count > max_pass_draws) refuse_large_pass(max_pass_draws, "draws");
  std::uint64_t vertices = 0;
  const auto raw_draws = memory.read_array<dtexl_draw>(pass.draws, pass.draw_count, "the array of draws");
  draws.reserve(raw_draws.size());
  for (const dtexl_draw& raw : raw_draws) {
    const std::size_t number = draws.size();
    vertices += std::uint64_t{raw.assembly.count} * raw.assembly.instances;
    if (vertices > max_pass_vertices) refuse_large_pass(max_pass_vertices, "vertices");
    draws.push_back({.raw = raw, .address = pass.draws + number * sizeof raw});
    try {
      decode_draw(draws.back(), memory, programs);
    } catch (const JobFault& fault) {
      throw JobFault("draw {}: {}", number, fault.what());
    }
  }
}

void DecodedPass::decode_framebuffer(const dtexl_pass& pass, const MemoryView& memory) {
  check_field("the pass's width", pass.width, 1, DTEXL_MAX_IMAGE_SIZE);
  check_field("the pass's height", pass.height, 1, DTEXL_MAX_IMAGE_SIZE);
  framebuffer.area = {0, 0, static_cast<int>(pass.width), static_cast<int>(pass.height)};
  std::vector<const Surface*> attached;
  const auto attach = [&](std::optional<Surface>& slot, const dtexl_attachment& attachment, bool depth) {
    if (attachment.image.format == DTEXL_FORMAT_NONE) return;
    const Surface& surface = slot.emplace(attachment, pass, memory);
    if ((surface.format().depth.bits != 0) != depth) {
      throw JobFault("a {0} attachment has the format {1}; give it a {0} format", depth ? "depth" : "colour",
                     surface.format().name);
    }
    // Otherwise one tile's stores could change what another loads.
    for (const Surface* other : attached) {
      if (surface.range().overlaps(other->range()) && !surface.coincides_with(*other)) {
        throw JobFault("the attachments at {:#x} and {:#x} overlap; give each its own memory",
                       other->range().address, surface.range().address);
      }
    }
    attached.push_back(&surface);
    if (surface.stored()) written.push_back(surface.range());
  };
  for (unsigned i = 0; i < DTEXL_MAX_COLOR_TARGETS; ++i) attach(framebuffer.color[i], pass.color[i], false);
  attach(framebuffer.depth, pass.depth, true);
}

void DecodedPass::decode_draw(DecodedDraw& draw, const MemoryView& memory, ProgramCache& programs) {
  const dtexl_draw& raw = draw.raw;
  check_draw(raw);
  const dtexl_state& state = decode_state(raw.state, memory);
  const Program& vertex = decode_program(raw.vertex.program, Stage::vertex, memory, programs);
  const Program& fragment = decode_program(raw.fragment.program, Stage::fragment, memory, programs);
  const Program* geometry = raw.extras != 0 ? decode_extras(draw, memory, programs) : nullptr;
  draw.pipeline = &pipelines_
                       .try_emplace({&state, &vertex, geometry, &fragment}, state, vertex, geometry, fragment,
                                    framebuffer)
                       .first->second;
  draw.vertex = decode_bindings(raw.vertex, vertex, memory, draw.constants);
  draw.fragment = decode_bindings(raw.fragment, fragment, memory, draw.constants);

  const std::uint64_t index_bytes = raw.assembly.index_bytes;
  draw.indices =
      memory.bytes({raw.indices.address + raw.assembly.first * index_bytes, raw.assembly.count * index_bytes},
                   "the index buffer");
  draw.attributes.reserve(raw.attribute_count);
  for (const auto& [data, format] :
       memory.read_array<dtexl_attribute>(raw.attributes, raw.attribute_count, "the array of attributes")) {
    check_attribute(format);
    draw.attributes.push_back(
        {format, data.address, memory.bytes({data.address, data.bytes}, "an attribute")});
  }
}

const Program* DecodedPass::decode_extras(DecodedDraw& draw, const MemoryView& memory,
                                          ProgramCache& programs) {
  draw.extras = std::make_unique<DecodedExtras>();
  DecodedExtras& extras = *draw.extras;
  const dtexl_extras& raw = extras.raw = memory.read<dtexl_extras>(draw.raw.extras, "the extras");
  check_extras(raw);
  draw.query = decode_query(raw.queries[DTEXL_QUERY_PASSED], memory);
  extras.generated = decode_query(raw.queries[DTEXL_QUERY_GENERATED], memory);
  extras.streamed = decode_query(raw.queries[DTEXL_QUERY_STREAMED], memory);
  extras.stream_outputs = memory.read_array<dtexl_stream_output>(raw.stream_outputs, raw.stream_output_count,
                                                                 "the array of stream outputs");
  for (const dtexl_stream_output& output : extras.stream_outputs) {
    check_stream_output(output, raw);
    const dtexl_stream_buffer& buffer = raw.stream_buffers[output.buffer];
    memory.bytes({buffer.data.address, buffer.data.bytes}, "a stream buffer");
    extras.positions[output.buffer] = decode_query(buffer.position, memory);
  }

  if (raw.geometry.program.bytes == 0) return nullptr;
  const Program& program = decode_program(raw.geometry.program, Stage::geometry, memory, programs);
  const unsigned corners = corners_with_adjacent(draw.raw.assembly.topology);
  if (program.shape.input_corners != corners) {
    throw JobFault("the geometry program takes primitives of {} vertices, but the draw's have {}",
                   program.shape.input_corners, corners);
  }
  extras.geometry = decode_bindings(raw.geometry, program, memory, draw.constants);
  return &program;
}

std::optional<unsigned> DecodedPass::decode_query(Address address, const MemoryView& memory) {
  if (address == 0) return std::nullopt;
  const auto [entry, added] = query_numbers_.try_emplace(address, queries.size());
  if (added) queries.push_back({address, memory.read<std::uint64_t>(address, "a query")});
  return entry->second;
}

const Program& DecodedPass::decode_program(const dtexl_range& text, Stage stage, const MemoryView& memory,
                                           ProgramCache& programs) {
  const Program*& program = programs_[{text.address, text.bytes}];
  if (program == nullptr) {
    if (text.bytes > max_program_text_bytes)
      throw JobFault("a program has {} bytes of text; the limit is {}", text.bytes, max_program_text_bytes);
    const std::string_view tgsi = as_text(memory.bytes({text.address, text.bytes}, "a program"));
    program = &programs.get(tgsi);
    program_bytes_ += host_bytes(tgsi, *program);
    if (program_bytes_ > max_pass_program_bytes)
      refuse_large_pass(max_pass_program_bytes, "bytes of programs, once decoded");
  }
  if (program->stage != stage) {
    throw JobFault("the program at {:#x} is bound to the {} stage, but is a {} program", text.address,
                   name_of(stage), name_of(program->stage));
  }
  return *program;
}

const dtexl_state& DecodedPass::decode_state(Address address, const MemoryView& memory) {
  const auto bytes = memory.bytes({address, sizeof(dtexl_state)}, "the state");
  const auto [entry, added] = states_.try_emplace(as_text(bytes));
  if (added) {
    std::memcpy(&entry->second, bytes.data(), bytes.size());
    check_state(entry->second);
  }
  return entry->second;
}

Bindings DecodedPass::decode_bindings(const dtexl_stage& stage, const Program& program,
                                      const MemoryView& memory, std::vector<AddressRange>& constants) {
  Bindings bindings;
  unsigned slot = 0;
  for (const dtexl_range& buffer : memory.read_array<dtexl_range>(
           stage.constant_buffers, stage.constant_buffer_count, "the array of constant buffers")) {
    const AddressRange range{buffer.address, buffer.bytes};
    bindings.constants[slot++] = memory.bytes(range, "a constant buffer");
    if (range.bytes != 0 && is_written(range)) {
      throw JobFault("the constants at {:#x} overlap an attachment; give each its own memory", range.address);
    }
    constants.push_back(range);
  }

  const auto table =
      memory.bytes({stage.textures, stage.texture_count * sizeof(dtexl_texture)}, "the array of textures");
  const auto [entry, added] = textures_.try_emplace({program.samplers, as_text(table)});
  if (added) {
    const unsigned slots = std::bit_width(program.samplers);
    entry->second.reserve(slots);
    for (unsigned i = 0; i < slots; ++i) {
      dtexl_texture texture{};
      if (i < stage.texture_count && (program.samplers >> i & 1)) {
        std::memcpy(&texture, &table[i * sizeof texture], sizeof texture);
      }
      entry->second.push_back(decode_texture(texture, memory));
    }
  }
  bindings.textures = entry->second;
  return bindings;
}

Texture DecodedPass::decode_texture(const dtexl_texture& texture, const MemoryView& memory) {
  Texture in_place(texture, memory, &decoded_);
  if (texture.image.format == DTEXL_FORMAT_NONE) return in_place;
  const AddressRange visible = visible_range(texture);
  if (!is_written(visible)) return in_place;

  // Stores land while later tiles render, so the texture reads a copy.
  const AddressRange image{texture.image.address, dtexl_image_bytes(&texture.image)};
  Snapshot& snapshot = snapshots_[{image.address, image.bytes}];
  if (!snapshot.bytes) {
    snapshot_bytes_ += image.bytes;
    if (snapshot_bytes_ > max_pass_snapshot_bytes) {
      refuse_large_pass(max_pass_snapshot_bytes, "bytes of images that it both samples and draws to");
    }
    snapshot.bytes = std::make_unique_for_overwrite<std::uint8_t[]>(image.bytes);
    snapshot.memory.add(image.address, {snapshot.bytes.get(), image.bytes});
    snapshot.copied = {visible.address, 0};
  }
  const Address start = std::min(visible.address, snapshot.copied.address);
  const AddressRange wanted{start, std::max(visible.end(), snapshot.copied.end()) - start};
  if (wanted.bytes > snapshot.copied.bytes) {
    std::memcpy(&snapshot.bytes[start - image.address], memory.bytes(wanted, "a texture").data(),
                wanted.bytes);
    snapshot.copied = wanted;
  }
  return {texture, snapshot.memory, &decoded_};
}

bool DecodedPass::is_written(const AddressRange& range) const {
  return std::ranges::any_of(written, [&](const AddressRange& stored) { return stored.overlaps(range); });
}

}  // namespace dtexl::render
