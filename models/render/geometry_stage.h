#pragma once

#include <vector>

#include "models/render/setup.h"
#include "models/render/vertex_stage.h"

namespace dtexl::render {

/// Takes a pass from its draws to its tiles' lists. Keeps its working memory from one pass to the next.
class GeometryStage {
public:
  /// Without `record`, the vertex groups and assembled primitives are left out of the record.
  void run(const DecodedPass& pass, unsigned tile_px, bool record, Geometry& geometry);

private:
  void run_draw(const DecodedDraw& draw, std::uint32_t number, bool record, Geometry& geometry);
  void submit(const Corners& corners, const DecodedDraw& draw, Setup& setup, Geometry& geometry);
  void clip_corners(const Corners& corners, std::span<const WindowVertex> original, const Pipeline& pipeline,
                    Geometry& geometry);

  VertexList list_;
  VertexStage vertices_;
  std::vector<Corners> assembled_;
  std::vector<ClipVertex> clipping_, scratch_;
  std::vector<WindowVertex> clipped_;
};

}  // namespace dtexl::render
