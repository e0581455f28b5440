#include "models/render/setup.h"

#include <bit>
#include <cmath>
#include <utility>

namespace dtexl::render {
namespace {

constexpr float max_size_px = 2048;

/// Twice the area; positive if the corners run clockwise as displayed.
std::int64_t cross(const WindowVertex& v0, const WindowVertex& v1, const WindowVertex& v2) {
  return std::int64_t{v1.x - v0.x} * (v2.y - v0.y) - std::int64_t{v2.x - v0.x} * (v1.y - v0.y);
}

/// The first pixel whose centre is at or after a sub-pixel position.
int pixel_from(int position) { return (position + subpixels - 1) >> subpixel_bits; }

/// The pixels whose centres lie within `reach` of the box around some points.
Rect pixels_around(std::initializer_list<int> x, std::initializer_list<int> y, int reach) {
  return {pixel_from(std::min(x) - reach), pixel_from(std::min(y) - reach),
          pixel_from(std::max(x) + reach + 1), pixel_from(std::max(y) + reach + 1)};
}

float clamp_size(float size) { return size > 1 ? std::min(size, max_size_px) : 1; }

/// A value's change for each sub-pixel.
struct Slope {
  double x = 0, y = 0;
};

Plane make_plane(const Primitive& primitive, const WindowVertex& vertex, double at_vertex, Slope slope) {
  const double at_origin = at_vertex + slope.x * (primitive.origin_x * subpixels - vertex.x) +
                           slope.y * (primitive.origin_y * subpixels - vertex.y);
  return {static_cast<float>(at_origin), static_cast<float>(slope.x * subpixels),
          static_cast<float>(slope.y * subpixels)};
}

/// Of the weights of corners 1 and 2, and of depth.
std::array<Slope, 3> triangle_slopes(const WindowVertex& v0, const WindowVertex& v1, const WindowVertex& v2) {
  const std::int64_t area = cross(v0, v1, v2);
  const double scale = area == 0 ? 0 : 1 / static_cast<double>(area);
  const Slope first{(v2.y - v0.y) * scale, (v0.x - v2.x) * scale};
  const Slope second{(v0.y - v1.y) * scale, (v1.x - v0.x) * scale};
  const double rise1 = double{v1.z} - v0.z;
  const double rise2 = double{v2.z} - v0.z;
  return {first, second, {first.x * rise1 + second.x * rise2, first.y * rise1 + second.y * rise2}};
}

/// Going in `direction` along a line's major axis, the first pixel whose diamond a point has not yet left.
int next_diamond(int major, int minor, int direction) {
  constexpr int half = subpixels / 2;
  const int pixel = (major + half) >> subpixel_bits;
  const int past_center = (major - pixel * subpixels) * direction;
  const int beside_center = ((minor + half) & (subpixels - 1)) - half;
  const bool left = past_center > 0 && past_center + std::abs(beside_center) >= half;
  return left ? pixel + direction : pixel;
}

}  // namespace

void Setup::add(std::span<const WindowVertex> vertices) {
  if (vertices.size() > 2) {
    polygon(vertices);
  } else if (vertices.size() == 2) {
    line(vertices[0], vertices[1], false, 0);
  } else if (vertices.size() == 1) {
    point(vertices[0], false, 0);
  }
}

void Setup::polygon(std::span<const WindowVertex> vertices) {
  const dtexl_raster_state& raster = pipeline_.state.raster;
  const WindowVertex* v = vertices.data();
  const std::size_t count = vertices.size();
  std::int64_t area = 0;
  for (std::size_t i = 1; i + 1 < count; ++i) area += cross(v[0], v[i], v[i + 1]);
  const bool back = area == 0 || (area < 0) != pipeline_.has(DTEXL_RASTER_FRONT_CCW);
  if (raster.cull & (back ? DTEXL_CULL_BACK : DTEXL_CULL_FRONT)) return;

  const unsigned fill = back ? raster.fill_back : raster.fill_front;
  if (fill == DTEXL_FILL_SOLID) {
    for (std::size_t i = 1; i + 1 < count; ++i) {
      // Snapping can turn over a sliver of a clipped polygon; its neighbours then cover it.
      const std::int64_t part = cross(v[0], v[i], v[i + 1]);
      if (part > 0 && area > 0) triangle(&v[0], &v[i], &v[i + 1], back);
      if (part < 0 && area < 0) triangle(&v[0], &v[i + 1], &v[i], back);
    }
    return;
  }
  const bool lines = fill == DTEXL_FILL_LINES;
  const bool offset = pipeline_.has(lines ? DTEXL_RASTER_OFFSET_LINES : DTEXL_RASTER_OFFSET_POINTS);
  const double bias = offset ? depth_offset(v[0], v[count / 3], v[2 * count / 3]) : 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!v[i].edge) continue;
    if (lines) {
      line(v[i], v[(i + 1) % count], back, bias);
    } else if (!(v[i].outside & outside_sides)) {
      point(v[i], back, bias);
    }
  }
}

