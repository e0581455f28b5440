#pragma once

#include <vector>

#include "models/base/counters.h"
#include "models/memory/config.h"
#include "models/memory/tags.h"
#include "models/transport/in_flight.h"
#include "models/transport/requester.h"
#include "models/transport/responder.h"

namespace dtexl {

/// A non-blocking, write-back cache with LRU replacement: every L1, and each bank of the L2.
/// It looks requests up in order, and answers `latency_cycles` after the lookup or the line's fill, whichever
/// is later. A miss claims its way at once. It stalls the cache while the miss table is full or that way is
/// still being filled. A write of a whole line fetches nothing. No prefetching, and no coherence but `drop`.
class Cache final : public sc_core::sc_module,
                    private Clocked,
                    private Responder::Owner,
                    private Requester::Owner {
public:
  Responder from_client;
  Requester to_memory;

  Cache(const sc_core::sc_module_name& name, Clock& clock, const CounterGroup& counters,
        const CacheConfig& config, const CachePort& port = {});

  /// Forgets the lines in a range, dirty or not. One that is still being fetched stays.
  void drop(AddressRange range);

  /// When the last fill and write-back end.
  Cycle idle_from() const { return std::max(fills_.empty_from(), write_backs_.empty_from()); }

private:
  struct Way {
    Cycle filled = 0;   ///< `never` until memory has said when.
    unsigned fill = 0;  ///< Its place in the miss table until then.
    bool dirty = false;
  };
  struct Waiter {
    Payload* payload;
    Cycle looked_up;
  };
  struct Fill {
    unsigned way = 0;
    std::vector<Waiter> waiters;
  };
  struct alignas(line_bytes) LineData {
    std::array<std::uint8_t, line_bytes> bytes;
  };

  Cycle serve(Responder& responder, Payload& payload, Cycle arrival) override;
  unsigned allocate(const Payload& payload, Cycle lookup);
  Cycle access(Payload& payload, unsigned way, Cycle lookup);
  void drop_way(unsigned way);
  void answered(std::uintptr_t tag, Cycle cycle) override;
  void step(Cycle now) override { from_client.retry(now); }

  CacheConfig config_;
  CachePort port_;
  Tags tags_;
  std::vector<Way> ways_;
  std::vector<LineData> data_;
  InFlight fills_;
  std::vector<Fill> fill_details_;
  InFlight write_backs_;
  Cycle next_lookup_ = 0;

  CounterGroup group_;
  Counter accesses_{group_, "accesses", "Requests accepted, each counted once however long it stalled."};
  Counter hits_{group_, "hits", "Requests whose line was there."};
  Counter merged_{group_, "merged", "Misses on a line that was already being fetched."};
  Counter misses_{group_, "misses", "Requests that claimed a way for their line."};
  Counter written_back_{group_, "write_backs", "Dirty lines written out to make room."};
};

}  // namespace dtexl
