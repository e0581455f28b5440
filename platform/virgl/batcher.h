#pragma once

#include <optional>

#include "platform/virgl/open_pass.h"

namespace dtexl::virgl {

/// Gathers draws into passes, as a tiler's driver does. Other work goes ahead of the open pass,
/// which ends only when the framebuffer changes or something depends on it.
class Batcher {
public:
  explicit Batcher(Store& store) : backend_(store.backend()) {}

  /// The pass for a draw or a clear to join.
  OpenPass& pass_for(const Framebuffer& framebuffer);

  /// The pass for a draw that makes no fragments.
  OpenPass& any_pass() { return pass_ && !pass_->full() ? *pass_ : pass_for({.width = 1, .height = 1}); }

  /// Each ends the open pass if that must happen before the image is read, or changed.
  void before_reading(const Image& image, unsigned first_level, unsigned last_level);
  void before_writing(const Image& image);

  /// The program has deleted a resource. The open pass ends if it now keeps too much memory in use.
  void after_release(const Held& resource, std::uint64_t bytes);

  void write(Image& image, const ImageRegion& region, Bytes texels);
  Bytes read(const Image& image, const ImageRegion& region);
  Bytes read(ResourceId buffer, std::uint64_t offset, std::uint64_t bytes);
  /// 0 if there is none.
  std::uint64_t read_counter(const Held& counter);

  /// Ends the frame. Returns the pixels to show, if the backend drew them.
  std::optional<Bytes> present(const Image& image, const ImageRegion& region);

  [[nodiscard]] std::uint64_t frames() const { return frames_; }

  /// The first colour target of the latest pass to have one since the last frame ended.
  [[nodiscard]] const Surface& last_target() const { return last_target_; }

  void end_pass();

private:
  Backend& backend_;
  std::optional<OpenPass> pass_;
  Surface last_target_;
  std::uint64_t frames_ = 0;
};

}  // namespace dtexl::virgl
