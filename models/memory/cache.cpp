#include "models/memory/cache.h"

namespace dtexl {

Cache::Cache(const sc_core::sc_module_name& name, Clock& clock, const CounterGroup& counters,
             const CacheConfig& config, const CachePort& port)
    : sc_module(name),
      Clocked(clock),
      from_client("from_client", clock, *this),
      to_memory("to_memory", clock, *this),
      config_(config),
      port_(port),
      tags_(config.size_kib * (1024 / line_bytes) / config.ways / port.banks, config.ways, port.banks),
      ways_(tags_.size()),
      data_(tags_.size()),
      fills_(config.misses_in_flight),
      fill_details_(config.misses_in_flight),
      write_backs_(config.misses_in_flight),
      group_(counters) {}

// Since ways are claimed in order of arrival, a request's outcome is known before its turn at the port comes.
// So it is looked up in the call, as of that later cycle.
Cycle Cache::serve(Responder&, Payload& payload, Cycle arrival) {
  if (!accept_plain(payload)) return arrival;
  if (payload.get_address() % line_bytes + payload.get_data_length() > line_bytes) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    return arrival;
  }

  const Cycle lookup = std::max(arrival, next_lookup_);
  const Cycle longest_wait = Cycle{port_.queue_requests} * port_.interval_cycles;
  if (port_.interval_cycles != 0 && lookup - arrival > longest_wait) {
    wake(lookup - longest_wait);
    return Responder::refused;
  }

  unsigned way = tags_.find(payload.get_address());
  if (way != Tags::absent) {
    ++(ways_[way].filled <= lookup ? hits_ : merged_);
  } else {
    way = allocate(payload, lookup);
    if (way == Tags::absent) return Responder::refused;
    ++misses_;
  }
  ++accesses_;
  tags_.touch(way);
  next_lookup_ = lookup + port_.interval_cycles;

  if (ways_[way].filled != never) return access(payload, way, lookup);
  fill_details_[ways_[way].fill].waiters.push_back({&payload, lookup});
  return Responder::later;
}

unsigned Cache::allocate(const Payload& payload, Cycle lookup) {
  const unsigned index = tags_.victim(payload.get_address());
  Way& way = ways_[index];
  const bool fetch = !payload.is_write() || payload.get_data_length() != line_bytes;

  Cycle possible = way.filled;
  if (fetch) possible = std::max(possible, fills_.free_from(lookup));
  if (way.dirty) possible = std::max(possible, write_backs_.free_from(lookup));
  if (!reached(possible, lookup)) return Tags::absent;

  if (way.dirty) {
    ++written_back_;
    const unsigned place = write_backs_.claim();
    write_backs_.answer(place, to_memory.write(tags_.address(index), data_[index].bytes,
                                               config_.misses_in_flight + place, lookup));
  }
  tags_.assign(index, payload.get_address());
  way = {};
  if (fetch) {
    way.fill = fills_.claim();
    fill_details_[way.fill].way = index;
    way.filled =
        to_memory.read(tags_.address(index), line_bytes, data_[index].bytes.data(), way.fill, lookup);
    fills_.answer(way.fill, way.filled);
  }
  return index;
}

Cycle Cache::access(Payload& payload, unsigned way, Cycle lookup) {
  transfer(payload, data_[way].bytes.data() + payload.get_address() % line_bytes);
  ways_[way].dirty |= payload.is_write();
  return std::max(lookup, ways_[way].filled) + config_.latency_cycles;
}

void Cache::answered(std::uintptr_t tag, Cycle cycle) {
  if (tag >= config_.misses_in_flight) {
    write_backs_.answer(tag - config_.misses_in_flight, cycle);
  } else {
    fills_.answer(tag, cycle);
    Fill& fill = fill_details_[tag];
    ways_[fill.way].filled = cycle;
    for (const Waiter& waiter : fill.waiters) {
      from_client.respond(*waiter.payload, access(*waiter.payload, fill.way, waiter.looked_up));
    }
    fill.waiters.clear();
  }
  if (from_client.holds_request()) wake(cycle);
}

void Cache::drop(AddressRange range) {
  if (range.bytes / line_bytes < tags_.size()) {
    for (Address address = range.address / line_bytes * line_bytes; address < range.end();
         address += line_bytes) {
      if (const unsigned way = tags_.find(address); way != Tags::absent) drop_way(way);
    }
    return;
  }
  for (unsigned way = 0; way < tags_.size(); ++way) {
    if (tags_.holds_line(way) && range.overlaps({tags_.address(way), line_bytes})) drop_way(way);
  }
}

void Cache::drop_way(unsigned way) {
  if (ways_[way].filled == never) return;
  tags_.clear(way);
  ways_[way].dirty = false;
  // The emptied way may be just what a stalled miss needs.
  if (from_client.holds_request()) wake(clock().now());
}

}  // namespace dtexl
