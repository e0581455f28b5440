// From a site to the addresses and weights of the texels that it reads in one level and slice.
#if defined(DTEXL_TAPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTEXL_TAPS_INL_H
#undef DTEXL_TAPS_INL_H
#else
#define DTEXL_TAPS_INL_H
#endif

#include "models/texture/site-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE::texturing {

/// The offset of a tap that reads no texel: on the border, past a cube's corner, or a fetch out of range.
inline constexpr std::int32_t no_texel = -1;

struct Taps {
  std::array<Ints, 4> offset;    ///< In bytes from the start of the image, in the order of a quad.
  std::array<Floats, 2> weight;  ///< Of the right column and of the bottom row.
  Floats slice_weight;
};

/// Each lane's entry. Permutes are far quicker than a gather.
HWY_INLINE Ints look_up(const TextureState& texture, const PerLevel& table, Ints level) {
  const auto index = IndicesFromVec(di, level & ints(vector_lanes - 1));
  Ints entry = TableLookupLanes(LoadU(di, table.data()), index);
  for (unsigned first = vector_lanes; first < table.size() && first < texture.levels; first += vector_lanes) {
    entry = IfThenElse(level < ints(first), entry, TableLookupLanes(LoadU(di, &table[first]), index));
  }
  return entry;
}

/// Negative where `index` is not from 0 to size - 1.
HWY_INLINE Ints outside(Ints index, Ints size) { return index | (size - ints(1) - index); }

/// The layout of each lane's level: dtexl_column_offset() and dtexl_row_offset() on vectors.
/// With `in_blocks`, a texel's offset is that of its compressed block.
template <bool in_blocks>
class Level {
public:
  HWY_INLINE Level(const TextureState& texture, Ints level)
      : texture_(texture), level_(level), block_mask_(get(ordering().block_mask)) {}

  HWY_INLINE Ints size(unsigned axis) const { return get(texture_.size[axis]); }

  HWY_INLINE Ints layer_offset(Ints layer) const {
    return get(ordering().offset) + layer * get(ordering().layer_bytes);
  }

  HWY_INLINE Ints axis_offset(unsigned axis, Ints index) const {
    alignas(16) static constexpr std::uint8_t spread_nibble[16] = {0,  1,  4,  5,  16, 17, 20, 21,
                                                                   64, 65, 68, 69, 80, 81, 84, 85};
    if constexpr (in_blocks) {
      index =
          hn::ShiftRight<TextureState::blocks_per_texel_bits>(index * ints(texture_.blocks_per_texel[axis]));
    }
    const Ints in_block = index & block_mask_;
    const Ints nibbles = (in_block | hn::ShiftLeft<4>(in_block)) & ints(0x0f0f);
    const Ints spread =
        TableLookupBytes(LoadDup128(hn::Repartition<std::uint8_t, IntTag>{}, spread_nibble), nibbles);
    return (index - in_block) * get(ordering().stride[axis]) +
           ShiftLeftSame(spread, ordering().element_shift + axis);
  }

  HWY_INLINE Ints texel_offset(Ints x, Ints y, Ints layer) const {
    return layer_offset(layer) + axis_offset(0, x) + axis_offset(1, y);
  }

private:
  HWY_INLINE const Ordering& ordering() const { return in_blocks ? texture_.of_blocks : texture_.of_texels; }
  HWY_INLINE Ints get(const PerLevel& table) const { return look_up(texture_, table, level_); }

  const TextureState& texture_;
  Ints level_, block_mask_;
};

/// Two neighbours along an axis, and the weight of the second. A lane that does not filter has one, twice.
struct Span {
  std::array<Ints, 2> index;
  Floats weight;
};

HWY_INLINE Span span_at(const WeightGrid& grid, Floats position, Ints linear) {
  const Ints fixed_point = NearestInt(position * floats(grid.one)) - ints(grid.half);
  const Ints first =
      IfVecThenElse(linear, ShiftRightSame(fixed_point, grid.bits), NearestInt(Floor(position)));
  return {{first, first - linear}, weight_of(grid, fixed_point & linear)};
}

HWY_INLINE Span repeat(const WeightGrid& grid, bool mirrored, Floats position, Ints size, Ints linear) {
  const Ints period = mirrored ? size + size : size;
  const Floats length = to_floats(period);
  Span span =
      span_at(grid, limit(position - Floor(position / length) * length, floats(-0.5F), length), linear);
#pragma GCC unroll 2
  for (Ints& index : span.index) {
    index = IfThenZeroElse(index == period, index + (BroadcastSignBit(index) & period));
    if (mirrored) index = Min(index, period - ints(1) - index);
  }
  return span;
}

