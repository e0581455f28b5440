#pragma once

#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <vector>

#include "models/base/memory_image.h"
#include "models/texture/texture.h"

namespace dtexl::test {

template <class Function>
void on_each_target(Function function) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    function();
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// Bytes that end where an unreadable page begins.
class GuardedBytes {
public:
  explicit GuardedBytes(std::size_t size) : memory_(round_up(size, page_) + page_) {
    const auto guard = memory_.bytes().last(page_);
    mprotect(guard.data(), guard.size(), PROT_NONE);
    bytes_ = {guard.data() - size, size};
  }

  std::span<std::uint8_t> bytes() const { return bytes_; }

private:
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  MemoryImage memory_;
  std::span<std::uint8_t> bytes_;
};

/// A whole view of an image, with nearest filtering and repeat.
inline dtexl_texture describe(dtexl_format format, std::uint32_t width, std::uint32_t height,
                              std::uint32_t levels = 1, dtexl_image_kind kind = DTEXL_IMAGE_2D,
                              std::uint32_t layers = 1) {
  return {.image = {0x40000, width, height, layers, static_cast<std::uint16_t>(format),
                    static_cast<std::uint8_t>(kind), DTEXL_LAYOUT_MORTON, levels},
          .view = {{0, 1, 2, 3}, 0, static_cast<std::uint16_t>(levels - 1), 0, layers - 1},
          .sampler = {.min_lod = -1000, .max_lod = 1000}};
}

struct StoredTexture : dtexl_texture {
  GuardedBytes storage{dtexl_image_bytes(&image)};

  explicit StoredTexture(const dtexl_texture& description) : dtexl_texture(description) {}

  Address address(unsigned x, unsigned y, unsigned layer = 0, unsigned level_index = 0) const {
    const dtexl_level level = dtexl_image_level(&image, level_index);
    return level.address + layer * level.layer_bytes + dtexl_row_offset(&level, y) +
           dtexl_column_offset(&level, x);
  }

  std::uint8_t* at(Address texel) const { return &storage.bytes()[texel - image.address]; }

  Texture bind() const {
    MemoryView memory;
    memory.add(image.address, storage.bytes());
    return {*this, memory};
  }
};

/// A request, with room for its inputs and results.
struct Batch {
  std::array<Lanes, 3> coord{}, ddx{}, ddy{};
  Lanes lod{}, reference{};
  std::array<Lanes, 4> out{};
  std::array<QuadMask, batch_quads> active;
  std::array<Footprint, batch_quads> footprints;
  std::vector<Line> lines;
  SampleRequest request{.quads = 1,
                        .active = active.data(),
                        .coord = {&coord[0], &coord[1], &coord[2]},
                        .lod = &lod,
                        .reference = &reference,
                        .ddx = {&ddx[0], &ddx[1], &ddx[2]},
                        .ddy = {&ddy[0], &ddy[1], &ddy[2]},
                        .out = {&out[0], &out[1], &out[2], &out[3]}};

  Batch() { active.fill(0xf); }
  Batch(const Batch&) = delete;

  void sample(const StoredTexture& texture) { texture.bind().sample(request, footprints.data(), lines); }

  bool is_active(unsigned lane) const { return (active[lane / 4] >> lane % 4 & 1) != 0; }

  std::array<float, 4> color(unsigned lane) const {
    return {out[0].lane[lane], out[1].lane[lane], out[2].lane[lane], out[3].lane[lane]};
  }

  std::vector<Line> lines_of(unsigned quad) const {
    const auto first = lines.begin() + footprints[quad].first_line;
    return {first, first + footprints[quad].line_count};
  }
};

}  // namespace dtexl::test
