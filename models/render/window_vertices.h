#pragma once

#include <vector>

#include "models/render/clip.h"
#include "models/render/outputs.h"
#include "models/render/pipeline.h"
#include "models/render/primitive.h"

namespace dtexl::render {

/// Shaded vertices, as clipping and set-up need them.
class WindowVertices {
public:
  void clear();

  /// Gives the next slots to a batch from the pipeline's producer, and keeps its varyings in `geometry`.
  void add(const Pipeline& pipeline, const Outputs& outputs, unsigned count, Geometry& geometry);

  // For each slot.
  std::vector<WindowVertex> window;
  std::vector<std::array<float, 4>> positions;
  std::vector<ClipDistances> distances;  ///< Empty if the draw enables no plane.

private:
  void keep_positions(const Pipeline& pipeline, const Outputs& outputs, unsigned count);
  void keep_distances(const Pipeline& pipeline, const Outputs& outputs, std::size_t first, unsigned count);
  void keep_varyings(const Pipeline& pipeline, const Outputs& outputs, std::size_t first, unsigned count,
                     Geometry& geometry);
};

}  // namespace dtexl::render
