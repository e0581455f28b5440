#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "models/transport/hints.h"
#include "models/transport/payload_pool.h"

namespace dtexl {

/// Stands between two of our sockets, as an integrator's bus would, so that they make every TLM call. It
/// voids the payloads' hints.
class PlainLink : public sc_core::sc_module {
public:
  tlm_utils::passthrough_target_socket<PlainLink, 32> in{"in"};
  tlm_utils::simple_initiator_socket<PlainLink, 32> out{"out"};
  std::uint64_t stalls = 0;

  explicit PlainLink(const sc_core::sc_module_name& name) : sc_module(name) {
    in.register_nb_transport_fw(this, &PlainLink::forward);
    in.register_get_direct_mem_ptr(this, &PlainLink::direct);
    out.register_nb_transport_bw(this, &PlainLink::backward);
  }

private:
  tlm::tlm_sync_enum forward(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    *payload.get_extension<Hints>() = {};
    const tlm::tlm_sync_enum status = out->nb_transport_fw(payload, phase, delay);
    stalls += status == tlm::TLM_ACCEPTED ? 1 : 0;
    return status;
  }
  tlm::tlm_sync_enum backward(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return in->nb_transport_bw(payload, phase, delay);
  }
  bool direct(Payload& payload, tlm::tlm_dmi& dmi) { return out->get_direct_mem_ptr(payload, dmi); }
};

}  // namespace dtexl
