#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/base/units.h"
#include "models/shader/work.h"

// What the renderer tells the timed units: what happened, never when.
// Nothing here depends on the scheduler, the caches or the barriers.

namespace dtexl {

struct ProgramRecord {
  AddressRange code;  ///< What the instruction cache fetches.
  unsigned registers = 0;
  unsigned instructions = 0;
  unsigned compound_instructions = 0;
};

/// What a draw's quads do to the attachments.
struct SurfaceUse {
  bool reads_depth = false;         ///< Depth here includes stencil.
  bool writes_if_passed = false;    ///< Depth, in fragments that pass every test.
  bool writes_if_failed = false;    ///< Stencil, in fragments that may have failed one.
  std::uint8_t written_colors = 0;  ///< A bit for each target.
  std::uint8_t read_colors = 0;     ///< Those of them that it blends with, or has some channels masked.
};

struct DrawRecord {
  ProgramRecord vertex, fragment, geometry;
  /// It writes depth from its shader, or may discard (alpha test included) while it writes depth or stencil.
  bool late_z = false;
  bool utility = false;  ///< A clear or a blit.
  std::uint32_t primitive_bytes =
      0;  ///< A set-up primitive in the parameter buffer: 16 B a vector of each vertex.
  SurfaceUse surfaces;
};

/// Up to four vertices of one draw. A draw shades each distinct vertex of an instance once, in order of first
/// use. Or, with no vertices, up to four primitives for the draw's geometry program.
struct VertexGroup {
  std::uint32_t draw = 0;
  /// Lines of GeometryRecord::fetches: the indices read since the last group, and these vertices' attributes.
  /// A draw's first group also reads its descriptions and constants.
  std::uint32_t first_fetch = 0;
  std::uint32_t fetch_count = 0;
  std::uint32_t vertices = 0;
  std::uint32_t after = 0;  ///< It starts only once this many groups have been shaded.
  Work work;
};

/// A point, line or triangle as assembled, or as a geometry program emits it.
struct AssembledPrimitive {
  std::uint32_t last_group = 0;  ///< The latest vertex group that it needs.
  std::uint32_t survivors = 0;   ///< How many BinnedPrimitives it became: 0 if culled, several if clipped.
};

struct BinnedPrimitive {
  std::uint32_t draw = 0;
  std::uint32_t first_tile = 0;  ///< In GeometryRecord::tiles.
  std::uint32_t tile_count = 0;  ///< At least 1.
};

/// A pass's geometry, in API order.
struct GeometryRecord {
  std::vector<DrawRecord> draws;
  std::vector<VertexGroup> groups;
  std::vector<Line> fetches;
  WorkLog log;
  std::vector<AssembledPrimitive> assembled;
  std::vector<BinnedPrimitive> binned;
  std::vector<std::uint32_t> tiles;          ///< Tile numbers: row * columns + column.
  std::vector<AddressRange> streamed;        ///< What transform feedback writes, in order.
  std::vector<std::uint8_t> streamed_bytes;  ///< Of each of those ranges in turn.
};

struct QuadRecord {
  std::uint8_t x = 0, y = 0;  ///< In quads, within the tile.
  QuadMask shaded = 0;        ///< Covered, and not rejected by early Z. If 0, the quad is not shaded.
  QuadMask passed = 0;        ///< Passed every test.
  Work work;
};

/// One entry of a tile's list.
struct TilePrimitive {
  std::uint32_t binned = 0;      ///< In GeometryRecord::binned.
  std::uint32_t quad_count = 0;  ///< Quads with a covered pixel; may be 0.
};

/// The bytes that one line of a surface has in one tile, and the rectangle of the tile's pixels that they
/// hold.
struct SurfaceSpan {
  Address address = 0;
  std::uint8_t size = 0;
  std::uint8_t x = 0, y = 0, width = 0, height = 0;
};

struct SurfaceTraffic {
  std::vector<SurfaceSpan> loads;
  std::vector<SurfaceSpan> stores;
  std::vector<std::uint8_t> bytes;  ///< Store i's bytes start at i * line_bytes.
};

/// Some of the quads that one draw shades.
struct ShadedQuads {
  std::uint32_t draw = 0;
  std::uint32_t count = 0;
};

struct TileRecord {
  std::uint32_t tile = 0;
  std::vector<TilePrimitive> primitives;  ///< Every primitive binned to the tile, in API order.
  std::vector<QuadRecord> quads;  ///< By primitive, and in Morton order (x in the low bit) within each.
  WorkLog log;
  SurfaceTraffic color;             ///< All colour targets.
  SurfaceTraffic depth;             ///< Depth and stencil.
  std::vector<ShadedQuads> shaded;  ///< Only in a record that has no primitives, quads or log.
};

/// The new value of a query, or of a stream buffer's position.
struct QueryResult {
  Address address = 0;
  std::uint64_t value = 0;
};

}  // namespace dtexl
