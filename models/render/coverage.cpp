#include "models/render/fragments.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/render/coverage.cpp"
#include <hwy/foreach_target.h>

#include "models/render/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::render::HWY_NAMESPACE {
namespace {

constexpr int region_px = 16;

HWY_ALIGN constexpr std::int32_t cell_x[block_lanes] = {0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3};
HWY_ALIGN constexpr std::int32_t cell_y[block_lanes] = {0, 0, 1, 1, 0, 0, 1, 1, 2, 2, 3, 3, 2, 2, 3, 3};

using EdgeValues = std::array<std::int32_t, 3>;

/// Which of 4x4 cells are within a rectangle of cells, which may reach beyond them.
HWY_INLINE unsigned cells_within(int x0, int y0, int x1, int y1) {
  static constexpr std::array<std::uint16_t, 5> left_of{0, 0x0505, 0x0f0f, 0x5f5f, 0xffff};
  static constexpr std::array<std::uint16_t, 5> above{0, 0x0033, 0x00ff, 0x33ff, 0xffff};
  return left_of[std::min(x1, 4)] & ~left_of[std::max(x0, 0)] & above[std::min(y1, 4)] &
         ~above[std::max(y0, 0)];
}

/// How each edge changes from the first of 4x4 cells to the others.
struct Steps {
  HWY_ALIGN std::int32_t to_cell[3][block_lanes];

  HWY_INLINE explicit Steps(const Primitive& primitive) {
    const Ints d;
    for (unsigned e = 0; e < 3; ++e) {
      for (unsigned i = 0; i < block_lanes; i += hn::Lanes(d)) {
        hn::Store(hn::Add(hn::Mul(hn::Load(d, cell_x + i), hn::Set(d, primitive.edges[e].a)),
                          hn::Mul(hn::Load(d, cell_y + i), hn::Set(d, primitive.edges[e].b))),
                  d, to_cell[e] + i);
      }
    }
  }

  /// The cells where no edge is negative, given the values at the first.
  HWY_INLINE unsigned inside(const EdgeValues& first) const {
    const Ints d;
    unsigned outside = 0;
    for (unsigned i = 0; i < block_lanes; i += hn::Lanes(d)) {
      const auto signs = hn::Or(hn::Or(hn::Add(hn::Load(d, to_cell[0] + i), hn::Set(d, first[0])),
                                       hn::Add(hn::Load(d, to_cell[1] + i), hn::Set(d, first[1]))),
                                hn::Add(hn::Load(d, to_cell[2] + i), hn::Set(d, first[2])));
      outside |= bits_of(d, hn::Lt(signs, hn::Zero(d))) << i;
    }
    return ~outside & 0xffffU;
  }
};

/// Covers the region at (x, y). `part` is the primitive's bounds, measured from there.
HWY_INLINE Block* cover_region(const Primitive& primitive, const Steps& steps, int x, int y, const Rect& part,
                               unsigned first_pixel, Block* out) {
  // An edge changes by less than 2^29 across a region, so a larger value can be cut short and keep its sign.
  constexpr std::int64_t limit = 1 << 30;
  EdgeValues corner{};
  EdgeValues best{};
  for (unsigned e = 0; e < 3; ++e) {
    const Edge& edge = primitive.edges[e];
    corner[e] = static_cast<std::int32_t>(std::clamp(edge.at(x, y), -limit, limit));
    // Blocks are four pixels apart, so the same steps serve for a quarter of the value.
    best[e] = (corner[e] + 3 * (std::max(edge.a, 0) + std::max(edge.b, 0))) >> 2;
  }
  const bool bounded = part.x0 > 0 || part.y0 > 0 || part.x1 < region_px || part.y1 < region_px;
  unsigned touched =
      steps.inside(best) & cells_within(part.x0 >> 2, part.y0 >> 2, (part.x1 + 3) >> 2, (part.y1 + 3) >> 2);
  for (; touched != 0; touched &= touched - 1) {
    const unsigned cell = hwy::Num0BitsBelowLS1Bit_Nonzero32(touched);
    unsigned covered =
        steps.inside({corner[0] + 4 * steps.to_cell[0][cell], corner[1] + 4 * steps.to_cell[1][cell],
                      corner[2] + 4 * steps.to_cell[2][cell]});
    if (bounded) {
      const int left = 4 * cell_x[cell];
      const int top = 4 * cell_y[cell];
      covered &= cells_within(part.x0 - left, part.y0 - top, part.x1 - left, part.y1 - top);
    }
    out->first = first_pixel + cell * block_lanes;
    out->covered = out->shaded = covered;
    out += covered != 0;
  }
  return out;
}

unsigned cover_blocks(const Primitive& primitive, const TileGrid& tile, Block* blocks) {
  const Steps steps(primitive);
  const Rect bounds = primitive.bounds & tile.area;
  const auto region_of = [&tile](int x, int y) {
    return morton_index((x - tile.area.x0) / region_px, (y - tile.area.y0) / region_px);
  };
  Block* end = blocks;
  const unsigned last = region_of(bounds.x1 - 1, bounds.y1 - 1);
  for (unsigned region = region_of(bounds.x0, bounds.y0); region <= last; ++region) {
    const int x = tile.area.x0 + region_px * static_cast<int>(morton_x(region));
    const int y = tile.area.y0 + region_px * static_cast<int>(morton_x(region >> 1));
    const Rect part =
        Rect{bounds.x0 - x, bounds.y0 - y, bounds.x1 - x, bounds.y1 - y} & Rect{0, 0, region_px, region_px};
    if (!part.empty()) end = cover_region(primitive, steps, x, y, part, region * region_px * region_px, end);
  }
  return end - blocks;
}

}  // namespace
}  // namespace dtexl::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl::render {

HWY_EXPORT(cover_blocks);

unsigned cover(const Primitive& primitive, const TileGrid& tile, Block* blocks) {
  return HWY_DYNAMIC_DISPATCH(cover_blocks)(primitive, tile, blocks);
}

}  // namespace dtexl::render
#endif
