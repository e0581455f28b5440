// Runs a texture instruction, a group of quads at a time. A lane's result is the weighted mean of its passes:
// one bilinear sample for each probe, level and slice.
#include <algorithm>

#include "models/texture/decoded_image.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/texture/sampling.cpp"
#include <hwy/foreach_target.h>

#include "models/texture/filter-inl.h"
#include "models/texture/footprint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE {
namespace texturing {
namespace {

/// Each stage loops over the vectors of a group, so that their long chains of dependent work overlap.
class Sampler {
public:
  /// `touches` is null if no footprints are wanted.
  Sampler(const TextureState& texture, const SampleRequest& request, Touches* touches)
      : texture_(texture), request_(request), reads_(texture, request), touches_(touches) {}

  void sample_group(unsigned first_quad, unsigned quads) {
    first_lane_ = 4 * first_quad;
    vectors_ = divide_up(4 * quads, vector_lanes);
    find_active(first_quad, quads);
    if (texture_.texels != nullptr) {
      run_passes(find_sites());
      if (reads_.fixed_point) truncate_means();
      if (touches_ != nullptr) note_areas();
    } else if (touches_ != nullptr) {
      for (unsigned v = 0; v < vectors_; ++v) touches_->steps.set(v, Neg(group_[v].active));
    }
    write_results();
  }

private:
  struct Vector {
    Site site;
    Ints active;
    Floats reference;
    Taps taps;
    Ints in_pass;
    Floats total_weight;
    std::array<Floats, 4> color;
    Taps blocks;  ///< The same taps in a compressed image's blocks.
  };

  /// The most that any active lane needs.
  struct Demand {
    unsigned probes, levels;
    bool linear;
  };

  unsigned first_lane(unsigned vector) const { return first_lane_ + vector * vector_lanes; }

  HWY_INLINE void find_active(unsigned first_quad, unsigned quads) {
    std::uint64_t bits = ~std::uint64_t{0} >> (64 - 4 * quads);
    if (request_.active != nullptr) {
      bits = 0;
      for (unsigned q = quads; q-- > 0;) bits = bits << 4 | (request_.active[first_quad + q] & 0xf);
    }
    const Ints lane_bit = ints(1) << Iota(di, 0);
    for (unsigned v = 0; v < group_vectors; ++v, bits >>= vector_lanes) {
      group_[v].active = VecFromMask(di, TestBit(ints(bits), lane_bit));
      if (touches_ == nullptr) continue;
      touches_->steps.set(v, ints(0));
      touches_->areas.set(v, ints(0));
    }
    if (touches_ != nullptr) touches_->taps = 0;
  }

  HWY_NOINLINE Demand find_sites() {
    Floats probes = floats(1), next_level_weight = floats(0);
    Ints linear = ints(0);
    for (unsigned v = 0; v < vectors_; ++v) {
      Vector& vector = group_[v];
      find_site(texture_, request_, first_lane(v), vector.site);
      if (reads_.compares) vector.reference = load(request_.reference, first_lane(v));
      probes = Max(probes, And(vector.site.probes, BitCast(df, vector.active)));
      next_level_weight =
          Max(next_level_weight, And(vector.site.next_level_weight, BitCast(df, vector.active)));
      linear |= vector.site.linear & vector.active;
    }
    return {texture_.sampler.max_anisotropy > 1 ? static_cast<unsigned>(GetLane(MaxOfLanes(df, probes))) : 1,
            AllTrue(df, next_level_weight == floats(0)) ? 1U : 2U, !AllTrue(di, linear == ints(0))};
  }

  HWY_INLINE void run_passes(const Demand& demand) {
    const unsigned slices = demand.linear && texture_.axes == 3 ? 2 : 1;
    for (unsigned probe = 0; probe < demand.probes; ++probe) {
      for (unsigned level = 0; level < demand.levels; ++level) {
        for (unsigned slice = 0; slice < slices; ++slice) {
          demand.linear ? run_pass<4>({probe, level, slice}) : run_pass<1>({probe, level, slice});
        }
      }
    }
  }

