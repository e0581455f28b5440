// Runs of texels to and from planes of floats.
#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/texture/packing.cpp"
#include <hwy/foreach_target.h>

#include "models/texture/channel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::HWY_NAMESPACE {
namespace {
using namespace texturing;

using Words = std::array<Ints, 4>;
using InputPlanes = std::array<const float*, 4>;
using OutputPlanes = std::array<float*, 4>;

HWY_INLINE Words load_words(unsigned texel_bytes, const std::uint8_t* texels) {
  const auto* source = reinterpret_cast<const std::int32_t*>(texels);
  Words words{ints(0), ints(0), ints(0), ints(0)};
  switch (texel_bytes) {
    case 1: words[0] = PromoteTo(di, LoadU(hn::Rebind<std::uint8_t, IntTag>{}, texels)); break;
    case 2:
      words[0] = PromoteTo(
          di, LoadU(hn::Rebind<std::uint16_t, IntTag>{}, reinterpret_cast<const std::uint16_t*>(texels)));
      break;
    case 4: words[0] = LoadU(di, source); break;
    case 8: LoadInterleaved2(di, source, words[0], words[1]); break;
    default: LoadInterleaved4(di, source, words[0], words[1], words[2], words[3]);
  }
  return words;
}

HWY_INLINE void store_words(unsigned texel_bytes, const Words& words, std::uint8_t* texels) {
  const hn::Rebind<std::uint8_t, IntTag> d8;
  const hn::Rebind<std::uint16_t, IntTag> d16;
  auto* target = reinterpret_cast<std::int32_t*>(texels);
  switch (texel_bytes) {
    case 1: StoreU(TruncateTo(d8, BitCast(du, words[0])), d8, texels); break;
    case 2:
      StoreU(TruncateTo(d16, BitCast(du, words[0])), d16, reinterpret_cast<std::uint16_t*>(texels));
      break;
    case 4: StoreU(words[0], di, target); break;
    case 8: StoreInterleaved2(words[0], words[1], di, target); break;
    default: StoreInterleaved4(words[0], words[1], words[2], words[3], di, target);
  }
}

/// Luminance and depth are read as three channels, and written from the first.
bool is_stored(const Format& format, unsigned c) {
  return format.read_as(c).bits != 0 && (c == 0 || format.read_as(c) != format.read_as(0));
}

HWY_NOINLINE void unpack_vectors(const Format& format, const std::uint8_t* texels, std::size_t count,
                                 const OutputPlanes& rgba) {
  const unsigned texel_bytes = dtexl_texel_bytes(format.id);
  for (unsigned c = 0; c < 4; ++c) {
    float* const plane = rgba[c];
    const Channel channel = format.read_as(c);
    const Encoding encoding = format.encoding_of(c);
    const Floats absent = floats(c == 3 ? one_of(format) : 0);
    if (plane == nullptr) continue;
    for (std::size_t i = 0; i < count; i += vector_lanes) {
      const Ints word = load_words(texel_bytes, texels + i * texel_bytes)[channel.shift / 32];
      StoreU(channel.bits != 0 ? decode(encoding, channel, word) : absent, df, plane + i);
    }
  }
}

HWY_NOINLINE void pack_vectors(const Format& format, const InputPlanes& rgba, std::size_t count,
                               std::uint8_t* texels) {
  const unsigned texel_bytes = dtexl_texel_bytes(format.id);
  const std::array stored{is_stored(format, 0), is_stored(format, 1), is_stored(format, 2),
                          is_stored(format, 3)};
  for (std::size_t i = 0; i < count; i += vector_lanes) {
    Words words{ints(0), ints(0), ints(0), ints(0)};
    if (format.stencil.bits != 0) {
      const unsigned word = format.stencil.shift / 32;
      words[word] =
          load_words(texel_bytes, texels + i * texel_bytes)[word] & ints(bits_in_word(format.stencil));
    } else if (texel_bytes == 4 && format.rgba[0].bits == 8 && !stored[3]) {
      words[0] = ints(bits_in_word({24, 8}));
    }
    for (unsigned c = 0; c < 4; ++c) {
      if (!stored[c]) continue;
      const Channel channel = format.read_as(c);
      words[channel.shift / 32] |= encode(format.encoding_of(c), channel, LoadU(df, rgba[c] + i));
    }
    store_words(texel_bytes, words, texels + i * texel_bytes);
  }
}

/// Room for the texels that do not fill a vector.
struct Tail {
  std::uint8_t texels[vector_lanes * sizeof(float[4])]{};
  float plane[4][vector_lanes]{};
};

void unpack(const Format& format, const std::uint8_t* texels, std::size_t count, const OutputPlanes& rgba) {
  const std::size_t texel_bytes = dtexl_texel_bytes(format.id);
  const std::size_t rest = count % vector_lanes, whole = count - rest;
  unpack_vectors(format, texels, whole, rgba);
  if (rest == 0) return;
  Tail tail;
  std::memcpy(tail.texels, texels + whole * texel_bytes, rest * texel_bytes);
  unpack_vectors(format, tail.texels, rest, {tail.plane[0], tail.plane[1], tail.plane[2], tail.plane[3]});
  for (unsigned c = 0; c < 4; ++c) {
    if (rgba[c] != nullptr) std::copy_n(tail.plane[c], rest, rgba[c] + whole);
  }
}

void pack(const Format& format, const InputPlanes& rgba, std::size_t count, std::uint8_t* texels) {
  const std::size_t texel_bytes = dtexl_texel_bytes(format.id);
  const std::size_t rest = count % vector_lanes, whole = count - rest;
  pack_vectors(format, rgba, whole, texels);
  if (rest == 0) return;
  Tail tail;
  std::memcpy(tail.texels, texels + whole * texel_bytes, rest * texel_bytes);
  for (unsigned c = 0; c < 4; ++c) {
    if (is_stored(format, c)) std::copy_n(rgba[c] + whole, rest, tail.plane[c]);
  }
  pack_vectors(format, {tail.plane[0], tail.plane[1], tail.plane[2], tail.plane[3]}, rest, tail.texels);
  std::memcpy(texels + whole * texel_bytes, tail.texels, rest * texel_bytes);
}

}  // namespace
}  // namespace dtexl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl {

HWY_EXPORT(unpack);
HWY_EXPORT(pack);

void unpack_texels(const Format& format, const std::uint8_t* texels, std::size_t count,
                   const std::array<float*, 4>& rgba) {
  HWY_DYNAMIC_DISPATCH(unpack)(format, texels, count, rgba);
}

void pack_texels(const Format& format, const std::array<const float*, 4>& rgba, std::size_t count,
                 std::uint8_t* texels) {
  HWY_DYNAMIC_DISPATCH(pack)(format, rgba, count, texels);
}

}  // namespace dtexl
#endif
