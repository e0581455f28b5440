#include <cstring>

#include "models/render/fragments.h"
#include "models/render/texel_size.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "models/render/blend.cpp"
#include <hwy/foreach_target.h>

#include "models/render/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace dtexl::render::HWY_NAMESPACE {
namespace {

/// The packed texels of a batch, a quad after another.
struct Texels {
  alignas(Lanes) std::uint8_t bytes[batch_lanes * sizeof(TexelBits)];
};

/// One channel of a vector of colours, beside their alpha.
struct Operand {
  FloatVec value, alpha;
};

/// `value` times a blend factor, for one channel.
HWY_INLINE FloatVec weigh(FloatVec value, unsigned factor, const ColorWrite& write, unsigned channel,
                          const Operand& src, const Operand& second, const Operand& dst) {
  const Floats d;
  const auto one = hn::Set(d, 1);
  if (factor <= DTEXL_FACTOR_ONE) return factor == DTEXL_FACTOR_ONE ? value : hn::Zero(d);
  const unsigned kind = factor & ~1U;
  FloatVec weight = src.alpha;
  if (kind != DTEXL_FACTOR_SRC_ALPHA) {
    switch (kind) {
      case DTEXL_FACTOR_SRC_COLOR: weight = src.value; break;
      case DTEXL_FACTOR_DST_COLOR: weight = dst.value; break;
      case DTEXL_FACTOR_DST_ALPHA: weight = dst.alpha; break;
      case DTEXL_FACTOR_CONST_COLOR: weight = hn::Set(d, write.constant[channel]); break;
      case DTEXL_FACTOR_CONST_ALPHA: weight = hn::Set(d, write.constant[3]); break;
      case DTEXL_FACTOR_SRC1_COLOR: weight = second.value; break;
      case DTEXL_FACTOR_SRC1_ALPHA: weight = second.alpha; break;
      default: {
        const auto room = hn::Sub(one, dst.alpha);
        weight = channel == 3 ? one : hn::IfThenElse(hn::Lt(src.alpha, room), src.alpha, room);
      }
    }
  }
  return hn::Mul(value, factor & 1 ? hn::Sub(one, weight) : weight);
}

HWY_INLINE FloatVec blend(const ColorWrite& write, unsigned channel, const Operand& src,
                          const Operand& second, const Operand& dst) {
  const dtexl_target_blend& state = write.blend;
  const unsigned op = channel == 3 ? state.alpha_op : state.color_op;
  if (op >= DTEXL_BLEND_MIN) {
    return hn::IfThenElse(op == DTEXL_BLEND_MIN ? hn::Lt(src.value, dst.value) : hn::Gt(src.value, dst.value),
                          src.value, dst.value);
  }
  const auto fresh =
      weigh(src.value, channel == 3 ? state.alpha_src : state.color_src, write, channel, src, second, dst);
  const auto old =
      weigh(dst.value, channel == 3 ? state.alpha_dst : state.color_dst, write, channel, src, second, dst);
  if (op == DTEXL_BLEND_ADD) return hn::Add(fresh, old);
  return op == DTEXL_BLEND_SUBTRACT ? hn::Sub(fresh, old) : hn::Sub(old, fresh);
}

HWY_INLINE FloatVec unpack_byte(hn::Vec<Ints> texels, int shift) {
  const auto byte = hn::And(hn::ShiftRightSame(texels, shift), hn::Set(Ints(), 255));
  return hn::Mul(hn::ConvertTo(Floats(), byte), hn::Set(Floats(), 1.0F / 255));
}

/// `value` is from 0 to 1.
HWY_INLINE hn::Vec<Ints> pack_byte(FloatVec value, int shift) {
  // Adding 2^23 leaves the rounded value in the low bits.
  const auto rounded = hn::Add(hn::Mul(value, hn::Set(Floats(), 255)), hn::Set(Floats(), 0x1p23F));
  return hn::ShiftLeftSame(hn::And(hn::BitCast(Ints(), rounded), hn::Set(Ints(), 255)), shift);
}

/// Formats of four linear bytes, in registers from end to end.
void blend_bytes(const ColorWrite& write, const ColorSources& sources, unsigned first, unsigned end,
                 const Texels& old, Texels& fresh) {
  const Floats d;
  const Ints di;
  const ColorLanes& color = sources.color;
  const std::array<Channel, 4> channels = write.format->rgba;
  const bool has_alpha = channels[3].bits != 0;
  const bool blends = write.blend.enable != 0;
  for (unsigned i = first & ~(hn::Lanes(d) - 1); i < end; i += hn::Lanes(d)) {
    const auto src_alpha = clamp(d, hn::Load(d, color[3]->lane + i), 0, 1);
    const auto stored =
        blends ? hn::Load(di, reinterpret_cast<const std::int32_t*>(old.bytes) + i) : hn::Zero(di);
    const auto dst_alpha = has_alpha ? unpack_byte(stored, 24) : hn::Set(d, 1);
    auto alpha = has_alpha ? src_alpha : dst_alpha;
    if (blends && has_alpha) {
      const Operand src{src_alpha, src_alpha};
      alpha = hn::Clamp(blend(write, 3, src, src, {dst_alpha, dst_alpha}), hn::Zero(d), hn::Set(d, 1));
    }
    auto packed = pack_byte(alpha, 24);
#pragma GCC unroll 3
    for (unsigned c = 0; c < 3; ++c) {
      auto value = clamp(d, hn::Load(d, color[c]->lane + i), 0, 1);
      if (blends) {
        const Operand src{value, src_alpha};
        value = blend(write, c, src, src, {unpack_byte(stored, channels[c].shift), dst_alpha});
        value = hn::Clamp(value, hn::Zero(d), hn::Set(d, 1));
      }
      packed = hn::Or(packed, pack_byte(value, channels[c].shift));
    }
    hn::Store(packed, di, reinterpret_cast<std::int32_t*>(fresh.bytes) + i);
  }
}

/// Any format, through planes of floats.
void blend_planes(const ColorWrite& write, const ColorSources& sources, unsigned first, unsigned end,
                  const Texels& old, Texels& fresh) {
  const Floats d;
  const unsigned offset = first * dtexl_texel_bytes(write.format->id);
  std::array<Lanes, 4> planes;
  const std::array from_first{planes[0].lane + first, planes[1].lane + first, planes[2].lane + first,
                              planes[3].lane + first};
  if (write.blend.enable) unpack_texels(*write.format, old.bytes + offset, end - first, from_first);
  const auto source = [&, low = write.low](const Lanes* lanes, unsigned i) HWY_ATTR {
    const auto value = hn::Load(d, lanes->lane + i);
    return low ? clamp(d, value, *low, 1) : value;
  };
  const auto& [color, second] = sources;
  for (unsigned i = first & ~(hn::Lanes(d) - 1); i < end; i += hn::Lanes(d)) {
    const auto src_alpha = source(color[3], i);
    const auto second_alpha = write.second_port ? source(second[3], i) : src_alpha;
    for (unsigned c = 0; c < 4; ++c) {
      auto value = source(color[c], i);
      if (write.blend.enable) {
        value = blend(write, c, {value, src_alpha},
                      {write.second_port ? source(second[c], i) : value, second_alpha},
                      {hn::Load(d, planes[c].lane + i), hn::Load(d, planes[3].lane + i)});
      }
      hn::Store(value, d, planes[c].lane + i);
    }
  }
  pack_texels(*write.format, {from_first[0], from_first[1], from_first[2], from_first[3]}, end - first,
              fresh.bytes + offset);
}

void apply_logic(unsigned table, const Texels& old, Texels& fresh, unsigned first_byte, unsigned end_byte) {
  for (unsigned i = first_byte; i < end_byte; ++i) {
    const unsigned src = fresh.bytes[i];
    const unsigned dst = old.bytes[i];
    fresh.bytes[i] = (table & 1 ? ~src & ~dst : 0) | (table & 2 ? ~src & dst : 0) |
                     (table & 4 ? src & ~dst : 0) | (table & 8 ? src & dst : 0);
  }
}

void scatter_words(const ColorWrite& write, const Texels& fresh, const Batch& batch, unsigned first,
                   unsigned end, std::uint8_t* buffer) {
  const hn::FixedTag<std::uint32_t, 4> d;
  std::uint32_t masked = 0;
  std::memcpy(&masked, write.masked.data(), sizeof masked);
  const auto written = hn::Set(d, ~masked);
  for (unsigned q = first; q < end; ++q) {
    auto* quad = reinterpret_cast<std::uint32_t*>(buffer) + batch.pixel[q];
    const auto bits = hn::IfThenElseZero(mask_of(d, batch.live[q]), written);
    const auto value = hn::Load(d, reinterpret_cast<const std::uint32_t*>(fresh.bytes) + 4 * q);
    hn::StoreU(hn::Or(hn::And(bits, value), hn::AndNot(bits, hn::LoadU(d, quad))), d, quad);
  }
}

void write_quads(const ColorWrite& write, const ColorSources& sources, const Batch& batch, unsigned first,
                 unsigned end, std::uint8_t* buffer) {
  const unsigned texel_bytes = dtexl_texel_bytes(write.format->id);
  Texels old;
  Texels fresh;
  if (write.reads_target()) {
    with_texel_size(texel_bytes, [&](auto bytes) {
      for (unsigned q = first; q < end; ++q) {
        std::memcpy(old.bytes + 4 * q * bytes, buffer + batch.pixel[q] * bytes, 4 * bytes);
      }
    });
  }
  (write.bytes ? blend_bytes : blend_planes)(write, sources, 4 * first, 4 * end, old, fresh);
  if (write.logic_op)
    apply_logic(*write.logic_op, old, fresh, 4 * first * texel_bytes, 4 * end * texel_bytes);

  if (texel_bytes == 4) return scatter_words(write, fresh, batch, first, end, buffer);
  with_texel_size(texel_bytes, [&, masked = write.masked](auto bytes) {
    for (unsigned lane = 4 * first; lane < 4 * end; ++lane) {
      if (!(batch.live[lane / 4] >> lane % 4 & 1)) continue;
      std::uint8_t* texel = buffer + (batch.pixel[lane / 4] + lane % 4) * bytes;
      for (unsigned i = 0; i < bytes; ++i) {
        texel[i] = (texel[i] & masked[i]) | (fresh.bytes[lane * bytes + i] & ~masked[i]);
      }
    }
  });
}

}  // namespace
}  // namespace dtexl::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace dtexl::render {

HWY_EXPORT(write_quads);

void write_color(const ColorWrite& write, const ColorSources& sources, const Batch& batch, unsigned first,
                 unsigned end, std::uint8_t* buffer) {
  HWY_DYNAMIC_DISPATCH(write_quads)(write, sources, batch, first, end, buffer);
}

}  // namespace dtexl::render
#endif