  static HWY_INLINE Ints lanes_in(const Pass& pass, const Vector& vector) {
    Ints lanes = vector.active & BitCast(di, VecFromMask(df, vector.site.probes > floats(pass.probe)));
    if (pass.level != 0) lanes &= BitCast(di, VecFromMask(df, vector.site.next_level_weight > floats(0)));
    if (pass.slice != 0) lanes &= vector.site.linear;
    return lanes;
  }

  template <unsigned tap_count>
  HWY_NOINLINE void run_pass(const Pass pass) {
    const bool first = pass.probe + pass.level + pass.slice == 0;
    std::array<unsigned, group_vectors> busy;
    unsigned busy_count = 0;
    for (unsigned v = 0; v < vectors_; ++v) {
      group_[v].in_pass = lanes_in(pass, group_[v]);
      busy[busy_count] = v;
      busy_count += first || !AllTrue(di, group_[v].in_pass == ints(0)) ? 1 : 0;
    }
    const std::span busy_vectors(busy.data(), busy_count);

    if (texture_.in_blocks) find_blocks<tap_count>(pass, busy_vectors);
    for (const unsigned v : busy_vectors) {
      find_taps<tap_count, false>(texture_, request_, group_[v].site, pass, group_[v].taps);
      prefetch<tap_count>(texture_, group_[v].taps);
    }
    for (const unsigned v : busy_vectors) {
      Vector& vector = group_[v];
      std::array<Floats, 4> color;
      filter<tap_count>(texture_, reads_, vector.taps, vector.reference, first ? vector.color : color);
      const Floats next = vector.site.next_level_weight;
      const Floats weight = (pass.level == 0 ? floats(1) - next : next) * vector.taps.slice_weight;
      if (first) {
        vector.total_weight = weight;
      } else {
        add_to_mean(color, And(weight, BitCast(df, vector.in_pass)), vector);
      }
    }
    if (touches_ != nullptr) note_touches(tap_count, busy_vectors);
  }

  template <unsigned tap_count>
  HWY_NOINLINE void find_blocks(const Pass pass, std::span<const unsigned> busy_vectors) {
    for (const unsigned v : busy_vectors) {
      find_taps<tap_count, true>(texture_, request_, group_[v].site, pass, group_[v].blocks);
      if (texture_.decoded != nullptr) decode<tap_count>(group_[v].blocks);
    }
  }

  /// The filter loads a texel for every lane, active or not, and the image's first for a tap that has none.
  template <unsigned tap_count>
  HWY_INLINE void decode(const Taps& blocks) const {
    std::array<Ints, tap_count> pages;
    for (unsigned tap = 0; tap < tap_count; ++tap) {
      pages[tap] = hn::ShiftRight<DecodedImage::page_shift>(Max(blocks.offset[tap], ints(0)));
    }
    // Neighbouring taps share a few pages: take one that is left, and strike it from every lane.
    for (unsigned tap = 0; tap < tap_count; ++tap) {
      while (!AllTrue(di, pages[tap] < ints(0))) {
        const Ints page = MaxOfLanes(di, pages[tap]);
        texture_.decoded->need_page(texture_.blocks, GetLane(page));
        for (Ints& others : pages) others |= VecFromMask(di, others == page);
      }
    }
  }

  /// A running mean, unlike a sum, gives a constant texture's value exactly.
  HWY_INLINE void add_to_mean(const std::array<Floats, 4>& color, Floats weight, Vector& vector) const {
    vector.total_weight += weight;
    const Floats share = weight / vector.total_weight;
    for (unsigned i = 0; i < reads_.count; ++i) {
      const unsigned c = reads_.channels[i].index;
      vector.color[c] = blend(vector.color[c], color[c], share);
    }
  }