void Setup::triangle(const WindowVertex* v0, const WindowVertex* v1, const WindowVertex* v2, bool back) {
  const Rect bounds =
      pixels_around({v0->x, v1->x, v2->x}, {v0->y, v1->y, v2->y}, 0) & pipeline_.viewport & pipeline_.scissor;
  if (bounds.empty()) return;
  // Starting from the top corner gives the same depths in whatever order a draw lists the three.
  const auto height = [](const WindowVertex* v) { return std::int64_t{v->y} * (1LL << 32) + v->x; };
  while (height(v1) < height(v0) || height(v2) < height(v0)) v0 = std::exchange(v1, std::exchange(v2, v0));

  Primitive primitive = start(*v0, *v1, *v2, back);
  primitive.bounds = bounds;
  primitive.edges = {edge(v0->x, v0->y, v1->x, v1->y), edge(v1->x, v1->y, v2->x, v2->y),
                     edge(v2->x, v2->y, v0->x, v0->y)};
  const auto [first, second, depth] = triangle_slopes(*v0, *v1, *v2);
  const double bias = pipeline_.has(DTEXL_RASTER_OFFSET_SOLID) ? depth_offset(*v0, *v1, *v2) : 0;
  primitive.weights = {make_plane(primitive, *v0, 0, first), make_plane(primitive, *v0, 0, second)};
  primitive.depth = make_plane(primitive, *v0, v0->z + bias, depth);
  primitive.polygon_stipple = pipeline_.has(DTEXL_RASTER_POLYGON_STIPPLE);
  geometry_.bin(primitive);
}

// A line is a band between two edges, cut off along its major axis by its bounds.
void Setup::line(const WindowVertex& from, const WindowVertex& to, bool back, double depth_offset) {
  const dtexl_raster_state& raster = pipeline_.state.raster;
  const int dx = to.x - from.x;
  const int dy = to.y - from.y;
  if (dx == 0 && dy == 0) return;
  const bool x_major = std::abs(dx) >= std::abs(dy);
  const int run = x_major ? dx : dy;
  const int direction = run > 0 ? 1 : -1;
  const auto diamond = [&](const WindowVertex& v) {
    return x_major ? next_diamond(v.x, v.y, direction) : next_diamond(v.y, v.x, direction);
  };
  const int first = diamond(from);
  const int pixels = (diamond(to) - first) * direction + pipeline_.has(DTEXL_RASTER_LINE_LAST_PIXEL);

  Stroke stroke{.smooth = pipeline_.has(DTEXL_RASTER_LINE_SMOOTH)};
  if (pipeline_.has(DTEXL_RASTER_LINE_STIPPLE)) {
    stroke.pattern = raster.line_stipple_pattern;
    stroke.repeat = raster.line_stipple_repeat;
    stroke.count = stipple_count_ - first * direction;
    (x_major ? stroke.count_per_x : stroke.count_per_y) = direction;
    stipple_count_ = (stipple_count_ + std::max(pixels, 0)) % (16 * stroke.repeat);
  }

  const float width = clamp_size(raster.line_width);
  int reach = static_cast<int>(std::lround(width)) * subpixels / 2;  // along the minor axis
  const int spill = reach >> subpixel_bits;
  if (stroke.smooth) {
    const double length = std::sqrt(static_cast<double>(dx) * dx + static_cast<double>(dy) * dy);
    stroke.center_x = (from.x + to.x) / (2.0 * subpixels);
    stroke.center_y = (from.y + to.y) / (2.0 * subpixels);
    stroke.along_x = dx / length;
    stroke.along_y = dy / length;
    stroke.half_length = length / (2 * subpixels);
    stroke.half_width = width / 2;
    reach = static_cast<int>((width + 1) / 2 * subpixels * length / std::abs(run)) + 1;
  }

  Primitive primitive = start(from, to, from, back);
  Rect& bounds = primitive.bounds;
  bounds = pixels_around({from.x, to.x}, {from.y, to.y}, reach + subpixels);
  if (!stroke.smooth) {
    const int low = direction > 0 ? first : first - pixels + 1;
    (x_major ? bounds.x0 : bounds.y0) = low;
    (x_major ? bounds.x1 : bounds.y1) = low + pixels;
  }
  bounds = bounds & pipeline_.scissor;
  // The viewport stands in for clipping. A line that needs none keeps the pixels that spill over its edge.
  if ((from.outside | to.outside) & outside_sides) {
    const Rect& view = pipeline_.viewport;
    bounds = bounds & (x_major ? Rect{view.x0, view.y0 - spill, view.x1, view.y1 + spill}
                               : Rect{view.x0 - spill, view.y0, view.x1 + spill, view.y1});
  }

  const int left_x = x_major ? 0 : reach * direction;
  const int left_y = x_major ? -reach * direction : 0;
  primitive.edges[0] = edge(from.x + left_x, from.y + left_y, to.x + left_x, to.y + left_y);
  primitive.edges[1] = edge(to.x - left_x, to.y - left_y, from.x - left_x, from.y - left_y);
  const Slope along = x_major ? Slope{1.0 / run, 0} : Slope{0, 1.0 / run};
  const double rise = double{to.z} - from.z;
  primitive.weights[0] = make_plane(primitive, from, 0, along);
  primitive.depth = make_plane(primitive, from, from.z + depth_offset, {along.x * rise, along.y * rise});
  bin(primitive, stroke);
}

