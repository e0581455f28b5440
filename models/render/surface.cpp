#include "models/render/surface.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "models/render/checks.h"
#include "models/render/texel_size.h"

namespace dtexl::render {
namespace {

/// Calls `copy(offset in the tile buffer, offset in the span, bytes)` for each piece that is contiguous in
/// both. `pixel` is the Morton index of the span's first.
template <unsigned Bytes, class Copy>
void for_each_piece(const SurfaceSpan& span, unsigned pixel, Copy copy) {
  const unsigned first = pixel * Bytes;
  if (span.height > 1) return copy(first, 0, line_bytes);
  const unsigned size = span.size;
#pragma GCC unroll 8
  for (unsigned pair = 0; pair < line_bytes / (2 * Bytes); ++pair) {
    if (pair * 2 * Bytes >= size) break;
    copy(first + morton_index(2 * pair, 0) * Bytes, pair * 2 * Bytes, 2 * Bytes);
  }
}

/// Gives the first of the new elements.
template <class T>
T* extend(std::vector<T>& elements, std::size_t count) {
  elements.resize(elements.size() + count);
  return elements.data() + elements.size() - count;
}

}  // namespace

void set_channel(TexelBits& texel, Channel channel) {
  for (unsigned bit = channel.shift; bit < channel.shift + channel.bits; ++bit)
    texel[bit / 8] |= 1U << bit % 8;
}

float depth_scale(const Format& format) {
  return format.depth.bits == 32 ? 0 : static_cast<float>((1U << format.depth.bits) - 1);
}

Surface::Surface(const dtexl_attachment& attachment, const dtexl_pass& pass, const MemoryView& memory)
    : format_(&format_of(attachment.image.format)), stored_(attachment.use.store != 0) {
  check_attachment(attachment, pass);
  const dtexl_attachment_use& use = attachment.use;
  level_ = dtexl_image_level(&attachment.image, use.level);
  level_.address += use.layer * level_.layer_bytes;
  memory_ = memory.bytes(range(), "an attachment").data();

  const unsigned line_texels = line_bytes / level_.texel_bytes;
  line_height_ = level_.block_shift == 0 ? 1 : 1 << std::countr_zero(line_texels) / 2;
  line_width_ = static_cast<int>(line_texels) / line_height_;

  if (format_->depth.bits != 0) {
    prepare_depth_clear(use);
  } else if (use.load == DTEXL_LOAD_KEEP) {
    loaded_ = true;
    cleared_ = false;
  } else if (use.load == DTEXL_LOAD_CLEAR) {
    pack_texels(*format_, {&use.clear[0], &use.clear[1], &use.clear[2], &use.clear[3]}, 1, clear_.data());
  }
}

void Surface::prepare_depth_clear(const dtexl_attachment_use& use) {
  const unsigned stencil_load = format_->stencil.bits != 0 ? use.stencil_load : use.load;
  loaded_ = use.load == DTEXL_LOAD_KEEP || stencil_load == DTEXL_LOAD_KEEP;
  cleared_ = use.load != DTEXL_LOAD_KEEP || stencil_load != DTEXL_LOAD_KEEP;
  if (use.load == DTEXL_LOAD_KEEP) set_channel(kept_, format_->depth);
  if (stencil_load == DTEXL_LOAD_KEEP) set_channel(kept_, format_->stencil);

  std::uint64_t word = 0;
  if (use.load == DTEXL_LOAD_CLEAR) {
    const float depth = saturate(use.clear[0]);
    const float scale = depth_scale(*format_);
    word = scale == 0 ? std::bit_cast<std::uint32_t>(depth) : std::lrint(depth * scale);
    word <<= format_->depth.shift;
  }
  if (format_->stencil.bits != 0 && stencil_load == DTEXL_LOAD_CLEAR) {
    word |= std::uint64_t{use.clear_stencil} << format_->stencil.shift;
  }
  std::memcpy(clear_.data(), &word, sizeof word);
}

bool Surface::coincides_with(const Surface& other) const {
  return level_.address == other.level_.address && level_.texel_bytes == other.level_.texel_bytes &&
         level_.block_shift == other.level_.block_shift && level_.pitch_bytes == other.level_.pitch_bytes;
}

std::size_t Surface::count_spans(const Rect& tile, int tile_px) const {
  return std::size_t{divide_up<unsigned>(tile.width(), std::min(line_width_, tile_px))} *
         divide_up<unsigned>(tile.height(), line_height_);
}

/// Calls `visit(span, Morton index of its first pixel)`, row by row.
template <class Visit>
void Surface::for_each_span(const Rect& tile, int tile_px, Visit visit) const {
  struct Column {
    std::uint32_t offset, pixel;
  };
  const int width = std::min(line_width_, tile_px), height = line_height_;
  const auto size = static_cast<std::uint8_t>(width * height * level_.texel_bytes);
  std::array<Column, max_tile_px / 2> columns;
  int count = 0;
  for (int x = tile.x0; x < tile.x1; x += width) {
    columns[count++] = {dtexl_column_offset(&level_, x), morton_index(x - tile.x0, 0)};
  }
  for (int y = 0; y < tile.height(); y += height) {
    const Address row = level_.address + dtexl_row_offset(&level_, tile.y0 + y);
    const unsigned row_pixel = morton_index(0, y);
    for (int i = 0; i < count; ++i) {
      visit(SurfaceSpan{row + columns[i].offset, size, static_cast<std::uint8_t>(i * width),
                        static_cast<std::uint8_t>(y), static_cast<std::uint8_t>(width),
                        static_cast<std::uint8_t>(height)},
            row_pixel + columns[i].pixel);
    }
  }
}

template <unsigned Bytes>
void Surface::load_as(const Rect& tile, int tile_px, std::uint8_t* texels, SurfaceTraffic* traffic) const {
  // Stores are whole lines, so a tile at the edge carries along what memory holds beyond the pass.
  const bool at_edge = tile.width() < tile_px || tile.height() < tile_px;
  if (!loaded_ && !at_edge) {
    std::array<std::uint8_t, line_bytes> line;
    for (unsigned i = 0; i < line_bytes; i += Bytes) std::memcpy(&line[i], clear_.data(), Bytes);
    for (unsigned i = 0; i < tile_px * tile_px * Bytes; i += line_bytes) {
      std::memcpy(texels + i, line.data(), line_bytes);
    }
    return;
  }
  const std::uint8_t* memory = copy_.empty() ? memory_ : copy_.data();
  SurfaceSpan* listed =
      loaded_ && traffic != nullptr ? extend(traffic->loads, count_spans(tile, tile_px)) : nullptr;
  for_each_span(tile, tile_px, [=, start = level_.address](SurfaceSpan span, unsigned pixel) mutable {
    const std::uint8_t* source = memory + (span.address - start);
    for_each_piece<Bytes>(span, pixel, [=](unsigned in_tile, unsigned in_span, unsigned bytes) {
      std::memcpy(texels + in_tile, source + in_span, bytes);
    });
    if (listed != nullptr) *listed++ = span;
  });
  if (!cleared_) return;
  const TexelBits kept = kept_;
  const TexelBits clear = clear_;
  for (int y = 0; y < tile.height(); ++y) {
    for (int x = 0; x < tile.width(); ++x) {
      std::uint8_t* texel = texels + morton_index(x, y) * Bytes;
      for (unsigned i = 0; i < Bytes; ++i) texel[i] = (texel[i] & kept[i]) | clear[i];
    }
  }
}

template <unsigned Bytes>
void Surface::store_as(const Rect& tile, int tile_px, const std::uint8_t* texels,
                       SurfaceTraffic& traffic) const {
  const std::size_t count = count_spans(tile, tile_px);
  SurfaceSpan* listed = extend(traffic.stores, count);
  std::uint8_t* line = extend(traffic.bytes, count * line_bytes);
  for_each_span(tile, tile_px, [=](SurfaceSpan span, unsigned pixel) mutable {
    for_each_piece<Bytes>(span, pixel, [=](unsigned in_tile, unsigned in_span, unsigned bytes) {
      std::memcpy(line + in_span, texels + in_tile, bytes);
    });
    *listed++ = span;
    line += line_bytes;
  });
}

void Surface::load(const Rect& tile, int tile_px, std::uint8_t* texels, SurfaceTraffic* traffic) const {
  with_texel_size(texel_bytes(), [&](auto bytes) { load_as<bytes()>(tile, tile_px, texels, traffic); });
}

void Surface::store(const Rect& tile, int tile_px, const std::uint8_t* texels,
                    SurfaceTraffic& traffic) const {
  if (!stored_) return;
  with_texel_size(texel_bytes(), [&](auto bytes) { store_as<bytes()>(tile, tile_px, texels, traffic); });
}

}  // namespace dtexl::render
