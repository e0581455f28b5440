#pragma once

#include <vector>

#include "models/render/assembly.h"
#include "models/render/attributes.h"
#include "models/render/clip.h"
#include "models/render/primitive.h"

namespace dtexl::render {

/// Fetches and shades the distinct vertices of one instance of a draw.
class VertexStage {
public:
  /// Keeps the vertices' varyings in `geometry`, and with `record` also their groups.
  void run(const DecodedDraw& draw, std::uint32_t number, const VertexList& list, std::uint32_t instance,
           Geometry& geometry, bool record);

  // For each slot.
  std::vector<WindowVertex> window;
  std::vector<std::array<float, 4>> positions;
  std::vector<ClipDistances> distances;  ///< Empty if the draw enables no plane.

private:
  void fill_inputs(const DecodedDraw& draw, const VertexBatch& batch);
  void keep_positions(const Pipeline& pipeline, unsigned count);
  void keep_distances(const Pipeline& pipeline, std::size_t first, unsigned count);
  void keep_varyings(const Pipeline& pipeline, std::size_t first, unsigned count, Geometry& geometry);
  const float* output(std::optional<unsigned> port, unsigned component) const;

  Interpreter interpreter_;
};

}  // namespace dtexl::render
