#include "platform/virgl/batcher.h"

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

std::uint64_t Batcher::read_counter(ResourceId counter) {
  if (pass_ && pass_->holds(counter)) end_pass();
  const Bytes count = backend_.read_buffer(counter, 0, sizeof(std::uint64_t));
  return Words(count).next<std::uint64_t>();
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
  backend_.apply(pass_->finish());
  pass_.reset();
}

}  // namespace dtexl::virgl
