#include "platform/virgl/backlog.h"

#include <algorithm>
#include <set>
#include <utility>

namespace dtexl {
namespace {

bool is_window(const Creations& creations, ResourceId id) {
  const CreateImage* image = find_image(creations, id);
  return image != nullptr && image->display;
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
  entries_.push_back({std::make_shared<const Step>(step), effects_of(step, creations, &probe_)});
  probe_.follow(step);
  bytes_ += sizeof(Entry) + sizeof(Step) + held_bytes(step);
}

void Backlog::swap(ResourceId image, const Creations& creations) {
  if (!is_window(creations, image)) return;
  Effects effects;
  erase(effects, image, creations);
  for (auto& [id, depth] : depths_) {
    if (depth.window != image) continue;
    depth.swapped = true;
    erase(effects, id, creations);
  }
  entries_.push_back({nullptr, std::move(effects)});
  bytes_ += sizeof(Entry);
}

void Backlog::drain(const StepSink& sink) {
  std::vector<Entry> entries = std::exchange(entries_, {});
  bytes_ = 0;

  // Going backwards: the parts whose contents at this point nothing later can see.
  std::set<Part> unseen;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    Effects& effects = entry->effects;
    if (!entry->step)
      std::erase_if(effects.erases,
                    [&](Part part) { return depths_.contains(part.id) && !depths_[part.id].cleared; });
    if (entry->step && std::holds_alternative<Pass>(*entry->step) &&
        std::ranges::all_of(effects.changes, [&](Part part) { return unseen.contains(part); })) {
      entry->step = nullptr;
      continue;
    }
    unseen.insert(effects.erases.begin(), effects.erases.end());
    for (const auto& [first, last] : effects.needs)
      if (first <= last) unseen.erase(unseen.lower_bound(first), unseen.upper_bound(last));
  }
  for (const Entry& entry : entries) {
    if (entry.step) sink(*entry.step);
  }
}

}  // namespace dtexl
