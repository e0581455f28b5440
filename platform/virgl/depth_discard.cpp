#include "platform/virgl/depth_discard.h"

#include <algorithm>
#include <utility>

namespace dtexl::virgl {
namespace {

enum class Use { none, needs, replaces };

bool samples(const StageBinding& stage, ResourceId image) {
  return std::ranges::count(stage.textures, image, &TextureBinding::image) != 0;
}

/// What a later step does with the depth that `earlier` stores.
Use depth_use(const Pass& earlier, const Step& step) {
  const ResourceId image = earlier.depth.image;
  if (const auto* release = std::get_if<Release>(&step))
    return release->id == image ? Use::replaces : Use::none;
  if (const auto* write = std::get_if<WriteImage>(&step)) return write->id == image ? Use::needs : Use::none;
  const Pass* pass = std::get_if<Pass>(&step);
  if (!pass) return Use::none;
  if (std::ranges::count(pass->color, image, &Attachment::image) != 0) return Use::needs;
  for (const Draw& draw : pass->draws)
    for (const StageBinding* stage : draw.stages())
      if (samples(*stage, image)) return Use::needs;
  if (pass->depth.image != image) return Use::none;

  const dtexl_attachment_use &before = earlier.depth.use, &after = pass->depth.use;
  const bool covers = after.level == before.level && after.layer == before.layer &&
                      pass->width >= earlier.width && pass->height >= earlier.height;
  const bool loads = after.load == DTEXL_LOAD_KEEP || after.stencil_load == DTEXL_LOAD_KEEP;
  return covers && !loads && after.store ? Use::replaces : Use::needs;
}

}  // namespace

void DepthDiscard::apply(const Step& step) {
  const Pass* pass = std::get_if<Pass>(&step);
  if (pass_) {
    const Use use = depth_use(*pass_, step);
    if (use != Use::none || (pass && !swap_)) pass_on(swap_ && use == Use::replaces);
  }
  if (pass_)
    (swap_ ? after_swap_ : before_swap_).push_back(step);
  else if (pass && pass->depth.image && pass->depth.use.store)
    pass_ = *pass;
  else if (!finished())
    next_.apply(step);
}

Bytes DepthDiscard::read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) {
  pass_on(false);
  return finished() ? Bytes(bytes) : next_.read_buffer(id, offset, bytes);
}

Bytes DepthDiscard::read_image(ResourceId id, ImageRegion region) {
  pass_on(false);
  return finished() ? Bytes() : next_.read_image(id, region);
}

std::optional<Bytes> DepthDiscard::present(ResourceId image, ImageRegion region) {
  if (swap_) pass_on(false);
  if (pass_)
    swap_ = {image, region};
  else if (!finished())
    next_.present(image, region);
  if (frame_++ == last_frame_) pass_on(discarded_);
  return std::nullopt;
}

void DepthDiscard::finish() { pass_on(swap_.has_value()); }

void DepthDiscard::pass_on(bool discard) {
  if (!pass_) return;
  if (swap_) discarded_ = discard;
  if (discard) pass_->depth.use.store = 0;
  if (!finished()) next_.apply(std::move(*pass_));
  pass_.reset();
  const auto apply_all = [&](std::vector<Step>& steps) {
    for (const Step& step : std::exchange(steps, {}))
      if (!finished()) next_.apply(step);
  };
  apply_all(before_swap_);
  if (swap_) next_.present(swap_->image, swap_->region);
  swap_.reset();
  apply_all(after_swap_);
}

}  // namespace dtexl::virgl
