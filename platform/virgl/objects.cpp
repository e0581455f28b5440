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

}  // namespace

std::uint32_t supported_stage(std::uint32_t stage) {
  if (stage > 1) unsupported(fmt::format("shader stage {} (geometry, tessellation or compute)", stage));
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
    case ObjectType::sampler_view: return handles_.add(handle, decode_sampler_view(words));
    case ObjectType::sampler: return handles_.add(handle, decode_sampler(words));
    case ObjectType::surface: return handles_.add(handle, decode_surface(words));
    case ObjectType::query: return handles_.add(handle, decode_query(words));
  }
  unsupported(
      fmt::format("object type {} (transform feedback or multisampling)", static_cast<unsigned>(type)));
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
SamplerView Objects::view(std::uint32_t handle) { return with_image<SamplerView>(handle); }

/// The first part gives the length of the whole text, and each later one its own offset.
void Objects::create_shader(std::uint32_t handle, Words& words) {
  constexpr std::uint32_t continued = 1U << 31;
  const std::uint32_t stage = supported_stage(words.next()), position = words.next();
  words.next();  // The count of tokens.
  if (words.next()) unsupported("transform feedback");

  if (!(position & continued)) {
    const std::uint32_t bytes = at_most(position, max_shader_bytes, "the shader's size in bytes");
    handles_.add(handle, std::make_shared<Shader>(Shader{stage, bytes}));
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
  if (low_half(layers) != high_half(layers)) unsupported("layered rendering");
  image.check({.level = level, .layer = low_half(layers)});
  return {resources_.image(handle), {nullptr, format, level, low_half(layers)}};
}

Objects::OfImage<SamplerView> Objects::decode_sampler_view(Words& words) {
  const std::uint32_t handle = words.next();
  if (resources_.find_buffer(handle)) unsupported("a buffer texture");
  const Image& image = *resources_.image(handle);
  const SamplerView value{nullptr, image.viewed_as(image_format(words.next())), decode_view(words)};
  at_most(value.view.first_level, value.view.last_level, "the view's first level");
  at_most(value.view.first_layer, value.view.last_layer, "the view's first layer");
  image.check({.level = value.view.first_level, .layer = value.view.first_layer});
  return {resources_.image(handle), value};
}

std::shared_ptr<Query> Objects::decode_query(Words& words) {
  constexpr std::uint32_t samples = 0, any_samples = 1, any_samples_conservative = 11, answer_bytes = 16;
  const std::uint32_t type = low_half(words.next()), offset = words.next();
  if (type != samples && type != any_samples && type != any_samples_conservative)
    unsupported(fmt::format("query type {} (timer or primitive counts)", type));
  const BufferPtr& result = resources_.buffer(words.next());
  result->check(offset, answer_bytes);
  return std::make_shared<Query>(Query{result, {nullptr, type != samples, offset}});
}

}  // namespace dtexl::virgl
