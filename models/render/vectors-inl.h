// What the fragment stages share. Highway includes this once for each target.
#if defined(DTEXL_MODELS_RENDER_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTEXL_MODELS_RENDER_VECTORS_INL_H
#undef DTEXL_MODELS_RENDER_VECTORS_INL_H
#else
#define DTEXL_MODELS_RENDER_VECTORS_INL_H
#endif

#include <hwy/highway.h>

#include "models/render/fragments.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::render::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, block_lanes>;
using Ints = hn::RebindToSigned<Floats>;
using FloatVec = hn::Vec<Floats>;

/// Bit i stands for lane i.
template <class D>
HWY_INLINE unsigned bits_of(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return static_cast<unsigned>(bits);
}

template <class D>
HWY_INLINE hn::Mask<D> mask_of(D d, std::uint64_t bits) {
  return hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
}

/// NaN gives `low`, on every target.
template <class D>
HWY_INLINE hn::Vec<D> clamp(D d, hn::Vec<D> value, float low, float high) {
  const auto floor = hn::Set(d, low);
  return hn::IfThenElse(hn::Gt(value, floor), hn::Min(value, hn::Set(d, high)), floor);
}

/// `function` is a dtexl_compare, whose bits stand for less, equal and greater.
template <class D>
HWY_INLINE hn::Mask<D> compare(D d, unsigned function, hn::Vec<D> value, hn::Vec<D> stored) {
  auto pass = function & DTEXL_COMPARE_LESS ? hn::Lt(value, stored) : hn::FirstN(d, 0);
  if (function & DTEXL_COMPARE_EQUAL) pass = hn::Or(pass, hn::Eq(value, stored));
  if (function & DTEXL_COMPARE_GREATER) pass = hn::Or(pass, hn::Gt(value, stored));
  return pass;
}

/// `x` and `y` are within the tile. Sums of whole numbers are exact, so the tile's place changes no result.
HWY_INLINE FloatVec evaluate(const Plane& plane, const Primitive& primitive, const TileGrid& tile, FloatVec x,
                             FloatVec y) {
  const Floats d;
  const auto dx = hn::Add(x, hn::Set(d, static_cast<float>(tile.area.x0 - primitive.origin_x)));
  const auto dy = hn::Add(y, hn::Set(d, static_cast<float>(tile.area.y0 - primitive.origin_y)));
  return hn::Add(hn::Add(hn::Mul(dx, hn::Set(d, plane.per_x)), hn::Mul(dy, hn::Set(d, plane.per_y))),
                 hn::Set(d, plane.at_origin));
}

}  // namespace dtexl::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
