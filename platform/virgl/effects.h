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

/// Null if it is no image.
const CreateImage* find_image(const Creations& creations, ResourceId id);

/// Adds all of a resource to what is erased.
void erase(Effects& effects, ResourceId id, const Creations& creations);

/// Whether one pass can erase all of it.
bool is_one_surface(ResourceId id, const Creations& creations);

/// With a probe, painting over a target erases it as a clear does.
Effects effects_of(const Step& step, const Creations& creations, CoverProbe* probe = nullptr);

}  // namespace dtexl