  /// For two levels, or two slices, this makes their mean a blend_fixed.
  HWY_NOINLINE void truncate_means() {
    for (unsigned i = 0; i < reads_.count; ++i) {
      for (unsigned v = 0; v < vectors_; ++v) {
        Floats& value = group_[v].color[reads_.channels[i].index];
        value = Floor(value);
      }
    }
  }

  HWY_INLINE void note_touches(unsigned tap_count, std::span<const unsigned> busy_vectors) {
    GroupLanes* const offsets = &touches_->offsets[touches_->taps];
    touches_->taps += tap_count;
    if (busy_vectors.size() < group_vectors) {
      for (unsigned tap = 0; tap < tap_count; ++tap) std::ranges::fill(offsets[tap].lane, no_texel);
    }
    for (const unsigned v : busy_vectors) {
      const Vector& vector = group_[v];
      const Taps& taps = texture_.in_blocks ? vector.blocks : vector.taps;
      touches_->steps.set(v, touches_->steps.get(v) - vector.in_pass);
#pragma GCC unroll 4
      for (unsigned tap = 0; tap < tap_count; ++tap)
        offsets[tap].set(v, taps.offset[tap] | Not(vector.in_pass));
    }
  }

  HWY_NOINLINE void note_areas() {
    for (unsigned v = 0; v < vectors_; ++v) {
      const Floats area = covered_area(texture_, request_, first_lane(v), group_[v].site);
      touches_->areas.set(v, BitCast(di, area) & group_[v].active);
    }
  }

  HWY_NOINLINE void write_results() {
    for (unsigned i = 0; i < reads_.count && !reads_.integers; ++i) {
      const ChannelRead& read = reads_.channels[i];
      for (unsigned v = 0; v < vectors_; ++v) {
        Floats& value = group_[v].color[read.index];
        // Which NaN comes out of an operation depends on the target.
        value = read.as_codes ? value / floats(read.scale) : IfThenElse(IsNaN(value), NaN(df), value);
      }
    }
    for (unsigned c = 0; c < 4; ++c) {
      Lanes* const out = request_.out[c];
      const unsigned source = texture_.source[c];
      if (out == nullptr) continue;
      for (unsigned v = 0; v < vectors_; ++v) {
        const Floats value = source <= DTEXL_SWIZZLE_A ? group_[v].color[source]
                                                       : floats(source == DTEXL_SWIZZLE_ONE ? reads_.one : 0);
        Store(value, df, out->lane + first_lane(v));
      }
    }
  }

  const TextureState& texture_;
  const SampleRequest& request_;
  const Reads reads_;
  Touches* const touches_;
  unsigned first_lane_ = 0, vectors_ = 0;
  std::array<Vector, group_vectors> group_;
};

}  // namespace
}  // namespace texturing

namespace {

void sample_batch(const TextureState& texture, const SampleRequest& request, Footprint* footprints,
                  std::vector<Line>* lines) {
  using namespace texturing;
  Touches touches;
  Sampler sampler(texture, request, lines != nullptr ? &touches : nullptr);
  for (unsigned first = 0; first < request.quads; first += group_quads) {
    const unsigned quads = std::min(group_quads, request.quads - first);
    sampler.sample_group(first, quads);
    if (lines != nullptr) append_footprints(touches, texture.first_line, quads, footprints + first, *lines);
  }
}

}  // namespace
}  // namespace dtexl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl {

HWY_EXPORT(sample_batch);

void Texture::sample(const SampleRequest& request) const {
  HWY_DYNAMIC_DISPATCH(sample_batch)(state_, request, nullptr, nullptr);
}

void Texture::sample(const SampleRequest& request, Footprint* footprints, std::vector<Line>& lines) const {
  HWY_DYNAMIC_DISPATCH(sample_batch)(state_, request, footprints, &lines);
}

}  // namespace dtexl
#endif
