#pragma once

#include <tlm_utils/peq_with_cb_and_phase.h>

#include <functional>
#include <span>
#include <vector>

#include "testbench/support/test_memory.h"

namespace dtexl {

/// A memory that takes the cycles that the test gives it, and logs its requests. It answers nothing in the
/// call.
class MockMemory : public TestMemory<MockMemory> {
public:
  struct Request {
    Cycle cycle;
    bool write;
    Address address;
    bool operator==(const Request&) const = default;
  };

  std::vector<Request> requests;
  Cycle accept_cycles = 0;
  std::function<Cycle(const Request&)> latency = [](const Request&) { return 20; };  ///< `never` hangs.

  MockMemory(const sc_core::sc_module_name& name, std::span<std::uint8_t> contents, double mhz)
      : TestMemory(name, contents), period_(1 / mhz, sc_core::SC_US) {
    register_shortcuts(this);
    target_.register_nb_transport_fw(this, &MockMemory::forward);
  }

private:
  tlm::tlm_sync_enum forward(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
    requests.push_back({(sc_core::sc_time_stamp() + delay).value() / period_.value(), payload.is_write(),
                        payload.get_address()});
    const Cycle cycles = std::max(latency(requests.back()), accept_cycles);
    watch_.may_hang |= cycles == never;
    // A cycle early, so that the annotated time falls on the edge that the test expects.
    if (cycles != never)
      queue_.notify(payload, tlm::BEGIN_RESP, delay + period_ * static_cast<double>(cycles - 1));
    phase = tlm::END_REQ;
    delay += period_ * static_cast<double>(accept_cycles);
    return tlm::TLM_UPDATED;
  }

  void answer(Payload& payload, const tlm::tlm_phase&) {
    execute_by_the_book(payload, contents_);
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay = period_;
    target_->nb_transport_bw(payload, phase, delay);
  }

  sc_core::sc_time period_;
  tlm_utils::peq_with_cb_and_phase<MockMemory> queue_{this, &MockMemory::answer};
};

}  // namespace dtexl
