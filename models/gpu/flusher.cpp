#include "models/gpu/flusher.h"

#include <bit>

namespace dtexl {

Flusher::Flusher(const sc_core::sc_module_name& name, Clock& clock, const GpuConfig& config, LiveTiles& tiles,
                 CounterRegistry& counters)
    : sc_module(name),
      Clocked(clock),
      to_memory("to_memory", clock, *this),
      config_(config.flush),
      tiles_(tiles),
      in_flight_(config.flush.lines_in_flight),
      loading_(config.flush.lines_in_flight),
      group_{counters, "flush"} {
  Clocked& unit = *this;
  for (unsigned pipeline = 0; pipeline < config.gpu.cores; ++pipeline) {
    ports_.emplace_back(fmt::format("from_color_bank{}", pipeline), unit, pipeline);
    ports_.emplace_back(fmt::format("from_z_bank{}", pipeline), unit, pipeline);
  }
  tiles.notify(unit);
}

void Flusher::step(Cycle now) {
  for (Port& port : ports_) {
    const TransferItem* transfer = port.input.peek(now);
    if (transfer == nullptr) continue;
    if (transfer->store ? store(port, *transfer, now) : load(*transfer->surface, now)) port.input.take();
  }
  if (from_tile_fetcher.peek(now) != nullptr && tiles_.all_ended() && reached(in_flight_.empty_from(), now)) {
    to_command_processor.send(from_tile_fetcher.take());
  }
}

bool Flusher::load(SurfaceProgress& surface, Cycle now) {
  for (; surface.loads_sent < surface.traffic->loads.size(); ++surface.loads_sent) {
    if (!can_send(now)) return false;
    const SurfaceSpan& span = surface.traffic->loads[surface.loads_sent];
    const unsigned place = in_flight_.claim();
    const Cycle answer = to_memory.read(span.address, span.size, nullptr, place);
    in_flight_.answer(place, answer);
    loading_[place] = &surface.loads;
    surface.loads.expect(answer);
    loaded_bytes_ += span.size;
  }
  return reached(surface.loads.complete(), now);
}

bool Flusher::store(Port& port, const TransferItem& transfer, Cycle now) {
  SurfaceProgress& surface = *transfer.surface;
  const std::uint64_t rate = config_.bytes_per_cycle;
  for (; port.next_store < surface.holders.size(); ++port.next_store) {
    const std::size_t index = port.next_store;
    if ((surface.holders[index] & port.bank) == 0) continue;
    const SurfaceSpan& span = surface.traffic->stores[index];
    const unsigned holders = std::popcount(surface.holders[index]);
    const bool completes_line = surface.undelivered[index] == port.bank;

    if (port.read_out >= (now + 1) * rate) return reached(port.read_out / rate, now);
    // The buffer's places go to the oldest tiles, so that a bank that lags always finds one.
    if (holders > 1 && transfer.tile->position >= tiles_.ended() + config_.combining_tiles) return false;
    if (completes_line && !can_send(now)) return false;

    port.read_out = std::max(port.read_out, now * rate) + divide_up<unsigned>(span.size, holders);
    surface.undelivered[index] &= ~port.bank;
    if (!completes_line) continue;
    const unsigned place = in_flight_.claim();
    loading_[place] = nullptr;
    in_flight_.answer(
        place,
        to_memory.write(span.address, {&surface.traffic->bytes[index * line_bytes], span.size}, place));
    stored_bytes_ += span.size;
  }
  if (port.read_out > (now + 1) * rate) return reached((port.read_out - 1) / rate, now);
  port.next_store = 0;
  return true;
}

void Flusher::answered(std::uintptr_t tag, Cycle cycle) {
  in_flight_.answer(tag, cycle);
  if (loading_[tag] != nullptr) loading_[tag]->arrive(cycle);
  wake(cycle);
}

}  // namespace dtexl