/// `position` is in texels, and may be anything. An index outside the level stands for the border.
HWY_INLINE Span wrap(const WeightGrid& grid, std::uint8_t mode, Floats position, Ints size, Ints linear) {
  if (mode == DTEXL_WRAP_REPEAT) return repeat(grid, false, position, size, linear);
  if (mode == DTEXL_WRAP_MIRROR_REPEAT) return repeat(grid, true, position, size, linear);

  const bool mirrored = mode >= DTEXL_WRAP_MIRROR_CLAMP;
  const bool to_border = mode == DTEXL_WRAP_CLAMP_TO_BORDER || mode == DTEXL_WRAP_MIRROR_CLAMP_TO_BORDER;
  const bool to_edge = mode == DTEXL_WRAP_CLAMP_TO_EDGE || mode == DTEXL_WRAP_MIRROR_CLAMP_TO_EDGE;
  const Floats margin = floats(to_border ? 1 : 0), reach = to_floats(size) + margin;
  Span span = span_at(grid, limit(position, Neg(mirrored ? reach : margin), reach), linear);
  const Ints minus_border = to_border ? ints(-1) : to_edge ? ints(0) : linear;
#pragma GCC unroll 2
  for (Ints& index : span.index) {
    if (mirrored) index ^= BroadcastSignBit(index);
    index = Clamp(index, minus_border, size - ints(1) - minus_border);
  }
  return span;
}

/// One bilinear sample of the several that a lane may average.
struct Pass {
  unsigned probe, level, slice;
};

HWY_INLINE Span find_span(const TextureState& texture, const SampleRequest& request, const Site& site,
                          const Pass& pass, unsigned axis, Ints size) {
  if (axis >= texture.axes) return {{ints(0), ints(0)}, floats(0)};
  Floats position = site.coord[axis];
  if (texture.sampler.max_anisotropy > 1) {
    position += site.probe_step[axis] * (floats(pass.probe + 0.5F) - site.probes * floats(0.5F));
  }
  if (request.normalized) position *= to_floats(size);
  if (request.offset[axis] != 0) position += floats(request.offset[axis]);
  return wrap(texture.weights, texture.sampler.wrap[axis], position, size, site.linear);
}

/// Corrects the taps that fall outside their face.
template <bool in_blocks>
HWY_NOINLINE void cross_cube_edges(const Level<in_blocks>& level, Ints face, const Span& x, const Span& y,
                                   Taps& taps) {
  const Ints size = level.size(0);
  for (unsigned tap = 0; tap < 4; ++tap) {
    if (AllFalse(di, taps.offset[tap] == ints(no_texel))) continue;
    const CubeTexel texel = fold_over_edge({face, x.index[tap % 2], y.index[tap / 2]}, size);
    taps.offset[tap] = level.texel_offset(texel.x, texel.y, texel.face) |
                       BroadcastSignBit(outside(texel.x, size) | outside(texel.y, size));
  }
}

/// With one tap, no lane may be linear.
template <unsigned tap_count, bool in_blocks>
HWY_INLINE void find_filtered_taps(const TextureState& texture, const SampleRequest& request,
                                   const Site& site, const Pass& pass, Taps& taps) {
  const Level<in_blocks> level(texture, Min(site.level + ints(pass.level), ints(texture.levels - 1)));
  const Ints width = level.size(0), height = level.size(1);
  const Span x = find_span(texture, request, site, pass, 0, width);
  const Span y = find_span(texture, request, site, pass, 1, height);
  taps.weight = {x.weight, y.weight};

  Ints layer = site.layer;
  taps.slice_weight = floats(1);
  if (texture.axes == 3) {
    const Span z = find_span(texture, request, site, pass, 2, level.size(2));
    layer = z.index[pass.slice];
    taps.slice_weight = pass.slice == 0 ? floats(1) - z.weight : z.weight;
  }

  // The compiler shares each row and column between the two taps that lie on it.
#pragma GCC unroll 4
  for (unsigned tap = 0; tap < tap_count; ++tap) {
    taps.offset[tap] = level.texel_offset(x.index[tap % 2], y.index[tap / 2], layer);
  }
  if (!texture.leaves_image) return;
#pragma GCC unroll 4
  for (unsigned tap = 0; tap < tap_count; ++tap) {
    taps.offset[tap] |= BroadcastSignBit(outside(x.index[tap % 2], width) |
                                         outside(y.index[tap / 2], height) | outside(layer, level.size(2)));
  }
  if (tap_count > 1 && texture.sampler.seamless_cube != 0) {
    cross_cube_edges(Level(level), layer, Span(x), Span(y), taps);  // Copies keep the originals in registers.
  }
}

template <bool in_blocks>
HWY_INLINE void find_fetched_tap(const TextureState& texture, const SampleRequest& request, const Site& site,
                                 Taps& taps) {
  const Level<in_blocks> level(texture, site.level);
  std::array<Ints, 3> index{ints(0), ints(0), site.layer};
  Ints missing = outside(site.level, ints(texture.levels));
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (axis < texture.axes) index[axis] = BitCast(di, site.coord[axis]) + ints(request.offset[axis]);
    missing |= outside(index[axis], level.size(axis));
  }
  taps.offset[0] = level.texel_offset(index[0], index[1], index[2]) | BroadcastSignBit(missing);
  taps.slice_weight = floats(1);
}

template <unsigned tap_count, bool in_blocks>
HWY_INLINE void find_taps(const TextureState& texture, const SampleRequest& request, const Site& site,
                          const Pass& pass, Taps& taps) {
  if (tap_count == 1 && request.mode == LodMode::fetch) {
    find_fetched_tap<in_blocks>(texture, request, site, taps);
  } else {
    find_filtered_taps<tap_count, in_blocks>(texture, request, site, pass, taps);
  }
}

}  // namespace dtexl::HWY_NAMESPACE::texturing
HWY_AFTER_NAMESPACE();

#endif
