// Reduces the taps of a group of quads to each quad's distinct lines.
#if defined(DTEXL_FOOTPRINT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTEXL_FOOTPRINT_INL_H
#undef DTEXL_FOOTPRINT_INL_H
#else
#define DTEXL_FOOTPRINT_INL_H
#endif

#include <bit>
#include <cstring>
#include <vector>

#include "models/texture/taps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE::texturing {

/// Four vectors of lanes, which turn into four vectors with a whole quad in each lane.
inline constexpr unsigned group_vectors = 4;
inline constexpr unsigned group_quads = vector_lanes;

struct alignas(sizeof(Ints)) GroupLanes {
  std::int32_t lane[group_vectors * vector_lanes];

  HWY_INLINE Ints get(unsigned vector) const { return Load(di, lane + vector * vector_lanes); }
  HWY_INLINE void set(unsigned vector, Ints value) { Store(value, di, lane + vector * vector_lanes); }

  /// Lane q of result i is lane i of quad q.
  HWY_INLINE std::array<Ints, 4> by_quad() const {
    std::array<Ints, 4> corner;
    LoadInterleaved4(di, lane, corner[0], corner[1], corner[2], corner[3]);
    return corner;
  }
};

HWY_INLINE Ints most_in_each_quad(const GroupLanes& lanes) {
  const std::array<Ints, 4> corner = lanes.by_quad();
  return Max(Max(corner[0], corner[1]), Max(corner[2], corner[3]));
}

/// The texels that each lane's pixel covers in the first level that it reads. In a 3D image that is the
/// largest of its projections on the three planes, and in a 1D image the square of its length.
HWY_INLINE Floats covered_area(const TextureState& texture, const SampleRequest& request, unsigned first,
                               const Site& site) {
  const bool fetch = request.mode == LodMode::fetch;
  const Ints level = fetch ? Clamp(site.level, ints(0), ints(texture.levels - 1)) : site.level;
  auto [x, y] = find_gradients(texture, request, first, site.layer);
  if (texture.kind == DTEXL_IMAGE_CUBE && request.mode != LodMode::gradients) {
    for (unsigned axis = 0; axis < 2; ++axis) {  // The other lanes may be on other faces.
      x[axis] = hn::Broadcast<0>(x[axis]);
      y[axis] = hn::Broadcast<0>(y[axis]);
    }
  }
#pragma GCC unroll 3
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axis >= texture.axes || fetch || !request.normalized) break;
    const Floats size = to_floats(look_up(texture, texture.size[axis], level));
    x[axis] *= size;
    y[axis] *= size;
  }
  const auto bounded = [](Floats area) HWY_ATTR { return limit(Abs(area), floats(0), floats(0x1p20F)); };
  if (texture.axes == 1) return Max(bounded(x[0] * x[0]), bounded(y[0] * y[0]));
  const Floats area = bounded(x[0] * y[1] - x[1] * y[0]);
  if (texture.axes == 2) return area;
  return Max(area, Max(bounded(x[0] * y[2] - x[2] * y[0]), bounded(x[1] * y[2] - x[2] * y[1])));
}

/// Four taps in each of two levels for each probe. A 3D image has two slices, but one probe.
inline constexpr unsigned max_taps = 4 * 2 * DTEXL_MAX_ANISOTROPY;

/// What a group of quads has read.
struct Touches {
  std::array<GroupLanes, max_taps> offsets;  ///< `no_texel` where a lane took no part.
  unsigned taps = 0;
  GroupLanes steps;
  GroupLanes areas;  ///< The bits of each covered_area(), which order as the floats do. 0 where inactive.
};

