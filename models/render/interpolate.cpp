#include <bit>

#include "models/render/fragments.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/render/interpolate.cpp"
#include <hwy/foreach_target.h>

#include "models/render/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::render::HWY_NAMESPACE {
namespace {

/// The vectors that hold a segment's lanes. Segments are filled in order, so each may overrun its end, but
/// must spare the lanes before its start.
class Span {
public:
  HWY_INLINE explicit Span(const Segment& segment)
      : first(4 * segment.first & ~(hn::Lanes(Floats()) - 1)),
        end(4 * segment.end),
        start_(4 * segment.first) {}

  HWY_INLINE void store(FloatVec value, Lanes& out, unsigned i) const {
    const Floats d;
    if (i == first) value = hn::IfThenElse(hn::FirstN(d, start_ - first), hn::Load(d, out.lane + i), value);
    hn::Store(value, d, out.lane + i);
  }

  HWY_INLINE void fill(float value, Lanes& out) const {
    const Floats d;
    for (unsigned i = first; i < end; i += hn::Lanes(d)) store(hn::Set(d, value), out, i);
  }

  /// With `offset + scale * from`.
  HWY_INLINE void fill(float offset, float scale, const Lanes& from, Lanes& out) const {
    const Floats d;
    for (unsigned i = first; i < end; i += hn::Lanes(d)) {
      store(hn::Add(hn::Set(d, offset), hn::Mul(hn::Set(d, scale), hn::Load(d, from.lane + i))), out, i);
    }
  }

  const unsigned first, end;

private:
  const unsigned start_;
};

/// Of corners 1 and 2, in each lane.
using Weights = std::array<Lanes, 2>;

struct Barycentrics {
  Weights screen, perspective;
  Lanes inverse_w;
};

HWY_INLINE void find_weights(const Segment& segment, const TileGrid& tile, const Batch& batch,
                             Barycentrics& out) {
  const Floats d;
  const Span span(segment);
  const Primitive& primitive = *segment.primitive;
  const auto [q0, q1, q2] = primitive.inverse_w;
  const bool affine = q0 == q1 && q0 == q2;
  for (unsigned i = span.first; i < span.end; i += hn::Lanes(d)) {
    const auto x = hn::Load(d, batch.x.lane + i);
    const auto y = hn::Load(d, batch.y.lane + i);
    auto first = evaluate(primitive.weights[0], primitive, tile, x, y);
    auto second = evaluate(primitive.weights[1], primitive, tile, x, y);
    span.store(first, out.screen[0], i);
    span.store(second, out.screen[1], i);
    auto inverse_w = hn::Set(d, q0);
    if (!affine) {
      const auto rest = hn::Mul(hn::Sub(hn::Sub(hn::Set(d, 1), first), second), inverse_w);
      first = hn::Mul(first, hn::Set(d, q1));
      second = hn::Mul(second, hn::Set(d, q2));
      inverse_w = hn::Add(hn::Add(first, second), rest);
      // A helper lane can lie on the horizon. A finite weight there keeps a constant attribute exact.
      const auto w = hn::IfThenZeroElse(hn::Eq(inverse_w, hn::Zero(d)), hn::Div(hn::Set(d, 1), inverse_w));
      first = hn::Mul(first, w);
      second = hn::Mul(second, w);
    }
    span.store(first, out.perspective[0], i);
    span.store(second, out.perspective[1], i);
    span.store(inverse_w, out.inverse_w, i);
  }
}

HWY_INLINE void find_depths(const Segment& segment, const DepthStencil& tests, const TileGrid& tile,
                            const Batch& batch, Lanes& out) {
  const Floats d;
  const Span span(segment);
  const Primitive& primitive = *segment.primitive;
  for (unsigned i = span.first; i < span.end; i += hn::Lanes(d)) {
    const auto z = evaluate(primitive.depth, primitive, tile, hn::Load(d, batch.x.lane + i),
                            hn::Load(d, batch.y.lane + i));
    span.store(clamp(d, z, tests.min, tests.max), out, i);
  }
}

/// Measured from corner 0, so that a value that all corners share stays exact.
HWY_INLINE void mix(const Span& span, const Primitive& primitive, const float* values, const Weights& weights,
                    Lanes& out) {
  const Floats d;
  const float base = values[primitive.varyings[0]];
  const float to_first = values[primitive.varyings[1]];
  const float to_second = values[primitive.varyings[2]];
  if (base == to_first && base == to_second) return span.fill(base, out);
  const auto first = hn::Set(d, to_first - base);
  const auto second = hn::Set(d, to_second - base);
  for (unsigned i = span.first; i < span.end; i += hn::Lanes(d)) {
    const auto change = hn::Add(hn::Mul(hn::Load(d, weights[0].lane + i), first),
                                hn::Mul(hn::Load(d, weights[1].lane + i), second));
    span.store(hn::Add(hn::Set(d, base), change), out, i);
  }
}

void fill_inputs(const Pipeline& pipeline, const TileGrid& tile, const float* varyings, Batch& batch,
                 Interpreter& interpreter) {
  const Linkage& linkage = pipeline.linkage;
  Barycentrics weights;
  for (const Segment& segment : batch.segments()) {
    if (!linkage.inputs.empty()) find_weights(segment, tile, batch, weights);
    if (pipeline.late_z) find_depths(segment, pipeline.tests, tile, batch, batch.depth);
  }

  const float center = pipeline.fragment.coord_center_integer ? 0 : 0.5F;
  const bool y_up = pipeline.fragment.coord_origin_lower_left;
  const auto left = static_cast<float>(tile.area.x0) + center;
  const auto top = static_cast<float>(y_up ? pipeline.area.y1 - 1 - tile.area.y0 : tile.area.y0) + center;
  for (std::size_t n = 0; n < linkage.inputs.size(); ++n) {
    Lanes& out = interpreter.input(linkage.inputs[n].port, linkage.inputs[n].component);
    for (const Segment& segment : batch.segments()) {
      const Span span(segment);
      const Primitive& primitive = *segment.primitive;
      const FragmentInput& input = (primitive.point ? linkage.point_inputs : linkage.inputs)[n];
      const float* values = varyings + input.varying[primitive.back];
      switch (input.source) {
        using enum InputSource;
        case perspective: mix(span, primitive, values, weights.perspective, out); break;
        case linear: mix(span, primitive, values, weights.screen, out); break;
        case flat: span.fill(values[primitive.flat_varyings], out); break;
        case fixed: span.fill(input.value, out); break;
        case window_x: span.fill(left, 1, batch.x, out); break;
        case window_y: span.fill(top, y_up ? -1 : 1, batch.y, out); break;
        case window_z: find_depths(segment, pipeline.tests, tile, batch, out); break;
        case inverse_w: span.fill(0, 1, weights.inverse_w, out); break;
        case sprite_s: span.fill(0, 1, weights.screen[0], out); break;
        case sprite_t: span.fill(0, 1, weights.screen[1], out); break;
        case face: span.fill(primitive.back ? -1 : 1, out); break;
        case primitive_id: span.fill(std::bit_cast<float>(primitive.id), out); break;
      }
    }
  }
}

}  // namespace
}  // namespace dtexl::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl::render {

HWY_EXPORT(fill_inputs);

void interpolate(const Pipeline& pipeline, const TileGrid& tile, const float* varyings, Batch& batch,
                 Interpreter& interpreter) {
  HWY_DYNAMIC_DISPATCH(fill_inputs)(pipeline, tile, varyings, batch, interpreter);
}

}  // namespace dtexl::render
#endif
