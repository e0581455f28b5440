#pragma once

#include <unordered_map>
#include <vector>

#include "platform/workload/step.h"

namespace dtexl {

/// The step that created each live resource.
using Creations = std::unordered_map<ResourceId, Step>;

/// What a step does with resources.
struct Effects {
  std::vector<ResourceId> needs;    ///< Its result may depend on what these held.
  std::vector<ResourceId> changes;  ///< It writes these.
  std::vector<ResourceId> erases;   ///< Nothing that these held outlasts it.
};

Effects effects_of(const Step& step, const Creations& creations);

/// Steps that are held back, so that the passes whose results nothing can see need never be drawn.
class Backlog {
public:
  void add(const Step& step, const Creations& creations);

  /// The program swapped: the contents of `image`, if it is a window, and of its depth are now undefined.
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

  std::vector<Entry> entries_;
  std::uint64_t bytes_ = 0;
  std::unordered_map<ResourceId, ResourceId> window_of_depth_;
};

}  // namespace dtexl
