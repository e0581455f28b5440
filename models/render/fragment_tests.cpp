#include "models/render/fragments.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/render/fragment_tests.cpp"
#include <hwy/foreach_target.h>

#include "models/render/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::render::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE hn::Vec<D> stencil_result(D d, unsigned op, hn::Vec<D> value, hn::Vec<D> reference) {
  const auto one = hn::Set(d, 1);
  switch (op) {
    case DTEXL_STENCIL_KEEP: return value;
    case DTEXL_STENCIL_ZERO: return hn::Zero(d);
    case DTEXL_STENCIL_REPLACE: return reference;
    case DTEXL_STENCIL_INCREMENT: return hn::Min(hn::Add(value, one), hn::Set(d, 255));
    case DTEXL_STENCIL_DECREMENT: return hn::Max(hn::Sub(value, one), hn::Zero(d));
    case DTEXL_STENCIL_INCREMENT_WRAP: return hn::Add(value, one);
    case DTEXL_STENCIL_DECREMENT_WRAP: return hn::Sub(value, one);
    default: return hn::Not(value);
  }
}

/// Puts `value`, shifted, into the bits of `texels` that `field` names, in the lanes of `where`.
template <class D>
HWY_INLINE hn::Vec<D> insert(D d, hn::Vec<D> texels, hn::Mask<D> where, hn::Vec<D> value, std::uint32_t field,
                             int shift) {
  const auto bits = hn::IfThenElseZero(where, hn::Set(d, static_cast<std::int32_t>(field << shift)));
  return hn::Or(hn::AndNot(bits, texels), hn::And(bits, hn::ShiftLeftSame(value, shift)));
}

/// Tests and updates one vector of the buffer, and gives the live lanes that pass.
/// Floats that are not negative have the order of their bits, so every format compares as integers.
template <class D>
HWY_INLINE unsigned test(D d, const DepthStencil& tests, const dtexl_stencil_state& face,
                         hn::Vec<D> reference, hn::Vec<hn::RebindToFloat<D>> unclamped, unsigned live_bits,
                         std::uint32_t* buffer) {
  const hn::RebindToFloat<D> df;
  auto* const place = reinterpret_cast<std::int32_t*>(buffer);
  const auto live = mask_of(d, live_bits);
  const auto z = clamp(df, unclamped, tests.min, tests.max);
  const auto depth =
      tests.scale == 0 ? hn::BitCast(d, z) : hn::NearestInt(hn::Mul(z, hn::Set(df, tests.scale)));
  auto passed = live;
  if (tests.depth_test) {
    const auto stored = hn::And(hn::ShiftRightSame(hn::LoadU(d, place), tests.depth_shift),
                                hn::Set(d, static_cast<std::int32_t>(tests.depth_mask)));
    passed = hn::And(live, compare(d, tests.compare, depth, stored));
  }
  if (tests.stencil_test) {
    const auto words = hn::LoadU(d, place + tests.stencil_word);
    const auto stored = hn::And(hn::ShiftRightSame(words, tests.stencil_shift), hn::Set(d, 255));
    const auto read = hn::Set(d, face.read_mask);
    const auto stencil_passed = compare(d, face.compare, hn::And(reference, read), hn::And(stored, read));
    const auto after_depth = hn::IfThenElse(passed, stencil_result(d, face.on_pass, stored, reference),
                                            stencil_result(d, face.on_depth_fail, stored, reference));
    const auto result =
        hn::IfThenElse(stencil_passed, after_depth, stencil_result(d, face.on_fail, stored, reference));
    hn::StoreU(insert(d, words, live, result, face.write_mask, tests.stencil_shift), d,
               place + tests.stencil_word);
    passed = hn::And(passed, stencil_passed);
  }
  if (tests.depth_write) {
    hn::StoreU(insert(d, hn::LoadU(d, place), passed, depth, tests.depth_mask, tests.depth_shift), d, place);
  }
  return bits_of(d, passed);
}