void Setup::point(const WindowVertex& vertex, bool back, double depth_offset) {
  const bool sprite = pipeline_.has(DTEXL_RASTER_POINT_SPRITES);
  Stroke stroke{.smooth = !sprite && pipeline_.has(DTEXL_RASTER_POINT_SMOOTH), .round = true};
  float size = clamp_size(vertex.point_size);
  if (!sprite && !stroke.smooth) size = std::round(size);
  const auto side = static_cast<int>(std::lrint(size * subpixels));

  Primitive primitive = start(vertex, vertex, vertex, back);
  primitive.point = true;
  if (stroke.smooth) {
    stroke.center_x = static_cast<float>(vertex.x) / subpixels;
    stroke.center_y = static_cast<float>(vertex.y) / subpixels;
    stroke.half_width = size / 2;
    primitive.bounds = pixels_around({vertex.x}, {vertex.y}, (side + subpixels) / 2);
  } else {
    // A sprite follows the fill rule. OpenGL's plain points round the other way on a tie.
    const bool bottom_rule = pipeline_.has(DTEXL_RASTER_BOTTOM_EDGE_RULE);
    const int x = vertex.x - side / 2 + !sprite;
    const int y = vertex.y - side / 2 + (sprite == bottom_rule);
    primitive.bounds = {pixel_from(x), pixel_from(y), pixel_from(x + side), pixel_from(y + side)};
  }
  primitive.bounds = primitive.bounds & pipeline_.scissor;
  const double down = pipeline_.has(DTEXL_RASTER_SPRITE_ORIGIN_BOTTOM) ? -1 : 1;
  primitive.weights = {make_plane(primitive, vertex, 0.5, {1.0 / side, 0}),
                       make_plane(primitive, vertex, 0.5, {0, down / side})};
  primitive.depth = make_plane(primitive, vertex, vertex.z + depth_offset, {});
  bin(primitive, stroke);
}

Primitive Setup::start(const WindowVertex& v0, const WindowVertex& v1, const WindowVertex& v2,
                       bool back) const {
  return {.origin_x = static_cast<std::int16_t>(std::clamp(v0.x >> subpixel_bits, 0, pipeline_.area.x1)),
          .origin_y = static_cast<std::int16_t>(std::clamp(v0.y >> subpixel_bits, 0, pipeline_.area.y1)),
          .inverse_w = {v0.inverse_w, v1.inverse_w, v2.inverse_w},
          .varyings = {v0.varyings, v1.varyings, v2.varyings},
          .flat_varyings = flat_varyings_,
          .draw = draw_,
          .id = id_,
          .back = back};
}

// The inside is on the right, as displayed, of the way from the first point to the second.
Edge Setup::edge(std::int64_t x0, std::int64_t y0, std::int64_t x1, std::int64_t y1) const {
  const std::int64_t a = y0 - y1;
  const std::int64_t b = x1 - x0;
  const bool owns_ties = a != 0 ? a > 0 : (b < 0) == pipeline_.has(DTEXL_RASTER_BOTTOM_EDGE_RULE);
  // Pixels are whole multiples of a sub-pixel apart, so dropping c's low bits changes no sign.
  return {static_cast<std::int32_t>(a), static_cast<std::int32_t>(b),
          (-a * x0 - b * y0 - !owns_ties) >> subpixel_bits};
}

double Setup::depth_offset(const WindowVertex& v0, const WindowVertex& v1, const WindowVertex& v2) const {
  const dtexl_raster_state& raster = pipeline_.state.raster;
  // Two steps of a fixed-point buffer, because a float depth near 1 is itself only good to one.
  double unit = 0;
  if (pipeline_.tests.scale != 0) {
    unit = 2.0 / pipeline_.tests.scale;
  } else {
    const float largest = std::max({std::abs(v0.z), std::abs(v1.z), std::abs(v2.z)});
    unit = std::bit_cast<float>(std::bit_cast<std::uint32_t>(largest) & 0x7f800000U) * 0x1p-23;
  }
  const Slope slope = triangle_slopes(v0, v1, v2)[2];
  const double steepest = std::max(std::abs(slope.x), std::abs(slope.y)) * subpixels;
  const double offset = raster.offset_units * unit + raster.offset_scale * steepest;
  if (raster.offset_clamp > 0) return std::min<double>(offset, raster.offset_clamp);
  if (raster.offset_clamp < 0) return std::max<double>(offset, raster.offset_clamp);
  return offset;
}

void Setup::bin(Primitive& primitive, const Stroke& stroke) {
  if (stroke.smooth || stroke.pattern != 0xffff) primitive.stroke = geometry_.strokes.size();
  const std::size_t binned = geometry_.primitives.size();
  geometry_.bin(primitive);
  if (primitive.stroke != Primitive::no_stroke && geometry_.primitives.size() > binned) {
    geometry_.strokes.push_back(stroke);
  }
}

}  // namespace dtexl::render
