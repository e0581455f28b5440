#pragma once

#include <vector>

#include "models/render/depth_buffer.h"
#include "models/render/fragments.h"
#include "models/render/pass.h"

namespace dtexl::render {

/// Fragments that one tile adds to a query.
struct QueryCount {
  unsigned query = 0;  ///< In DecodedPass::queries.
  std::uint64_t fragments = 0;
};

/// Draws tiles, from their loads to their stores. One thread uses one.
class TileRenderer {
public:
  /// Without `record`, a record gets only its stores and its counts of shaded quads.
  TileRenderer(unsigned tile_px, bool record);

  /// Replaces the contents of `record` and `queries`.
  void render(const DecodedPass& pass, const Geometry& geometry, std::uint32_t tile, TileRecord& record,
              std::vector<QueryCount>& queries);

private:
  void load(const Framebuffer& framebuffer);
  void store(const Framebuffer& framebuffer);
  void rasterize(const Primitive& primitive);
  void apply_patterns(const Primitive& primitive, std::span<Block> blocks) const;
  void add_quads(const Block& block);
  void end_segment(const Primitive& primitive);
  void shade();
  ColorLanes output(unsigned port);
  ColorLanes color_output(unsigned port);
  void write_target(const ColorWrite& write);

  Batch batch_;
  Lanes faded_alpha_;
  bool recording_;
  TileGrid tile_;
  Interpreter interpreter_;
  std::array<std::vector<std::uint32_t>, DTEXL_MAX_COLOR_TARGETS> color_;
  DepthBuffer depth_;
  std::vector<Block> blocks_;
  std::vector<QuadMask> claimed_;  ///< For each quad of the tile; all 0 between uses.
  std::vector<QuadRecord> quads_;  ///< The tile's, and then room that need not be cleared for each tile.
  std::uint32_t quad_count_ = 0;
  std::array<std::uint32_t, batch_quads> quad_records_{};  ///< For each quad of the batch, in `quads_`.
  std::array<Work, batch_quads> work_;

  // Of the tile that is being drawn.
  const Geometry* geometry_ = nullptr;
  const DecodedDraw* draw_ = nullptr;
  const DecodedDraw* bound_ = nullptr;
  TileRecord* record_ = nullptr;
  std::vector<QueryCount>* queries_ = nullptr;
};

}  // namespace dtexl::render
