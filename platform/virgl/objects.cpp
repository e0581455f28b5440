#include "platform/virgl/objects.h"

#include <algorithm>

#include "platform/virgl/formats.h"

namespace dtexl::virgl {
namespace {

void decode_state(ObjectType type, Words words, dtexl_state& state) {
  if (type == ObjectType::blend)
    decode_blend(words, state.blend);
  else if (type == ObjectType::rasterizer)
    decode_rasterizer(words, state.raster);
  else
    decode_tests(words, state.tests);
  words.expect_end();
}

/// The protocol counts strides and offsets in words.
void decode_stream_outputs(Words& words, Shader& shader) {
  shader.stream_outputs.resize(
      at_most(words.next(), DTEXL_MAX_STREAM_OUTPUTS, "the number of streamed outputs"));
  if (shader.stream_outputs.empty()) return;
  for (std::uint32_t& stride : shader.stream_strides)
    stride = 4 * at_most(words.next(), UINT16_MAX, "a stream's stride");
  for (dtexl_stream_output& output : shader.stream_outputs) {
    const std::uint32_t word = words.next();
    output = {bits(word, 0, 8), bits(word, 8, 2), bits(word, 10, 3), bits(word, 13, 3), 4U * high_half(word)};
    if (words.next() != 0) unsupported("more than one vertex stream");
  }
}

}  // namespace

std::uint32_t supported_stage(std::uint32_t stage) {
  if (stage > 2) unsupported(fmt::format("shader stage {} (tessellation or compute)", stage));
  return stage;
}

void Objects::create(ObjectType type, Words& words) {
  const std::uint32_t handle = words.next();
  switch (type) {
    case ObjectType::blend:
    case ObjectType::rasterizer:
    case ObjectType::tests: {
      const ByteSpan encoded = words.rest();
      dtexl_state checked{};
      decode_state(type, Words(encoded), checked);
      return handles_.add(handle, Encoded{type, {encoded.begin(), encoded.end()}});
    }
    case ObjectType::shader: return create_shader(handle, words);
    case ObjectType::vertex_elements: return handles_.add(handle, decode_vertex_elements(words));
    case ObjectType::sampler_view: return create_sampler_view(handle, words);
    case ObjectType::sampler: return handles_.add(handle, decode_sampler(words));
    case ObjectType::surface: return handles_.add(handle, decode_surface(words));
    case ObjectType::query: return handles_.add(handle, decode_query(words));
    case ObjectType::stream_target: {
      const BoundRange range{resources_.buffer(words.next()), words.next(), words.next()};
      range.buffer->check(range.offset, range.bytes);
      return handles_.add(handle, std::make_shared<StreamTarget>(StreamTarget{range}));
    }
  }
  unsupported(fmt::format("object type {} (multisampling)", static_cast<unsigned>(type)));
}

void Objects::bind(ObjectType type, std::uint32_t handle, Context& context) {
  if (type == ObjectType::vertex_elements) {
    context.elements = handles_.get_or_none<std::vector<VertexElement>>(handle);
  } else if (handle) {
    const Encoded& object = handles_.get<Encoded>(handle);
    if (object.type != type) throw InputError("object {} is of the wrong type", handle);
    decode_state(type, Words(object.words), context.state);
  }
}

template <class T>
T Objects::with_image(std::uint32_t handle) {
  if (handle == 0) return {};
  auto [image, value] = handles_.get<OfImage<T>>(handle);
  value.image = image.lock();
  if (!value.image) throw InputError("the image of object {} has been released", handle);
  return value;
}

Surface Objects::surface(std::uint32_t handle) { return with_image<Surface>(handle); }

SamplerView Objects::view(std::uint32_t handle) {
  const auto* of_buffer = handle ? std::get_if<BufferView>(&handles_.at(handle)) : nullptr;
  if (!of_buffer) return with_image<SamplerView>(handle);
  SamplerView value = of_buffer->value;
  value.buffer = of_buffer->buffer.lock();
  if (!value.buffer) throw InputError("the buffer of object {} has been released", handle);
  return value;
}

/// The first part gives the length of the whole text, and each later one its own offset.
void Objects::create_shader(std::uint32_t handle, Words& words) {
  constexpr std::uint32_t continued = 1U << 31;
  const std::uint32_t stage = supported_stage(words.next()), position = words.next();
  words.next();  // The count of tokens.
  Shader started{stage};
  decode_stream_outputs(words, started);

  if (!(position & continued)) {
    started.bytes = at_most(position, max_shader_bytes, "the shader's size in bytes");
    handles_.add(handle, std::make_shared<Shader>(std::move(started)));
  }
  Shader& target = *handles_.get<std::shared_ptr<Shader>>(handle);
  const std::size_t have = target.tgsi.size();
  if (position & continued && position - continued != have)
    throw InputError("a part of shader {} starts at byte {}, not {}", handle, position - continued, have);
  const ByteSpan part = words.rest();
  at_most(have + part.size(), target.bytes + 3, "the length of the shader's text");
  target.tgsi.append(part.begin(), part.begin() + std::min(part.size(), target.bytes - have));
}

Objects::OfImage<Surface> Objects::decode_surface(Words& words) {
  const std::uint32_t handle = words.next();
  const Image& image = *resources_.image(handle);
  const dtexl_format format = image.viewed_as(image_format(words.next()));
  const std::uint32_t level = words.next(), layers = words.next();
  const std::uint32_t first = at_most(low_half(layers), high_half(layers), "the surface's first layer");
  const std::uint32_t count = high_half(layers) - first + 1;
  image.check({.level = level, .layer = first, .layers = count});
  return {resources_.image(handle), {nullptr, format, level, first, count}};
}

void Objects::create_sampler_view(std::uint32_t view_handle, Words& words) {
  const std::uint32_t handle = words.next();
  if (const BufferPtr buffer = resources_.find_buffer(handle)) {
    // Its first and last texels take the places of the layers and levels, and Mesa always asks for them all.
    const std::uint32_t format = words.next();
    SamplerView value{.view = decode_view(words)};
    value.format = buffer_format(format, value.view);
    value.view.first_level = value.view.last_level = 0;
    if (value.view.first_layer != 0 || value.view.last_layer != 0)
      unsupported("a texture of part of a buffer");
    return handles_.add(view_handle, BufferView{buffer, value});
  }
  const Image& image = *resources_.image(handle);
  const SamplerView value{nullptr, image.viewed_as(image_format(words.next())), decode_view(words)};
  at_most(value.view.first_level, value.view.last_level, "the view's first level");
  at_most(value.view.first_layer, value.view.last_layer, "the view's first layer");
  image.check({.level = value.view.first_level, .layer = value.view.first_layer});
  handles_.add(view_handle, OfImage<SamplerView>{resources_.image(handle), value});
}

std::shared_ptr<Query> Objects::decode_query(Words& words) {
  enum Type {
    samples,
    any_samples,
    timestamp,
    elapsed = 4,
    generated,
    streamed,
    any_samples_conservative = 11
  };
  constexpr std::uint32_t answer_bytes = 16;
  const std::uint32_t type = low_half(words.next());
  Query query{.answer = {nullptr, type == any_samples || type == any_samples_conservative, words.next()}};
  if (type == samples || query.answer.predicate) {
    query.counts = DTEXL_QUERY_PASSED;
  } else if (type == generated || type == streamed) {
    query.counts = type == generated ? DTEXL_QUERY_GENERATED : DTEXL_QUERY_STREAMED;
  } else if (type != timestamp && type != elapsed) {
    unsupported(fmt::format("query type {}", type));
  }
  query.result = resources_.buffer(words.next());
  query.result->check(query.answer.offset, answer_bytes);
  return std::make_shared<Query>(std::move(query));
}

}  // namespace dtexl::virgl
