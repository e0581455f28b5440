#include "platform/virgl/backlog.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "models/texture/format.h"

namespace dtexl {
namespace {

const CreateImage* find_image(const Creations& creations, ResourceId id) {
  const auto found = creations.find(id);
  return found == creations.end() ? nullptr : std::get_if<CreateImage>(&found->second);
}

bool is_window(const Creations& creations, ResourceId id) {
  const CreateImage* image = find_image(creations, id);
  return image != nullptr && image->display;
}

void add_attachment(Effects& effects, const Attachment& attachment, const Pass& pass,
                    const Creations& creations) {
  if (attachment.image == 0) return;
  const dtexl_attachment_use& use = attachment.use;
  const CreateImage* image = find_image(creations, attachment.image);
  const bool keeps = image == nullptr || use.load == DTEXL_LOAD_KEEP ||
                     (use.stencil_load == DTEXL_LOAD_KEEP && format_of(image->format).stencil.bits != 0);
  if (keeps || use.store == 0) effects.needs.push_back(attachment.image);
  if (use.store == 0) return;
  effects.changes.push_back(attachment.image);
  if (!keeps && image->levels == 1 && image->layers == 1 && image->width == pass.width &&
      image->height == pass.height) {
    effects.erases.push_back(attachment.image);
  }
}

Effects pass_effects(const Pass& pass, const Creations& creations) {
  Effects effects;
  for (const Attachment& color : pass.color) add_attachment(effects, color, pass, creations);
  add_attachment(effects, pass.depth, pass, creations);
  std::vector<ResourceId>& needs = effects.needs;
  for (const Draw& draw : pass.draws) {
    const auto update = [&](ResourceId id) {
      needs.push_back(id);
      if (id != 0) effects.changes.push_back(id);
    };
    for (const BufferSlice& query : {draw.query, draw.generated_query, draw.streamed_query})
      update(query.buffer);
    for (const StreamBuffer& stream : draw.stream_buffers) {
      update(stream.data.buffer);
      update(stream.position.buffer);
    }
    needs.push_back(draw.indices.buffer);
    for (const Attribute& attribute : draw.attributes) needs.push_back(attribute.data.buffer);
    for (const StageBinding* stage : draw.stages()) {
      for (const BufferRange& range : stage->uniform_buffers) needs.push_back(range.buffer);
      needs.push_back(stage->program);
      for (const TextureBinding& texture : stage->textures) needs.push_back(texture.image);
    }
  }
  std::erase(needs, 0);
  return effects;
}

std::uint64_t size_of(const SharedBytes& data) { return data ? data->size() : 0; }

std::uint64_t held_bytes(const Step& step) {
  if (const auto* write = std::get_if<WriteBuffer>(&step)) return size_of(write->data);
  if (const auto* write = std::get_if<WriteImage>(&step)) return size_of(write->data);
  if (const auto* program = std::get_if<CreateProgram>(&step)) return program->tgsi.size();
  std::uint64_t bytes = 0;
  if (const auto* pass = std::get_if<Pass>(&step)) {
    for (const Draw& draw : pass->draws) {
      bytes += 2 * sizeof(Draw);
      for (const StageBinding* stage : draw.stages()) bytes += size_of(stage->constants);
    }
  }
  return bytes;
}

}  // namespace

Effects effects_of(const Step& step, const Creations& creations) {
  if (const auto* pass = std::get_if<Pass>(&step)) return pass_effects(*pass, creations);
  if (const auto* write = std::get_if<WriteBuffer>(&step)) return {.changes = {write->id}};
  if (const auto* write = std::get_if<WriteImage>(&step)) return {.changes = {write->id}};
  if (const auto* release = std::get_if<Release>(&step)) return {.erases = {release->id}};
  return {};
}

void Backlog::add(const Step& step, const Creations& creations) {
  if (const auto* pass = std::get_if<Pass>(&step); pass != nullptr && pass->depth.image != 0) {
    for (const Attachment& color : pass->color) {
      if (is_window(creations, color.image)) depths_[pass->depth.image].window = color.image;
    }
    const auto depth = depths_.find(pass->depth.image);
    if (depth != depths_.end() && std::exchange(depth->second.swapped, false))
      depth->second.cleared = pass->depth.use.load != DTEXL_LOAD_KEEP;
  }
  if (const auto* release = std::get_if<Release>(&step)) depths_.erase(release->id);
  entries_.push_back({std::make_shared<const Step>(step), effects_of(step, creations)});
  bytes_ += sizeof(Entry) + sizeof(Step) + held_bytes(step);
}

void Backlog::swap(ResourceId image, const Creations& creations) {
  if (!is_window(creations, image)) return;
  Effects effects{.erases = {image}};
  for (auto& [id, depth] : depths_) {
    if (depth.window != image) continue;
    depth.swapped = true;
    effects.erases.push_back(id);
  }
  entries_.push_back({nullptr, std::move(effects)});
  bytes_ += sizeof(Entry);
}

void Backlog::drain(const StepSink& sink) {
  std::vector<Entry> entries = std::exchange(entries_, {});
  bytes_ = 0;

  // Going backwards: the resources whose contents at this point nothing later can see.
  std::unordered_set<ResourceId> unseen;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    Effects& effects = entry->effects;
    if (!entry->step)
      std::erase_if(effects.erases,
                    [&](ResourceId id) { return depths_.contains(id) && !depths_[id].cleared; });
    if (entry->step && std::holds_alternative<Pass>(*entry->step) &&
        std::ranges::all_of(effects.changes, [&](ResourceId id) { return unseen.contains(id); })) {
      entry->step = nullptr;
      continue;
    }
    unseen.insert(effects.erases.begin(), effects.erases.end());
    for (const ResourceId id : effects.needs) unseen.erase(id);
  }
  for (const Entry& entry : entries) {
    if (entry.step) sink(*entry.step);
  }
}

}  // namespace dtexl
