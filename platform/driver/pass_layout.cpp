#include "platform/driver/pass_layout.h"

#include <algorithm>
#include <array>

#include "models/base/error.h"
#include "models/render/checks.h"
#include "models/texture/compression.h"
#include "models/texture/format.h"

namespace dtexl {
namespace {

/// What a dtexl_stage_source points to.
struct StageLists {
  std::array<dtexl_texture, DTEXL_MAX_TEXTURES> textures{};
  std::array<dtexl_range, DTEXL_MAX_CONSTANT_BUFFERS - 1> uniform_buffers{};
};

bool has_extras(const Draw& draw) {
  return draw.query.buffer != 0 || draw.generated_query.buffer != 0 || draw.geometry.program != 0 ||
         !draw.stream_outputs.empty();
}

void check_count(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit) throw InputError("{} {} are too many; the limit is {}", count, what, limit);
}

/// Looks bindings up, and notes what they use.
class Binder {
public:
  Binder(Resources& resources, std::vector<Use>& uses, std::uint8_t fraction_bits)
      : resources_(resources), uses_(uses), fraction_bits_(fraction_bits) {}

  dtexl_attachment attachment(const Attachment& binding, const dtexl_pass& pass) {
    if (binding.image == 0) return {};
    const dtexl_attachment target{image(binding.image, binding.format, true), binding.use};
    render::check_attachment(target, pass);
    return target;
  }

  /// The result points into this object, and holds until the next call.
  dtexl_draw_source draw(const Draw& draw, dtexl_arena& arena) {
    render::check_state(draw.state);
    check_count(draw.attributes.size(), attributes_.size(), "attributes");
    std::ranges::transform(draw.attributes, attributes_.begin(), [&](const Attribute& attribute) {
      render::check_attribute(attribute.format);
      return dtexl_attribute{vertices(attribute.data), attribute.format};
    });
    return {.assembly = draw.assembly,
            .indices = indices(draw),
            .extras = has_extras(draw) ? put_extras(draw, arena) : 0,
            .state = &draw.state,
            .attributes = attributes_.data(),
            .attribute_count = static_cast<std::uint32_t>(draw.attributes.size()),
            .vertex = stage(draw.vertex, vertex_lists_),
            .fragment = stage(draw.fragment, fragment_lists_)};
  }

private:
  Address put_extras(const Draw& draw, dtexl_arena& arena) {
    check_count(draw.stream_buffers.size(), DTEXL_MAX_STREAM_BUFFERS, "stream buffers");
    check_count(draw.stream_outputs.size(), DTEXL_MAX_STREAM_OUTPUTS, "stream outputs");
    const std::span outputs(draw.stream_outputs);
    dtexl_extras extras{
        .queries = {query(draw.query), query(draw.generated_query), query(draw.streamed_query)},
        .stream_outputs = dtexl_put(&arena, outputs.data(), outputs.size_bytes()),
        .stream_output_count = static_cast<std::uint32_t>(outputs.size()),
        .layered = draw.layered,
        .layer = draw.layer};
    std::ranges::transform(draw.stream_buffers, extras.stream_buffers, [&](const StreamBuffer& buffer) {
      return dtexl_stream_buffer{use_range(buffer.data, true), query(buffer.position), buffer.stride};
    });
    for (const dtexl_stream_output& output : outputs) render::check_stream_output(output, extras);
    if (draw.geometry.program != 0) {
      const dtexl_stage_source source = stage(draw.geometry, geometry_lists_);
      dtexl_put_stage(&arena, &source, nullptr, &extras.geometry);
    }
    return dtexl_put(&arena, &extras, sizeof extras);
  }

  dtexl_range use(Resource& resource, AddressRange range, bool writes = false) {
    uses_.push_back({&resource, range, writes});
    return {range.address, range.bytes};
  }

  dtexl_range use_all(Resource& resource, bool writes = false) {
    return use(resource, {resource.block.address, resource.bytes}, writes);
  }

  dtexl_range use_buffer(BufferSlice slice, std::uint64_t bytes, bool writes = false) {
    Resource& buffer = resources_.find(slice.buffer, ResourceKind::buffer);
    return use(buffer, buffer_range(slice.buffer, buffer, slice.offset, bytes), writes);
  }

