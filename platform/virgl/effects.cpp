#include "platform/virgl/effects.h"

#include <algorithm>

#include "models/texture/format.h"

namespace dtexl {
namespace {

void need(Effects& effects, ResourceId id, std::uint32_t first_level = 0, std::uint32_t last_level = 0) {
  if (id != 0) effects.needs.push_back({{id, first_level}, {id, last_level, UINT32_MAX}});
}

constexpr unsigned channels = 4, all_channels = (1U << channels) - 1;

/// Bits for the channels that the pass may change, and for those whose old values it never shows.
struct Channels {
  unsigned changed = all_channels, replaced = 0;
};

void add_attachment(Effects& effects, const Attachment& attachment, const Pass& pass,
                    const CreateImage* image, Channels used) {
  const dtexl_attachment_use& use = attachment.use;
  if (use.store == 0) used = {0, 0};
  const bool whole = image != nullptr && use.level < DTEXL_MAX_IMAGE_LEVELS &&
                     dtexl_minify(image->width, use.level) == pass.width &&
                     dtexl_minify(image->height, use.level) == pass.height;
  for (unsigned channel = 0; attachment.image != 0 && channel < channels; ++channel) {
    const Part part{attachment.image, use.level, use.layer, channel};
    if (used.changed >> channel & 1) effects.changes.push_back(part);
    if (!(used.replaced >> channel & 1)) {
      effects.needs.push_back({part, part});
    } else if (whole) {
      effects.erases.push_back(part);
    }
  }
}

Channels color_channels(const Pass& pass, unsigned target, const CreateImage* image, CoverProbe* probe) {
  if (pass.color[target].use.load != DTEXL_LOAD_KEEP) return {all_channels, all_channels};
  Channels used{0, 0};
  for (const Draw& draw : pass.draws) used.changed |= draw.state.blend.targets[target].write_mask;
  // A swap erases a window anyway.
  if (probe != nullptr && image != nullptr && !image->display && probe->paints_over(pass, target))
    used.replaced = pass.draws[0].state.blend.targets[target].write_mask;
  return used;
}

Channels depth_channels(const dtexl_attachment_use& use, const CreateImage* image) {
  const bool keeps = image == nullptr || use.load == DTEXL_LOAD_KEEP ||
                     (use.stencil_load == DTEXL_LOAD_KEEP && format_of(image->format).stencil.bits != 0);
  return {all_channels, keeps ? 0 : all_channels};
}

void add_draw(Effects& effects, const Draw& draw) {
  const auto update = [&](ResourceId id) {
    need(effects, id);
    if (id != 0) effects.changes.push_back({id});
  };
  for (const BufferSlice& query : {draw.query, draw.generated_query, draw.streamed_query})
    update(query.buffer);
  for (const StreamBuffer& stream : draw.stream_buffers) {
    update(stream.data.buffer);
    update(stream.position.buffer);
  }
  need(effects, draw.indices.buffer);
  for (const Attribute& attribute : draw.attributes) need(effects, attribute.data.buffer);
  for (const StageBinding* stage : draw.stages()) {
    need(effects, stage->program);
    for (const BufferRange& range : stage->uniform_buffers) need(effects, range.buffer);
    for (const TextureBinding& texture : stage->textures)
      need(effects, texture.image, texture.view.first_level, texture.view.last_level);
  }
}

Effects pass_effects(const Pass& pass, const Creations& creations, CoverProbe* probe) {
  Effects effects;
  for (unsigned i = 0; i < std::min<std::size_t>(pass.color.size(), DTEXL_MAX_COLOR_TARGETS); ++i) {
    const CreateImage* image = find_image(creations, pass.color[i].image);
    add_attachment(effects, pass.color[i], pass, image, color_channels(pass, i, image, probe));
  }
  const CreateImage* depth = find_image(creations, pass.depth.image);
  add_attachment(effects, pass.depth, pass, depth, depth_channels(pass.depth.use, depth));
  for (const Draw& draw : pass.draws) add_draw(effects, draw);
  return effects;
}

}  // namespace

const CreateImage* find_image(const Creations& creations, ResourceId id) {
  const auto found = creations.find(id);
  return found == creations.end() ? nullptr : std::get_if<CreateImage>(&found->second);
}

void erase(Effects& effects, ResourceId id, const Creations& creations) {
  const CreateImage* image = find_image(creations, id);
  if (image == nullptr) return effects.erases.push_back({id});
  for (std::uint32_t level = 0; level < image->levels; ++level)
    for (std::uint32_t layer = 0; layer < image->layers; ++layer)
      for (unsigned channel = 0; channel < channels; ++channel)
        effects.erases.push_back({id, level, layer, channel});
}

bool is_one_surface(ResourceId id, const Creations& creations) {
  const CreateImage* image = find_image(creations, id);
  return image != nullptr && image->levels == 1 && image->layers == 1;
}

Effects effects_of(const Step& step, const Creations& creations, CoverProbe* probe) {
  if (const auto* pass = std::get_if<Pass>(&step)) return pass_effects(*pass, creations, probe);
  if (const auto* write = std::get_if<WriteBuffer>(&step)) return {.changes = {{write->id}}};
  if (const auto* write = std::get_if<WriteImage>(&step)) return {.changes = {{write->id}}};
  Effects effects;
  if (const auto* release = std::get_if<Release>(&step)) erase(effects, release->id, creations);
  return effects;
}

}  // namespace dtexl