/// Finds the lines of all the quads at once, a quad to a lane, by taking the least that is left in each.
/// There are few distinct lines among many taps, so this beats sorting.
class LineFinder {
public:
  HWY_INLINE explicit LineFinder(Touches& touches) : touches_(touches) {
    for (unsigned tap = 0; tap < touches.taps; ++tap) {
      const std::array<Ints, 4> corner = touches.offsets[tap].by_quad();
#pragma GCC unroll 4
      for (unsigned i = 0; i < 4; ++i) touches.offsets[tap].set(i, hn::ShiftRight<line_shift>(corner[i]));
      last_ = Max(last_, Max(Max(corner[0], corner[1]), Max(corner[2], corner[3])));
    }
    last_ = hn::ShiftRight<line_shift>(last_);
  }

  HWY_INLINE bool done() const { return AllTrue(di, floor_ > last_); }
  HWY_INLINE Ints counts() const { return counts_; }

  /// Counted from the start of the image. Any value for a quad that has no more.
  HWY_INLINE Ints next() {
    // Lines already taken wrap round to huge distances, and so does `no_texel`.
    auto nearest = Set(du, ~0U);
    for (unsigned tap = 0; tap < touches_.taps; ++tap) {
      const GroupLanes& lines = touches_.offsets[tap];
      nearest = Min(nearest, Min(Min(distance(lines, 0), distance(lines, 1)),
                                 Min(distance(lines, 2), distance(lines, 3))));
    }
    const Ints line = floor_ + BitCast(di, nearest);
    const Mask finished = floor_ > last_;
    counts_ += IfThenZeroElse(finished, ints(1));
    floor_ = IfThenElse(finished, floor_, line + ints(1));
    return line;
  }

private:
  static constexpr int line_shift = std::countr_zero(line_bytes);

  HWY_INLINE hn::Vec<WordTag> distance(const GroupLanes& lines, unsigned corner) const {
    return BitCast(du, lines.get(corner) - floor_);
  }

  const Touches& touches_;
  Ints floor_ = ints(0), last_ = ints(no_texel), counts_ = ints(0);
};

/// Uses up `touches`.
HWY_NOINLINE inline void append_footprints(Touches& touches, Line image_line, unsigned quads,
                                           Footprint* footprints, std::vector<Line>& lines) {
  // Each block holds the next four lines of every quad, so a quad is copied out with no branch on its count.
  std::array<GroupLanes, max_taps> blocks;
  unsigned block_count = 0;
  LineFinder finder(touches);
  while (!finder.done()) {
    std::array<Ints, 4> found{ints(0), ints(0), ints(0), ints(0)};
#pragma GCC unroll 4
    for (Ints& line : found) {
      if (!finder.done()) line = finder.next() + ints(image_line);
    }
    StoreInterleaved4(found[0], found[1], found[2], found[3], di, blocks[block_count++].lane);
  }

  const Floats density =
      Sqrt(BitCast(df, most_in_each_quad(touches.areas))) * floats(Footprint::density_unit);
  alignas(sizeof(Ints)) std::int32_t steps[group_quads], counts[group_quads], densities[group_quads];
  Store(most_in_each_quad(touches.steps), di, steps);
  Store(Min(NearestInt(density), ints(255)), di, densities);
  Store(finder.counts(), di, counts);

  std::size_t end = lines.size();
  lines.resize(end + GetLane(SumOfLanes(di, finder.counts())) + 4 * block_count);
  Line* const data = lines.data();
  for (unsigned quad = 0; quad < quads; ++quad) {
    for (unsigned block = 0; block < block_count; ++block) {
      std::memcpy(data + end + 4 * block, blocks[block].lane + 4 * quad, 4 * sizeof(Line));
    }
    footprints[quad] = {static_cast<std::uint32_t>(end), static_cast<std::uint16_t>(counts[quad]),
                        static_cast<std::uint8_t>(steps[quad]), static_cast<std::uint8_t>(densities[quad])};
    end += counts[quad];
  }
  lines.resize(end);
}

}  // namespace dtexl::HWY_NAMESPACE::texturing
HWY_AFTER_NAMESPACE();

#endif