  dtexl_range use_range(const BufferRange& range, bool writes = false) {
    return range.buffer == 0 ? dtexl_range{} : use_buffer({range.buffer, range.offset}, range.bytes, writes);
  }

  /// A slice that starts past the end is empty: the GPU defines what such reads give.
  dtexl_range vertices(BufferSlice slice) {
    if (slice.buffer == 0) return {};
    const std::uint64_t size = resources_.find(slice.buffer, ResourceKind::buffer).bytes;
    return slice.offset < size ? use_buffer(slice, size - slice.offset) : dtexl_range{};
  }

  dtexl_range indices(const Draw& draw) {
    const dtexl_assembly& assembly = draw.assembly;
    if (assembly.index_bytes == 0 || assembly.count == 0) return {};
    return use_buffer(draw.indices, (std::uint64_t{assembly.first} + assembly.count) * assembly.index_bytes);
  }

  Address query(BufferSlice slice) {
    if (slice.buffer == 0) return 0;
    if (slice.offset % sizeof(std::uint64_t) != 0) {
      throw InputError("the query is at offset {}, which must be a multiple of 8", slice.offset);
    }
    return use_buffer(slice, sizeof(std::uint64_t), true).address;
  }

  dtexl_image image(ResourceId id, dtexl_format format, bool writes) {
    Resource& resource = resources_.find(id, ResourceKind::image);
    use_all(resource, writes);
    dtexl_image seen = resource.image;
    if (format == DTEXL_FORMAT_NONE) return seen;
    const std::string_view name = format_of(format).name;
    if (!same_layout(format, seen.format)) {
      throw InputError("image {} is {}, and cannot be used as {}, whose texels or blocks have another size",
                       id, format_of(seen.format).name, name);
    }
    seen.format = format;
    return seen;
  }

  dtexl_texture buffer_texture(const TextureBinding& binding, Resource& buffer) {
    const std::uint64_t texels = buffer.bytes / dtexl_texel_bytes(format_of(binding.format).id);
    if (texels == 0) return {};
    use(buffer, buffer.block);  // an image is whole lines
    dtexl_texture result{.image = {.address = buffer.block.address,
                                   .width = static_cast<std::uint32_t>(
                                       std::min<std::uint64_t>(texels, DTEXL_MAX_BUFFER_TEXELS)),
                                   .height = 1,
                                   .layers = 1,
                                   .format = static_cast<std::uint16_t>(binding.format),
                                   .kind = DTEXL_IMAGE_BUFFER,
                                   .layout = DTEXL_LAYOUT_LINEAR,
                                   .levels = 1}};
    std::ranges::copy(binding.view.swizzle, result.view.swizzle);
    return result;
  }

  dtexl_texture texture(const TextureBinding& binding) {
    if (binding.image == 0) return {};
    if (Resource& resource = resources_.find(binding.image); resource.kind == ResourceKind::buffer)
      return buffer_texture(binding, resource);
    dtexl_texture result{image(binding.image, binding.format, false), binding.view, binding.sampler};
    result.sampler.fraction_bits = fraction_bits_;
    dtexl_view& view = result.view;
    view.last_level = std::min<std::uint32_t>(view.last_level, result.image.levels - 1);
    view.last_layer = std::min(view.last_layer, result.image.layers - 1);
    if (view.first_level > view.last_level || view.first_layer > view.last_layer) {
      throw InputError("the view of image {} is empty: it starts at level {}, layer {} and ends at {}, {}",
                       binding.image, view.first_level, view.first_layer, view.last_level, view.last_layer);
    }
    return result;
  }

