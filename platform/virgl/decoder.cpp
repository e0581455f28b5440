#include "platform/virgl/decoder.h"

#include <cmath>
#include <utility>

#include "models/texture/format.h"
#include "platform/virgl/formats.h"

namespace dtexl::virgl {
namespace {

// clang-format off
constexpr std::string_view command_names[] = {
    "nop", "create object", "bind object", "destroy object", "set viewport", "set framebuffer",
    "set vertex buffers", "clear", "draw", "inline write", "set sampler views", "set index buffer",
    "set constants", "set stencil reference", "set blend colour", "set scissor", "blit", "copy region",
    "bind samplers", "begin query", "end query", "get query result", "set polygon stipple", "set clip planes",
    "set sample mask", "set stream output", "set render condition", "set uniform buffer", "set context",
    "create context", "destroy context", "bind shader", "set tessellation levels", "set minimum samples",
    "set shader buffers", "set shader images", "memory barrier", "launch compute grid",
    "set framebuffer without attachments", "texture barrier", "set atomic buffers", "set debug flags",
    "write query result to buffer", "transfer", "end transfers", "copy transfer", "set tweaks", "clear texture"};
// clang-format on

void expect_first_viewport(Words& words) {
  if (words.next() != 0) unsupported("more than one viewport");
}

/// Mesa unbinds things that it was never offered.
void expect_unbinding(Words& words, std::string_view what) {
  while (!words.empty())
    if (words.next()) unsupported(what);
}

}  // namespace

void Decoder::run(Words commands) {
  while (!commands.empty()) {
    const std::uint32_t header = commands.next();
    const std::uint8_t number = bits(header, 0, 8);
    try {
      Words words(commands.take(4 * high_half(header)));
      run_command(Command{number}, ObjectType{bits(header, 8, 8)}, words);
      words.expect_end();
    } catch (const InputError& error) {
      throw InputError("command {} ({}): {}", number,
                       number < std::size(command_names) ? command_names[number] : "unknown", error.what());
    }
  }
}

void Decoder::run_command(Command command, ObjectType type, Words& words) {
  switch (command) {
    case Command::nop:
    case Command::set_sample_mask: words.rest(); return;  // Each pixel has one sample.
    case Command::create_object: return objects_.create(type, words);
    case Command::bind_object: return objects_.bind(type, words.next(), *context_);
    case Command::destroy_object: return objects_.destroy(words.next());
    case Command::set_framebuffer: return set_framebuffer(words);
    case Command::set_vertex_buffers: return set_vertex_buffers(words);
    case Command::set_index_buffer: return set_index_buffer(words);
    case Command::set_sampler_views:
    case Command::bind_samplers: return set_textures(command, words);
    case Command::set_constants: return set_constants(words);
    case Command::bind_shader: return bind_shader(words);
    case Command::set_context:
    case Command::create_context:
    case Command::destroy_context: return change_context(command, words.next());
    case Command::begin_query:
    case Command::end_query:
    case Command::get_query_result: return run_query(command, words);
    case Command::clear: return clear(words);
    case Command::draw: return draw(words);
    case Command::inline_write: return inline_write(words);
    case Command::blit: return blit(words);
    case Command::copy_region: return copy_region(words);
    case Command::set_uniform_buffer: return set_uniform_buffer(words);
    case Command::set_stream_output: return set_stream_targets(words);
    case Command::set_render_condition: return set_condition(words);
    default: return set_state(command, words);
  }
}

void Decoder::set_state(Command command, Words& words) {
  dtexl_state& state = context_->state;
  switch (command) {
    case Command::set_viewport:
      expect_first_viewport(words);
      words.fill(state.raster.viewport_scale);
      return words.fill(state.raster.viewport_offset);
    case Command::set_scissor:
      expect_first_viewport(words);
      words.fill(state.raster.scissor_min);
      return words.fill(state.raster.scissor_max);
    case Command::set_stencil_reference: {
      const std::uint32_t references = words.next();
      for (unsigned face = 0; face < 2; ++face)
        state.tests.stencil[face].reference = bits(references, 8 * face, 8);
      return;
    }
    case Command::set_blend_color: return words.fill(state.blend.constant);
    case Command::set_polygon_stipple: return words.fill(state.raster.polygon_stipple);
    case Command::set_clip_planes: return words.fill(state.raster.user_planes);
    default: unsupported("this command");
  }
}

void Decoder::set_framebuffer(Words& words) {
  const auto surface = [&](bool for_depth) {
    Surface result = objects_.surface(words.next());
    if (result.image && (format_of(result.format).depth.bits != 0) != for_depth)
      throw InputError("{} is no format for a {} target", format_of(result.format).name,
                       for_depth ? "depth" : "colour");
    return result;
  };
  std::vector<Surface> color(at_most(words.next(), DTEXL_MAX_COLOR_TARGETS, "the number of colour targets"));
  Surface depth = surface(true);
  for (Surface& target : color) target = surface(false);
  context_->framebuffer = make_framebuffer(std::move(color), std::move(depth));
}

void Decoder::set_vertex_buffers(Words& words) {
  std::vector<VertexBuffer>& buffers = context_->vertex_buffers;
  buffers.clear();
  while (!words.empty()) {
    const std::uint32_t stride = words.next(), offset = words.next(), handle = words.next();
    buffers.push_back({stride, offset, handle ? resources_.buffer(handle) : nullptr});
    at_most(buffers.size(), DTEXL_MAX_ATTRIBUTES, "the number of vertex buffers");
  }
}

void Decoder::set_index_buffer(Words& words) {
  context_->indices = {};
  const std::uint32_t handle = words.next();
  if (handle == 0) return;
  const std::uint32_t index_bytes = words.next();
  if (index_bytes != 1 && index_bytes != 2 && index_bytes != 4)
    throw InputError("an index has 1, 2 or 4 bytes, not {}", index_bytes);
  context_->indices = {resources_.buffer(handle), index_bytes, words.next()};
}

void Decoder::set_textures(Command command, Words& words) {
  const std::uint32_t stage = words.next();
  std::uint32_t slot = words.next();
  if (stage >= context_->stages.size()) return expect_unbinding(words, "a texture in this shader stage");
  for (; !words.empty(); ++slot) {
    at_most(slot, DTEXL_MAX_TEXTURES - 1, "the texture slot");
    if (command == Command::bind_samplers)
      context_->stages[stage].samplers[slot] = objects_.sampler(words.next());
    else
      context_->stages[stage].views[slot] = objects_.view(words.next());
  }
}

void Decoder::set_constants(Words& words) {
  const std::uint32_t stage = words.next(), index = words.next();
  const ByteSpan values = words.rest();
  if (index == 0 && stage < context_->stages.size())
    context_->stages[stage].constants = values.empty() ? nullptr : share_bytes(values);
  else if (!values.empty())
    unsupported(fmt::format("constant buffer {} of shader stage {}", index, stage));
  else if (stage < context_->stages.size() && index < DTEXL_MAX_CONSTANT_BUFFERS)
    context_->stages[stage].uniform_buffers[index] = {};
}

void Decoder::set_uniform_buffer(Words& words) {
  const std::uint32_t stage = supported_stage(words.next());
  const std::uint32_t slot = at_most(words.next(), DTEXL_MAX_CONSTANT_BUFFERS - 1, "the constant buffer");
  if (slot == 0) unsupported("a buffer object as constant buffer 0");
  const std::uint64_t offset = words.next(), bytes = words.next();
  const BufferPtr& buffer = resources_.buffer(words.next());
  // OpenGL lets a program bind a range that its buffer does not reach.
  const std::uint32_t begin = std::min(offset, buffer->size()),
                      end = std::min(offset + bytes, buffer->size());
  context_->stages[stage].uniform_buffers[slot] = {buffer, begin, end - begin};
}

/// Mesa does not say whether it resumes or begins. But when it begins, at least one target is new.
void Decoder::set_stream_targets(Words& words) {
  words.next();
  auto& targets = context_->stream_targets;
  targets.clear();
  bool begins = false;
  while (!words.empty()) {
    at_most(targets.size() + 1, DTEXL_MAX_STREAM_BUFFERS, "the number of stream buffers");
    const auto& target = targets.emplace_back(objects_.stream_target(words.next()));
    begins |= target && !std::exchange(target->has_been_bound, true);
  }
  for (const auto& target : targets)
    if (target && begins) target->position = nullptr;
}

void Decoder::set_condition(Words& words) {
  const std::uint32_t handle = words.next();
  const bool skip_if_any = words.next() != 0;
  words.next();  // Whether to wait: the answer is always ready when it is read.
  context_->skipping =
      handle && (screen_.batcher.read_counter(objects_.query(handle)->answer.counter) != 0) == skip_if_any;
}

void Decoder::bind_shader(Words& words) {
  const std::uint32_t handle = words.next(), stage = words.next();
  if (handle == 0 && stage >= context_->stages.size()) return;
  std::shared_ptr<Shader> shader = objects_.shader(handle);
  if (shader && shader->stage != stage) throw InputError("shader {} is not for stage {}", handle, stage);
  context_->stages[stage].shader = std::move(shader);
}

void Decoder::change_context(Command command, std::uint32_t id) {
  if (command == Command::create_context) {
    at_most(contexts_.size(), max_contexts, "the number of contexts");
    if (!contexts_.try_emplace(id).second) throw InputError("context {} exists already", id);
    return;
  }
  const auto found = contexts_.find(id);
  if (found == contexts_.end()) throw InputError("there is no context {}", id);
  if (command == Command::set_context) {
    context_ = &found->second;
  } else if (id != 0) {
    if (context_ == &found->second) context_ = &contexts_[0];
    contexts_.erase(found);
  }
}

void Decoder::run_query(Command command, Words& words) {
  const std::shared_ptr<Query>& query = objects_.query(words.next());
  if (command == Command::get_query_result) {
    words.next();  // Whether to wait.
    query->result->answer = query->answer;
    return;
  }
  if (!query->counts) return;
  std::shared_ptr<Query>& running = context_->queries[*query->counts];
  if (command == Command::begin_query) {
    if (running) unsupported("running two queries of one kind at once");
    query->answer.counter = nullptr;
    running = query;
  } else if (running == query) {
    running = nullptr;
  }
}

void Decoder::clear(Words& words) {
  Clear values{.buffers = words.next()};
  words.fill(values.color);
  values.depth = static_cast<float>(std::fmin(std::fmax(words.next<double>(), 0.0), 1.0));
  values.stencil = bits(words.next(), 0, 8);
  if (!context_->skipping) screen_.blitter.clear(context_->framebuffer, values);
}

void Decoder::draw(Words& words) {
  dtexl_assembly assembly{.first = words.next(), .count = words.next()};
  assembly.topology = decode_topology(words.next());
  const bool indexed = words.next();
  assembly.instances = words.next();
  assembly.index_bias = words.next<std::int32_t>();
  assembly.first_instance = words.next();
  if (words.next() && indexed) assembly.flags = DTEXL_DRAW_RESTART;
  assembly.restart_index = words.next();
  words.take(8);  // The range of the indices, which Mesa does not always know.
  expect_unbinding(words, "a draw whose count comes from a buffer");
  add_draw(screen_, *context_, assembly, indexed);
}

void Decoder::inline_write(Words& words) {
  const std::uint32_t handle = words.next(), level = words.next();
  words.next();  // How the program mapped it.
  const std::uint32_t row_stride = words.next(), layer_stride = words.next();
  const ImageRegion region = decode_region(words, level);
  resources_.put({handle, region, row_stride, layer_stride}, words.rest());
}

void Decoder::blit(Words& words) {
  const std::uint32_t flags = words.next();
  if (bits(flags, 12)) unsupported("a blit that blends");
  Blit request{.mask = bits(flags, 0, 8),
               .filter = at_most(bits(flags, 8, 2), DTEXL_FILTER_LINEAR, "the filter")};
  Words scissor(words.take(8));
  if (bits(flags, 10)) {
    scissor.fill(request.scissor_min);
    scissor.fill(request.scissor_max);
  }
  for (BlitBox* box : {&request.to, &request.from}) {
    box->image = resources_.image(words.next());
    box->level = words.next();
    box->format = box->image->viewed_as(image_format(words.next()));
    for (std::int32_t* field : {&box->x, &box->y, &box->layer, &box->width, &box->height, &box->layers})
      *field = words.next<std::int32_t>();
  }
  const bool conditional = bits(flags, 11);
  if (!conditional || !context_->skipping) screen_.blitter.blit(request);
}

void Decoder::copy_region(Words& words) {
  const std::uint32_t to = words.next();
  ImageRegion to_region{words.next(), words.next(), words.next(), words.next()};
  const std::uint32_t from = words.next(), from_level = words.next();
  const ImageRegion region = decode_region(words, from_level);
  if (const BufferPtr target = resources_.find_buffer(to)) {
    const ByteSpan data = resources_.buffer(from)->read(region.x, region.width);
    return target->write(to_region.x, Bytes(data.begin(), data.end()));  // They may be one buffer.
  }
  to_region.width = region.width;
  to_region.height = region.height;
  to_region.layers = region.layers;
  screen_.blitter.copy(resources_.image(to), to_region, resources_.image(from), region);
}

}  // namespace dtexl::virgl
