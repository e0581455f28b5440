#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/render/pipeline.h"
#include "models/render/primitive.h"
#include "models/shader/interpreter.h"

// The vector stages that take a primitive to a tile's buffers, in the order that they run.

namespace dtexl::render {

inline constexpr unsigned block_lanes = 16;

/// 4x4 pixels of a tile. Bit i of a mask is the block's pixel i in Morton order, so each quad has a nibble.
struct Block {
  std::uint16_t first = 0;  ///< The Morton index of its first pixel in the tile.
  std::uint16_t covered = 0;
  std::uint16_t shaded = 0;
};

/// The tile that is being drawn.
struct TileGrid {
  Rect area;  ///< Within the pass.
  int size_px = 0;
  std::vector<float> x, y;  ///< Each pixel's place within the tile, in Morton order.
};

/// Consecutive quads of a batch that come from one primitive.
struct Segment {
  const Primitive* primitive = nullptr;
  unsigned first = 0, end = 0;
};

/// Quads of one draw, in API order, that are shaded together.
struct Batch {
  Lanes x, y;  ///< Within the tile.
  Lanes depth;
  unsigned quads = 0, segment_count = 0;
  std::array<std::uint16_t, batch_quads> pixel{};  ///< The Morton index of each quad's first pixel.
  std::array<QuadMask, batch_quads> live{};
  std::array<Segment, batch_quads> segment_array{};

  std::span<const Segment> segments() const { return {segment_array.data(), segment_count}; }
};

using ColorLanes = std::array<const Lanes*, 4>;

struct ColorSources {
  ColorLanes color;
  ColorLanes second;  ///< For the SRC1 blend factors.
};

/// Lists the blocks in which the primitive covers a pixel, in Morton order, and gives their count.
unsigned cover(const Primitive& primitive, const TileGrid& tile, Block* blocks);

/// Runs the depth and stencil tests, and takes what fails out of `shaded`.
void test_early(const DepthStencil& tests, const Primitive& primitive, const TileGrid& tile,
                std::span<Block> blocks, std::uint32_t* buffer);

/// Fills the fragment program's inputs, and for late Z the batch's depths.
void interpolate(const Pipeline& pipeline, const TileGrid& tile, const float* varyings, Batch& batch,
                 Interpreter& interpreter);

/// These two take what fails out of the batch's live lanes. `stencil` may be null.
void test_alpha(const Pipeline& pipeline, const Lanes& alpha, Batch& batch);
void test_late(const DepthStencil& tests, const Lanes& depth, const Lanes* stencil, Batch& batch,
               std::uint32_t* buffer);

/// Blends quads `first` to `end`, and writes their live lanes. If the write reads the target, no two of
/// them may share a live pixel.
void write_color(const ColorWrite& write, const ColorSources& sources, const Batch& batch, unsigned first,
                 unsigned end, std::uint8_t* buffer);

}  // namespace dtexl::render
