#pragma once

#include <vector>

#include "platform/virgl/backend.h"

namespace dtexl::virgl {

/// Spares a frame's last pass from storing its depth buffer, where nothing will read it.
///
/// A tiler's driver drops the window's depth at a swap, but GLX programs may rely on it. So the pass waits
/// here until the buffer's next use proves that to be safe. Frames reach `next` late, and so show no pixels.
class DepthDiscard : public Backend {
public:
  /// The program may never draw again after `last_frame`, so that one does as the frame before it did.
  DepthDiscard(Backend& next, std::uint64_t last_frame) : next_(next), last_frame_(last_frame) {}

  void apply(const Step& step) override;
  /// A read ends the wait. If `next` has then finished, the result holds nothing.
  Bytes read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) override;
  Bytes read_image(ResourceId id, ImageRegion region) override;
  std::optional<Bytes> present(ResourceId image, ImageRegion region) override;
  [[nodiscard]] bool finished() const override { return next_.finished(); }

  /// Call when the program has ended.
  void finish();

private:
  struct Present {
    ResourceId image;
    ImageRegion region;
  };

  void pass_on(bool discard);

  Backend& next_;
  std::uint64_t last_frame_, frame_ = 0;
  bool discarded_ = true;  ///< At the latest swap that waited.
  std::optional<Pass> pass_;
  std::vector<Step> before_swap_, after_swap_;  ///< The steps that follow `pass_`.
  std::optional<Present> swap_;
};

}  // namespace dtexl::virgl
