#include "platform/virgl/batcher.h"

#include "platform/virgl/layers.h"

namespace dtexl::virgl {

OpenPass& Batcher::pass_for(const Framebuffer& framebuffer) {
  if (pass_ && (pass_->framebuffer() != framebuffer || pass_->full())) end_pass();
  if (!pass_) {
    pass_.emplace(framebuffer);
    if (!framebuffer.color.empty() && framebuffer.color[0].image) last_target_ = framebuffer.color[0];
  }
  return *pass_;
}

void Batcher::before_reading(const Image& image, unsigned first_level, unsigned last_level) {
  if (pass_ && pass_->changes(*image.id, first_level, last_level)) end_pass();
}

void Batcher::before_writing(const Image& image) {
  if (pass_ && (pass_->attaches(*image.id) || pass_->holds(*image.id))) end_pass();
}

void Batcher::after_release(const Held& resource, std::uint64_t bytes) {
  if (!pass_ || !resource || !pass_->holds(*resource)) return;
  pass_->add_retained(bytes);
  if (pass_->full()) end_pass();
}

void Batcher::write(Image& image, const ImageRegion& region, Bytes texels) {
  before_writing(image);
  image.mark_written(region.level);
  backend_.apply(WriteImage{*image.id, region, std::make_shared<const Bytes>(std::move(texels))});
}

Bytes Batcher::read(const Image& image, const ImageRegion& region) {
  before_reading(image, region.level, region.level);
  return backend_.read_image(*image.id, region);
}

Bytes Batcher::read(ResourceId buffer, std::uint64_t offset, std::uint64_t bytes) {
  if (pass_ && pass_->holds(buffer)) end_pass();
  return backend_.read_buffer(buffer, offset, bytes);
}

std::uint64_t Batcher::read_counter(const Held& counter) {
  return counter ? Words(read(*counter, 0, sizeof(std::uint64_t))).next<std::uint64_t>() : 0;
}

std::optional<Bytes> Batcher::present(const Image& image, const ImageRegion& region) {
  end_pass();
  std::optional<Bytes> pixels = backend_.present(*image.id, region);
  last_target_ = {};
  ++frames_;
  return pixels;
}

void Batcher::end_pass() {
  if (!pass_) return;
  for_each_layer(pass_->finish(), pass_->framebuffer(), [&](Pass pass) { backend_.apply(std::move(pass)); });
  pass_.reset();
}

}  // namespace dtexl::virgl
