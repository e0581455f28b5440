#pragma once

#include <vector>

#include "models/render/amplifier.h"
#include "models/render/setup.h"
#include "models/render/vertex_stage.h"
#include "models/render/window_vertices.h"

namespace dtexl::render {

/// Takes a pass from its draws to its tiles' lists. Keeps its working memory from one pass to the next.
class GeometryStage {
public:
  /// Without `record`, the vertex groups and assembled primitives are left out of the record.
  /// `queries` are the pass's, and take what its primitives add to them.
  void run(const DecodedPass& pass, unsigned tile_px, bool record, Geometry& geometry,
           std::span<QueryResult> queries);

private:
  void assemble_draw(const DecodedDraw& draw);
  void run_draw(const DecodedDraw& draw, std::uint32_t number);
  void amplify(const DecodedDraw& draw, std::uint32_t number, std::uint32_t first_group, Setup& setup);
  void count_and_stream(const DecodedDraw& draw, const OutputTable& vertices,
                        std::span<const Corners> primitives);
  void set_up(const Corners& corners, std::uint32_t id, std::uint32_t last_group, bool drawn, Setup& setup);
  void submit(const Corners& corners, Setup& setup);
  void clip_corners(const Corners& corners, std::span<const WindowVertex> original);

  // Of the pass, and of the draw, that is being run.
  Geometry* geometry_ = nullptr;
  GeometryRecord* record_ = nullptr;  ///< Null if no groups are wanted.
  std::span<QueryResult> queries_;
  std::uint64_t emitted_ = 0;
  const Pipeline* pipeline_ = nullptr;
  unsigned topology_ = 0;  ///< Of what is rasterized.

  VertexList list_;
  std::vector<Corners> assembled_;
  std::vector<std::uint32_t> amplified_;  ///< The slots of each primitive, as a geometry program takes them.
  VertexStage vertex_stage_;
  OutputTable shaded_;
  Amplifier amplifier_;
  Outputs batch_;
  WindowVertices vertices_;
  std::vector<ClipVertex> clipping_, scratch_;
  std::vector<WindowVertex> clipped_;
};

}  // namespace dtexl::render
