#pragma once

#include <span>
#include <vector>

#include "models/base/counters.h"
#include "models/memory/config.h"
#include "models/transport/in_flight.h"
#include "models/transport/responder.h"

namespace dtexl {

/// Main memory, with one open row in each bank and one data bus that requests use in order of arrival.
/// A request ends after its row's latency, or one transfer after the request before it, whichever is later.
/// It stalls its sender while `queue_requests` are in progress. No refresh, turnaround or reordering.
class Dram final : public sc_core::sc_module, private Responder::Owner {
  Clock clock_;

public:
  Responder socket{"socket", clock_, *this};

  /// `contents` starts at address 0. The config counts cycles of `clock_mhz`.
  Dram(const sc_core::sc_module_name& name, std::span<std::uint8_t> contents, const DramConfig& config,
       double clock_mhz, CounterRegistry& counters);

private:
  /// Takes the stalled request once there is room.
  struct Retry final : Clocked {
    explicit Retry(Dram& parent) : Clocked(parent.clock_), dram(parent) {}
    void step(Cycle now) override { dram.socket.retry(now); }
    Dram& dram;
  };

  Cycle serve(Responder& responder, Payload& payload, Cycle arrival) override;
  unsigned debug(Payload& payload) override;
  bool grant_direct(Payload& payload, tlm::tlm_dmi& dmi) override;
  bool holds(const Payload& payload) const;

  std::span<std::uint8_t> contents_;
  DramConfig config_;
  Retry retry_{*this};
  InFlight queue_;
  std::vector<std::uint64_t> open_rows_;
  std::uint64_t byte_ticks_;
  std::uint64_t bus_free_ticks_ = 0;

  CounterGroup group_;
  Counter read_bytes_{group_, "read_bytes", "Bytes read from DRAM."};
  Counter write_bytes_{group_, "write_bytes", "Bytes written to DRAM."};
  Counter row_hits_{group_, "row_hits", "Requests to a row that was open."};
  Counter row_misses_{group_, "row_misses", "Requests that had to open their row."};
};

}  // namespace dtexl
