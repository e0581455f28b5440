#pragma once

#include <functional>
#include <systemc>

#include "models/gpu/registers.h"
#include "models/transport/responder.h"

namespace dtexl {

/// The registers of registers.h and the level interrupt. An access is one aligned word, and takes a cycle.
class RegisterFile final : public sc_core::sc_module, private Responder::Owner {
public:
  Responder socket;
  sc_core::sc_out<bool> interrupt{"interrupt"};

  /// `start` is given the job's address, and the cycle of the write that started it.
  RegisterFile(const sc_core::sc_module_name& name, Clock& clock, std::function<void(Address, Cycle)> start);

  void end_job(dtexl_fault fault);

private:
  Cycle serve(Responder& responder, Payload& payload, Cycle arrival) override;
  unsigned debug(Payload& payload) override;
  tlm::tlm_response_status read(Payload& payload) const;
  tlm::tlm_response_status write(Address offset, std::uint32_t value, Cycle arrival);
  void drive_interrupt() { interrupt.write((irq_status_ & irq_mask_) != 0); }

  std::function<void(Address, Cycle)> start_;
  std::uint32_t job_low_ = 0, job_high_ = 0;
  std::uint32_t status_ = 0, fault_ = 0;
  std::uint32_t irq_status_ = 0, irq_mask_ = 0;
  sc_core::sc_event irq_changed_;  ///< A signal may have only one driving process.
};

}  // namespace dtexl
