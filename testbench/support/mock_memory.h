#pragma once

#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/simple_target_socket.h>

#include <functional>
#include <span>
#include <vector>

#include "models/base/units.h"

namespace dtexl {

/// A memory built on the standard TLM utilities, and on none of our transport code.
/// It goes through all four phases, so it answers nothing in the call.
class MockMemory : public sc_core::sc_module {
public:
  struct Request {
    Cycle cycle;
    bool write;
    Address address;
    bool operator==(const Request&) const = default;
  };

  tlm_utils::simple_target_socket<MockMemory, 32> socket{"socket"};
  std::vector<Request> requests;
  Cycle accept_cycles = 0;
  std::function<Cycle(const Request&)> latency = [](const Request&) { return 20; };  ///< `never` hangs.
  bool offers_dmi = false;
  bool offers_debug = false;

  MockMemory(const sc_core::sc_module_name& name, std::span<std::uint8_t> contents, double mhz)
      : sc_module(name), contents_(contents), period_(1 / mhz, sc_core::SC_US) {
    socket.register_nb_transport_fw(this, &MockMemory::forward);
    socket.register_transport_dbg(this, &MockMemory::debug);
    socket.register_get_direct_mem_ptr(this, &MockMemory::direct);
  }

private:
  using Payload = tlm::tlm_generic_payload;

  tlm::tlm_sync_enum forward(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
    requests.push_back({(sc_core::sc_time_stamp() + delay).value() / period_.value(), payload.is_write(),
                        payload.get_address()});
    const Cycle cycles = latency(requests.back());
    // A cycle early, so that the annotated time falls on the edge that the test expects.
    if (cycles != never)
      queue_.notify(payload, tlm::BEGIN_RESP, delay + period_ * static_cast<double>(cycles - 1));
    phase = tlm::END_REQ;
    delay += period_ * static_cast<double>(accept_cycles);
    return tlm::TLM_UPDATED;
  }

  void answer(Payload& payload, const tlm::tlm_phase&) {
    payload.set_response_status(copy(payload) != 0 ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_core::sc_time delay = period_;
    socket->nb_transport_bw(payload, phase, delay);
  }

  unsigned copy(Payload& payload) {
    if (payload.get_address() + payload.get_data_length() > contents_.size()) return 0;
    std::uint8_t* stored = &contents_[payload.get_address()];
    std::copy_n(payload.is_write() ? payload.get_data_ptr() : stored, payload.get_data_length(),
                payload.is_write() ? stored : payload.get_data_ptr());
    return payload.get_data_length();
  }

  unsigned debug(Payload& payload) { return offers_debug ? copy(payload) : 0; }

  bool direct(Payload&, tlm::tlm_dmi& dmi) {
    dmi.set_dmi_ptr(contents_.data());
    dmi.set_end_address(contents_.size() - 1);
    dmi.allow_read();
    return offers_dmi;
  }

  std::span<std::uint8_t> contents_;
  sc_core::sc_time period_;
  tlm_utils::peq_with_cb_and_phase<MockMemory> queue_{this, &MockMemory::answer};
};

}  // namespace dtexl
