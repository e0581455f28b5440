#include "models/render/clip.h"

#include <cmath>

namespace dtexl::render {
namespace {

// A vertex that a cut would remove is always flagged first, so every primitive that shares it is cut alike.
// Rounding may leave a cut vertex a little further out, but differences of sub-pixels stay below 2^24.
constexpr float flagged_from_px = 30000;
constexpr double clip_band_px = 31000;
constexpr float placed_up_to_px = 32000;

ClipVertex between(const ClipVertex& inside, const ClipVertex& outside, double fraction) {
  ClipVertex cut;
  const auto mix = [fraction](double from, double to) { return from + fraction * (to - from); };
  for (unsigned i = 0; i < 4; ++i) cut.position[i] = mix(inside.position[i], outside.position[i]);
  for (unsigned i = 0; i < 3; ++i) cut.weights[i] = mix(inside.weights[i], outside.weights[i]);
  return cut;
}

template <class Distance>
void cut(std::vector<ClipVertex>& vertices, std::vector<ClipVertex>& kept, Distance distance) {
  kept.clear();
  const std::size_t count = vertices.size();
  for (std::size_t i = 0; i < count; ++i) {
    const ClipVertex& from = vertices[i];
    const ClipVertex& to = vertices[i + 1 == count ? 0 : i + 1];
    const double here = distance(from);
    const double there = distance(to);
    if (here >= 0) kept.push_back(from);
    if ((here >= 0) == (there >= 0) || (count == 2 && i == 1)) continue;
    if (here >= 0) {
      kept.push_back(between(from, to, here / (here - there)));
    } else {
      kept.push_back(between(to, from, there / (there - here)));
      kept.back().edge = from.edge;
    }
  }
  vertices.swap(kept);
}

}  // namespace

bool project(const std::array<float, 4>& position, const dtexl_raster_state& raster, WindowVertex& vertex) {
  const auto [x, y, z, w] = position;
  vertex.outside = (x < -w) | (x > w) << 1 | (y < -w) << 2 | (y > w) << 3;
  if (!(raster.flags & DTEXL_RASTER_DEPTH_CLAMP)) {
    if (z < (raster.flags & DTEXL_RASTER_HALF_Z ? 0 : -w)) vertex.outside |= outside_near;
    if (z > w) vertex.outside |= outside_far;
  }
  if (!(std::isfinite(x) && std::isfinite(y) && std::isfinite(z) && std::isfinite(w))) {
    vertex.outside |= not_finite;
  }
  vertex.inverse_w = 1 / w;
  const auto to_window = [&](unsigned axis) {
    return position[axis] * vertex.inverse_w * raster.viewport_scale[axis] + raster.viewport_offset[axis];
  };
  const float window_x = to_window(0);
  const float window_y = to_window(1);
  const auto within = [&](float px) {
    return vertex.inverse_w > 0 && std::abs(window_x) < px && std::abs(window_y) < px;
  };
  if (!within(flagged_from_px)) vertex.outside |= outside_guard_band;
  if (!within(placed_up_to_px)) return false;
  const int center = raster.flags & DTEXL_RASTER_INTEGER_CENTERS ? 0 : subpixels / 2;
  vertex.x = static_cast<std::int32_t>(std::lrint(window_x * subpixels)) - center;
  vertex.y = static_cast<std::int32_t>(std::lrint(window_y * subpixels)) - center;
  vertex.z = to_window(2);
  return true;
}

void clip(std::vector<ClipVertex>& vertices, std::vector<ClipVertex>& scratch, std::uint16_t outside,
          const std::array<ClipDistances, 3>& distances, const dtexl_raster_state& raster) {
  const auto cut_to = [&](unsigned axis, double scale, double w_scale) {
    cut(vertices, scratch,
        [=](const ClipVertex& v) { return v.position[axis] * scale + v.position[3] * w_scale; });
  };
  if (outside & outside_near) cut_to(2, 1, raster.flags & DTEXL_RASTER_HALF_Z ? 0 : 1);
  if (outside & outside_far) cut_to(2, -1, 1);
  for (unsigned plane = 0; plane < DTEXL_MAX_CLIP_PLANES; ++plane) {
    if (!(outside & outside_user_plane << plane)) continue;
    cut(vertices, scratch, [&](const ClipVertex& v) {
      return v.weights[0] * distances[0][plane] + v.weights[1] * distances[1][plane] +
             v.weights[2] * distances[2][plane];
    });
  }
  // Opposite sides together also remove all that is behind the eye.
  if (!(outside & outside_guard_band)) return;
  for (unsigned axis = 0; axis < 2; ++axis) {
    for (const double side : {1, -1}) {
      cut_to(axis, side * raster.viewport_scale[axis], clip_band_px + side * raster.viewport_offset[axis]);
    }
  }
}

}  // namespace dtexl::render
