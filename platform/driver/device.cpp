#include "platform/driver/device.h"

#include <cstring>
#include <numeric>

namespace dtexl {
namespace {

void store(std::span<std::uint8_t> memory, const SurfaceTraffic& surface) {
  const std::uint8_t* bytes = surface.bytes.data();
  for (const SurfaceSpan& span : surface.stores) {
    // A constant size lets the usual case be a few moves.
    if (span.size == line_bytes) {
      std::memcpy(&memory[span.address], bytes, line_bytes);
    } else {
      std::memcpy(&memory[span.address], bytes, span.size);
    }
    bytes += line_bytes;
  }
}

}  // namespace

RenderDevice::RenderDevice(std::span<std::uint8_t> memory, unsigned tile_px, unsigned threads,
                           Watcher watcher)
    : memory_(memory),
      tile_px_(tile_px),
      watcher_(std::move(watcher)),
      renderer_({.tile_px = tile_px, .threads = threads, .record = static_cast<bool>(watcher_)}) {}

void RenderDevice::run(Address job) {
  MemoryView everything;
  everything.add(0, memory_);
  const auto header = everything.read<dtexl_job>(job, "the job");
  check_job(header);

  // Only the listed ranges, so that a job faults here if it would on the timed GPU.
  MemoryView used;
  for (const dtexl_range& range :
       everything.read_array<dtexl_range>(header.used, header.used_count, "the used list")) {
    used.add(range.address, everything.bytes({range.address, range.bytes}, "a used range"));
  }

  for (const dtexl_pass& pass : used.read_array<dtexl_pass>(header.passes, header.pass_count, "the passes")) {
    renderer_.begin_pass(pass, used);
    std::vector<std::uint32_t> order(divide_up(pass.width, tile_px_) * divide_up(pass.height, tile_px_));
    std::iota(order.begin(), order.end(), 0);
    renderer_.start_tiles(order);
    for (std::size_t i = 0; i < order.size(); ++i) {
      std::unique_ptr<TileRecord> tile = renderer_.next_tile();
      store(memory_, tile->color);
      store(memory_, tile->depth);
      if (watcher_) watcher_(renderer_.geometry(), *tile);
      renderer_.recycle(std::move(tile));
    }
    for_each_final_write(renderer_.geometry(), renderer_.end_pass(),
                         [&](Address address, auto bytes) { std::ranges::copy(bytes, &memory_[address]); });
  }
}

}  // namespace dtexl
