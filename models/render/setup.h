#pragma once

#include <span>

#include "models/render/clip.h"
#include "models/render/pipeline.h"
#include "models/render/primitive.h"

namespace dtexl::render {

/// Culls clipped primitives of one draw, finds their edges and planes, and bins them.
class Setup {
public:
  Setup(const Pipeline& pipeline, std::uint32_t draw, Geometry& geometry)
      : pipeline_(pipeline), draw_(draw), geometry_(geometry) {}

  /// Precedes each assembled primitive.
  void begin(std::uint32_t id, std::uint32_t flat_varyings, bool restarts_stipple) {
    id_ = id;
    flat_varyings_ = flat_varyings;
    if (restarts_stipple) stipple_count_ = 0;
  }

  /// One vertex is a point, two a line, and more a convex polygon.
  void add(std::span<const WindowVertex> vertices);

private:
  void polygon(std::span<const WindowVertex> vertices);
  void triangle(const WindowVertex* v0, const WindowVertex* v1, const WindowVertex* v2, bool back);
  void line(const WindowVertex& from, const WindowVertex& to, bool back, double depth_offset);
  void point(const WindowVertex& vertex, bool back, double depth_offset);
  Primitive start(const WindowVertex& v0, const WindowVertex& v1, const WindowVertex& v2, bool back) const;
  Edge edge(std::int64_t x0, std::int64_t y0, std::int64_t x1, std::int64_t y1) const;
  double depth_offset(const WindowVertex& v0, const WindowVertex& v1, const WindowVertex& v2) const;
  void bin(Primitive& primitive, const Stroke& stroke);

  const Pipeline& pipeline_;
  std::uint32_t draw_;
  Geometry& geometry_;
  std::uint32_t id_ = 0, flat_varyings_ = 0;
  int stipple_count_ = 0;
};

}  // namespace dtexl::render