void early(const DepthStencil& shared_tests, const Primitive& primitive, const TileGrid& tile,
           std::span<Block> blocks, std::uint32_t* buffer) {
  const Floats df;
  const Ints d;
  const DepthStencil tests = shared_tests;  // a copy that stores cannot alias
  const dtexl_stencil_state& face = shared_tests.stencil[primitive.back];
  const auto reference = hn::Set(d, face.reference);
  for (Block& block : blocks) {
    unsigned passed = 0;
    for (unsigned i = 0; i < block_lanes; i += hn::Lanes(d)) {
      const unsigned pixel = block.first + i;
      const auto z = evaluate(primitive.depth, primitive, tile, hn::LoadU(df, &tile.x[pixel]),
                              hn::LoadU(df, &tile.y[pixel]));
      passed |= test(d, tests, face, reference, z, block.shaded >> i, buffer + pixel) << i;
    }
    block.shaded = passed;
  }
}

// A quad at a time, since later quads may depend on earlier ones.
void late(const DepthStencil& shared_tests, const Lanes& depth, const Lanes* stencil, Batch& batch,
          std::uint32_t* buffer) {
  const hn::FixedTag<float, 4> df;
  const hn::FixedTag<std::int32_t, 4> d;
  const DepthStencil tests = shared_tests;
  for (const Segment segment : batch.segments()) {
    const dtexl_stencil_state& face = shared_tests.stencil[segment.primitive->back];
    for (unsigned q = segment.first; q < segment.end; ++q) {
      const auto reference = stencil != nullptr ? hn::BitCast(d, hn::Load(df, stencil->lane + 4 * q))
                                                : hn::Set(d, face.reference);
      batch.live[q] = test(d, tests, face, reference, hn::Load(df, depth.lane + 4 * q), batch.live[q],
                           buffer + batch.pixel[q]);
    }
  }
}

void alpha_test(const Pipeline& pipeline, const Lanes& alpha, Batch& batch) {
  const Floats d;
  const dtexl_test_state& state = pipeline.state.tests;
  const bool clamped = pipeline.alpha_in_bytes || pipeline.has(DTEXL_RASTER_CLAMP_FRAGMENT_COLORS);
  auto reference = hn::Set(d, state.alpha_reference);
  if (pipeline.alpha_in_bytes) reference = hn::Round(hn::Mul(clamp(d, reference, 0, 1), hn::Set(d, 255)));
  for (unsigned i = 0; i < 4 * batch.quads; i += hn::Lanes(d)) {
    auto value = hn::Load(d, alpha.lane + i);
    if (clamped) value = clamp(d, value, 0, 1);
    if (pipeline.alpha_in_bytes) value = hn::Round(hn::Mul(value, hn::Set(d, 255)));
    const unsigned passed = bits_of(d, compare(d, state.alpha_compare, value, reference));
    for (unsigned lane = 0; lane < hn::Lanes(d); lane += 4) batch.live[(i + lane) / 4] &= passed >> lane;
  }
}

}  // namespace
}  // namespace dtexl::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl::render {

HWY_EXPORT(early);
HWY_EXPORT(late);
HWY_EXPORT(alpha_test);

void test_early(const DepthStencil& tests, const Primitive& primitive, const TileGrid& tile,
                std::span<Block> blocks, std::uint32_t* buffer) {
  HWY_DYNAMIC_DISPATCH(early)(tests, primitive, tile, blocks, buffer);
}

void test_late(const DepthStencil& tests, const Lanes& depth, const Lanes* stencil, Batch& batch,
               std::uint32_t* buffer) {
  HWY_DYNAMIC_DISPATCH(late)(tests, depth, stencil, batch, buffer);
}

void test_alpha(const Pipeline& pipeline, const Lanes& alpha, Batch& batch) {
  HWY_DYNAMIC_DISPATCH(alpha_test)(pipeline, alpha, batch);
}

}  // namespace dtexl::render
#endif
