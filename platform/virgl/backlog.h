#pragma once

#include <unordered_map>
#include <vector>

#include "platform/virgl/cover_probe.h"

namespace dtexl {

/// The step that created each live resource.
using Creations = std::unordered_map<ResourceId, Step>;

/// One channel of one layer of one level of an image, or any other resource whole.
struct Part {
  ResourceId id = 0;
  std::uint32_t level = 0, layer = 0, channel = 0;

  auto operator<=>(const Part&) const = default;
};

/// The parts of one resource from `first` to `last`, in their order.
struct Parts {
  Part first, last;
};

/// What a step does with resources.
struct Effects {
  std::vector<Parts> needs;   ///< Its result may depend on what these held.
  std::vector<Part> changes;  ///< It writes these.
  std::vector<Part> erases;   ///< Nothing that these held outlasts it.
};

/// Whether one pass can erase all of it.
bool is_one_surface(ResourceId id, const Creations& creations);

/// With a probe, painting over a target erases it as a clear does.
Effects effects_of(const Step& step, const Creations& creations, CoverProbe* probe = nullptr);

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
