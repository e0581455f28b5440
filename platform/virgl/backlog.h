#pragma once

#include <unordered_map>
#include <vector>

#include "platform/virgl/effects.h"

namespace dtexl {

/// Steps that are held back, so that the passes whose results nothing can see need never be drawn.
class Backlog {
public:
  void add(const Step& step, const Creations& creations);

  /// The program swapped: the contents of `image`, if it is a window, are now undefined. So are those of its
  /// depth, but programs rely on them, so they count as lost only if its frames begin with a clear.
  void swap(ResourceId image, const Creations& creations);

  /// Roughly the host memory that the steps hold.
  std::uint64_t bytes() const { return bytes_; }

  /// Hands on, in order, every step but the passes that are erased before anything needs them.
  void drain(const StepSink& sink);

private:
  struct Entry {
    std::shared_ptr<const Step> step;  ///< Null for a swap.
    Effects effects;
  };

  struct WindowDepth {
    ResourceId window = 0;
    bool swapped = false;  ///< Since its last use.
    bool cleared = false;  ///< By the latest use that followed a swap.
  };

  CoverProbe probe_;
  std::vector<Entry> entries_;
  std::uint64_t bytes_ = 0;
  std::unordered_map<ResourceId, WindowDepth> depths_;
};

}  // namespace dtexl