  dtexl_stage_source stage(const StageBinding& binding, StageLists& lists) {
    auto& [textures, uniform_buffers] = lists;
    check_count(binding.uniform_buffers.size(), uniform_buffers.size(), "uniform buffers");
    std::ranges::transform(binding.uniform_buffers, uniform_buffers.begin(),
                           [&](const BufferRange& range) { return use_range(range); });
    check_count(binding.textures.size(), textures.size(), "textures");
    std::ranges::transform(binding.textures, textures.begin(),
                           [&](const TextureBinding& slot) { return texture(slot); });
    return {.program = use_all(resources_.find(binding.program, ResourceKind::program)),
            .constants = binding.constants ? binding.constants->data() : nullptr,
            .constant_bytes = binding.constants ? binding.constants->size() : 0,
            .textures = textures.data(),
            .texture_count = static_cast<std::uint32_t>(binding.textures.size()),
            .uniform_buffers = uniform_buffers.data(),
            .uniform_buffer_count = static_cast<std::uint32_t>(binding.uniform_buffers.size())};
  }

  Resources& resources_;
  std::vector<Use>& uses_;
  std::uint8_t fraction_bits_;
  std::array<dtexl_attribute, DTEXL_MAX_ATTRIBUTES> attributes_{};
  StageLists vertex_lists_, geometry_lists_, fragment_lists_;
};

std::uint64_t padded(std::uint64_t bytes) { return round_up(bytes, DTEXL_ARENA_ALIGNMENT); }

std::uint64_t stage_bytes(const StageBinding& stage, const StageBinding* previous) {
  const bool new_constants =
      stage.constants && (previous == nullptr || previous->constants != stage.constants);
  return padded((1 + stage.uniform_buffers.size()) * sizeof(dtexl_range)) +
         (new_constants ? padded(stage.constants->size()) : 0) +
         padded(stage.textures.size() * sizeof(dtexl_texture));
}

}  // namespace

std::uint64_t descriptor_bytes(const Pass& pass) {
  std::uint64_t bytes = DTEXL_ARENA_ALIGNMENT + padded(pass.draws.size() * sizeof(dtexl_draw));
  const Draw* previous = nullptr;
  for (const Draw& draw : pass.draws) {
    bytes += padded(sizeof(dtexl_state)) + padded(draw.attributes.size() * sizeof(dtexl_attribute)) +
             stage_bytes(draw.vertex, previous ? &previous->vertex : nullptr) +
             stage_bytes(draw.fragment, previous ? &previous->fragment : nullptr);
    if (has_extras(draw)) {
      bytes += padded(sizeof(dtexl_extras)) + stage_bytes(draw.geometry, nullptr) +
               padded(draw.stream_outputs.size() * sizeof(dtexl_stream_output));
    }
    previous = &draw;
  }
  return bytes;
}

PassLayout lay_out_pass(const Pass& pass, Resources& resources, std::uint8_t fraction_bits,
                        dtexl_arena& arena) {
  if (std::min(pass.width, pass.height) == 0 || std::max(pass.width, pass.height) > DTEXL_MAX_IMAGE_SIZE) {
    throw InputError("a pass is {}x{} pixels; each side must be from 1 to {}", pass.width, pass.height,
                     int{DTEXL_MAX_IMAGE_SIZE});
  }
  check_count(pass.color.size(), DTEXL_MAX_COLOR_TARGETS, "colour targets");

  PassLayout layout{.pass = {.width = pass.width, .height = pass.height}};
  Binder binder(resources, layout.uses, fraction_bits);
  std::vector<dtexl_draw> draws;
  bool attached = false;
  try {
    std::ranges::transform(pass.color, layout.pass.color,
                           [&](const Attachment& color) { return binder.attachment(color, layout.pass); });
    layout.pass.depth = binder.attachment(pass.depth, layout.pass);
    attached = true;
    for (const Draw& draw : pass.draws) {
      const dtexl_draw_source source = binder.draw(draw, arena);
      dtexl_draw placed;
      dtexl_put_draw(&arena, &source, draws.empty() ? nullptr : &draws.back(), &placed);
      render::check_draw(placed);
      draws.push_back(placed);
    }
  } catch (const Error& error) {
    if (!attached) throw InputError("an attachment of a pass: {}", error.what());
    throw InputError("draw {} of a pass: {}", draws.size(), error.what());
  }
  layout.pass.draws = dtexl_put(&arena, draws.data(), draws.size() * sizeof(dtexl_draw));
  layout.pass.draw_count = static_cast<std::uint32_t>(draws.size());
  return layout;
}

}  // namespace dtexl
