// Reads the texels of one set of taps, and filters them.
#if defined(DTEXL_FILTER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DTEXL_FILTER_INL_H
#undef DTEXL_FILTER_INL_H
#else
#define DTEXL_FILTER_INL_H
#endif

#include <hwy/cache_control.h>

#include <cmath>

#include "models/texture/taps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE::texturing {

/// How an instruction reads one stored channel.
struct ChannelRead {
  unsigned index;  ///< In RGBA.
  Channel channel;
  Encoding encoding;
  /// Plain normalised channels are filtered as codes, for which a bilinear sample of 8-bit texels is exact,
  /// and divided by `scale` at the end.
  bool as_codes;
  float scale;
  float border;
};

/// What an instruction needs of each texel.
struct Reads {
  std::array<ChannelRead, 4> channels;
  unsigned count = 0;
  bool compares = false;
  bool fixed_point = false;
  bool integers = false;
  float one = 1;
  bool may_miss = false;      ///< A tap may have no texel.
  bool fills_corner = false;  ///< Such a tap is the mean of the other three, not the border.

  Reads(const TextureState& texture, const SampleRequest& request) {
    if (texture.texels == nullptr) return;
    const bool fetch = request.mode == LodMode::fetch;
    compares = texture.sampler.compare_enable != 0 && request.reference != nullptr && !fetch;
    fixed_point = texture.sampler.fraction_bits != 0;
    integers = texture.format->is_integer();
    one = one_of(*texture.format);
    may_miss = texture.leaves_image || fetch;
    fills_corner = texture.sampler.seamless_cube != 0;
    unsigned wanted = 0;
    for (unsigned c = 0; c < 4; ++c) wanted |= request.out[c] != nullptr ? 1U << texture.source[c] : 0;
    for (unsigned c = 0; c < 4; ++c) {
      if ((wanted >> c & 1) == 0) continue;
      const Channel channel = texture.format->read_as(c);
      const Encoding encoding = texture.format->encoding_of(c);
      const bool as_codes = encoding == Encoding::unorm && !compares;
      const float scale = as_codes ? largest_code(channel) : 1;
      float border = fetch ? 0 : texture.sampler.border[c];
      if (as_codes) border *= scale;
      channels[count++] = {c,        channel, encoding,
                           as_codes, scale,   fixed_point ? std::nearbyint(border) : border};
    }
  }
};

/// Exactly `from` at a weight of 0, even if `to` is not finite.
HWY_INLINE Floats blend(Floats from, Floats to, Floats weight) {
  return IfThenElse(weight > floats(0), from + (to - from) * weight, from);
}

/// (a (2^n - f) + b f) >> n on 8-bit codes, where `weight` is f / 2^n. With n up to 12, floats hold it
/// exactly.
HWY_INLINE Floats blend_fixed(Floats a, Floats b, Floats weight) { return Floor(a + (b - a) * weight); }

/// 32 bits of each texel. A smaller texel is taken from the aligned word around it, which is in the image.
HWY_INLINE Ints gather_word(const TextureState& texture, Ints offset, int word) {
  const auto* base = reinterpret_cast<const std::int32_t*>(texture.texels) + word;
  const Ints words = GatherIndex(di, base, hn::ShiftRight<2>(Max(offset, ints(0))));
  if (texture.of_texels.element_shift >= 2) return words;
  return BitCast(di, BitCast(du, words) >> BitCast(du, hn::ShiftLeft<3>(offset & ints(3))));
}

/// Asks for the texels at the corners of a vector's pixels, since a gather waits for its misses in turn.
template <unsigned tap_count>
HWY_INLINE void prefetch(const TextureState& texture, const Taps& taps) {
#pragma GCC unroll 4
  for (unsigned corner = 0; corner < 4; ++corner) {
    const int offset = ExtractLane(taps.offset[corner % tap_count], corner * (vector_lanes - 1) / 3);
    hwy::Prefetch(texture.texels + std::max(offset, 0));
  }
}

HWY_INLINE Floats compare(std::uint8_t function, Floats reference, Floats depth) {
  const Ints outcome = IfThenElse(
      RebindMask(di, reference < depth), ints(DTEXL_COMPARE_LESS),
      IfThenElse(RebindMask(di, reference == depth), ints(DTEXL_COMPARE_EQUAL), ints(DTEXL_COMPARE_GREATER)));
  return select(TestBit(ints(function), outcome), floats(1), floats(0));
}

/// Gives the tap past a cube's corner the mean of the three texels that meet there.
HWY_INLINE void fill_corner(const Taps& taps, std::array<Floats, 4>& value) {
  Floats sum = floats(0);
#pragma GCC unroll 4
  for (unsigned tap = 0; tap < 4; ++tap) sum += select(taps.offset[tap] < ints(0), floats(0), value[tap]);
#pragma GCC unroll 4
  for (unsigned tap = 0; tap < 4; ++tap)
    value[tap] = select(taps.offset[tap] < ints(0), sum / floats(3), value[tap]);
}

template <unsigned tap_count>
HWY_INLINE Floats filter_channel(const TextureState& texture, const Reads& reads, const ChannelRead& read,
                                 const Taps& taps, const std::array<Ints, tap_count>& words,
                                 const Floats& reference) {
  std::array<Floats, tap_count> value;
  if (read.as_codes) {
#pragma GCC unroll 4
    for (unsigned tap = 0; tap < tap_count; ++tap) value[tap] = to_floats(code_of(read.channel, words[tap]));
  } else {
#pragma GCC unroll 4
    for (unsigned tap = 0; tap < tap_count; ++tap)
      value[tap] = decode(read.encoding, read.channel, words[tap]);
  }
  if (reads.may_miss) {
#pragma GCC unroll 4
    for (unsigned tap = 0; tap < tap_count; ++tap) {
      value[tap] = select(taps.offset[tap] < ints(0), floats(read.border), value[tap]);
    }
  }
  if (reads.compares) {
    const Floats limited = read.encoding == Encoding::floating ? reference : saturate(reference);
#pragma GCC unroll 4
    for (Floats& depth : value) depth = compare(texture.sampler.compare, limited, depth);
  }
  if constexpr (tap_count == 1) {
    return value[0];
  } else {
    if (reads.fills_corner) fill_corner(taps, value);
    if (reads.fixed_point) [[unlikely]] {
      return blend_fixed(blend_fixed(value[0], value[1], taps.weight[0]),
                         blend_fixed(value[2], value[3], taps.weight[0]), taps.weight[1]);
    }
    return blend(blend(value[0], value[1], taps.weight[0]), blend(value[2], value[3], taps.weight[0]),
                 taps.weight[1]);
  }
}

/// Fills the channels of `color` that are read.
template <unsigned tap_count>
HWY_INLINE void filter(const TextureState& texture, const Reads& reads, const Taps& taps,
                       const Floats& reference, std::array<Floats, 4>& color) {
  for (unsigned i = 0; i < reads.count;) {
    const int word = reads.channels[i].channel.shift / 32;
    std::array<Ints, tap_count> words;
#pragma GCC unroll 4
    for (unsigned tap = 0; tap < tap_count; ++tap) words[tap] = gather_word(texture, taps.offset[tap], word);
    for (; i < reads.count && reads.channels[i].channel.shift / 32 == word; ++i) {
      const ChannelRead& read = reads.channels[i];
      color[read.index] = filter_channel<tap_count>(texture, reads, read, taps, words, reference);
    }
  }
}

}  // namespace dtexl::HWY_NAMESPACE::texturing
HWY_AFTER_NAMESPACE();

#endif
