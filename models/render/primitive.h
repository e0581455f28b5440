#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "models/render/record.h"
#include "models/render/rect.h"

namespace dtexl::render {

/// Pixel (x, y) is inside if a * x + b * y + c >= 0. The fill rule is folded into c.
struct Edge {
  std::int32_t a = 0, b = 0;
  std::int64_t c = 0;

  std::int64_t at(int x, int y) const { return std::int64_t{a} * x + std::int64_t{b} * y + c; }

  /// The largest value over a rectangle's pixels.
  std::int64_t best(const Rect& rect) const {
    return at(a > 0 ? rect.x1 - 1 : rect.x0, b > 0 ? rect.y1 - 1 : rect.y0);
  }
};

/// A value that is linear in the pixel's distance from its primitive's origin.
struct Plane {
  float at_origin = 0, per_x = 0, per_y = 0;
};

/// What a stippled line, or a smooth point or line, needs beyond its edges.
struct Stroke {
  bool smooth = false, round = false;
  float center_x = 0, center_y = 0;
  float along_x = 0, along_y = 0;  ///< A unit vector.
  float half_length = 0, half_width = 0;

  std::uint16_t pattern = 0xffff, repeat = 1;
  int count = 0, count_per_x = 0, count_per_y = 0;  ///< The stipple counter, from pixel (0, 0).

  /// How much of a pixel it covers, from 0 to 1.
  float coverage(int x, int y) const;
};

/// A point, line or triangle, ready to rasterize: the pixels of `bounds` that are inside all its edges.
struct Primitive {
  static constexpr std::uint32_t no_stroke = ~0U;

  std::array<Edge, 3> edges;
  Rect bounds;
  /// Near the primitive, for precision, and the same in every tile and draw, for invariance.
  std::int16_t origin_x = 0, origin_y = 0;
  Plane depth;
  std::array<Plane, 2> weights;  ///< Of corners 1 and 2, on the screen. For a point, its sprite coordinates.
  std::array<float, 3> inverse_w{};
  std::array<std::uint32_t, 3> varyings{};  ///< Where each corner's values start in Geometry::varyings.
  std::uint32_t flat_varyings = 0;
  std::uint32_t draw = 0, id = 0;
  std::uint32_t stroke = no_stroke;  ///< In Geometry::strokes.
  bool back = false, point = false, polygon_stipple = false;
};

/// What the geometry stage leaves for the tiles.
struct Geometry {
  GeometryRecord record;
  std::vector<Primitive> primitives;  ///< One for each of record.binned.
  std::vector<Stroke> strokes;
  std::vector<float> varyings;

  int tile_shift = 0;
  int columns = 0, rows = 0;
  std::vector<std::uint32_t> lists;        ///< The primitives of every tile, one tile after another.
  std::vector<std::uint32_t> list_starts;  ///< For each tile, and then the end.

  /// Empties everything, keeping the memory.
  void reset(const Rect& area, unsigned tile_px);

  /// Adds the primitive to each tile that it overlaps; drops it if there is none.
  void bin(const Primitive& primitive);

  /// Makes the lists, once all is binned.
  void sort_by_tile();

  /// Adds room for this many values, and gives the place of the first.
  std::uint32_t add_varyings(std::size_t count);
};

}  // namespace dtexl::render
