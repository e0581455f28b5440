#include "models/gpu/register_file.h"

#include "models/render/job.h"

namespace dtexl {

RegisterFile::RegisterFile(const sc_core::sc_module_name& name, Clock& clock,
                           std::function<void(Address, Cycle)> start)
    : sc_module(name), socket("socket", clock, *this), start_(std::move(start)) {
  SC_HAS_PROCESS(RegisterFile);
  SC_METHOD(drive_interrupt);
  sensitive << irq_changed_;
}

void RegisterFile::end_job(dtexl_fault fault) {
  status_ = 0;
  fault_ = fault;
  irq_status_ |= fault == DTEXL_FAULT_NONE ? DTEXL_IRQ_DONE : DTEXL_IRQ_FAULT;
  irq_changed_.notify(sc_core::SC_ZERO_TIME);
}

Cycle RegisterFile::serve(Responder&, Payload& payload, Cycle arrival) {
  if (!accept_plain(payload)) return arrival + 1;
  std::uint32_t value = 0;
  if (payload.get_data_length() != sizeof value) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  } else if (payload.is_write()) {
    std::memcpy(&value, payload.get_data_ptr(), sizeof value);
    payload.set_response_status(write(payload.get_address(), value, arrival));
  } else {
    payload.set_response_status(payload.is_read() ? read(payload) : tlm::TLM_OK_RESPONSE);
  }
  return arrival + 1;
}

unsigned RegisterFile::debug(Payload& payload) {
  const bool one_word = payload.is_read() && payload.get_data_length() == sizeof(std::uint32_t);
  return one_word && read(payload) == tlm::TLM_OK_RESPONSE ? payload.get_data_length() : 0;
}

tlm::tlm_response_status RegisterFile::read(Payload& payload) const {
  std::uint32_t value = 0;
  switch (payload.get_address()) {
    case DTEXL_REG_ID: value = DTEXL_GPU_ID; break;
    case DTEXL_REG_VERSION: value = DTEXL_JOB_VERSION; break;
    case DTEXL_REG_STATUS: value = status_; break;
    case DTEXL_REG_FAULT: value = fault_; break;
    case DTEXL_REG_JOB_LOW: value = job_low_; break;
    case DTEXL_REG_JOB_HIGH: value = job_high_; break;
    case DTEXL_REG_IRQ_STATUS: value = irq_status_; break;
    case DTEXL_REG_IRQ_MASK: value = irq_mask_; break;
    default: return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  std::memcpy(payload.get_data_ptr(), &value, sizeof value);
  return tlm::TLM_OK_RESPONSE;
}

tlm::tlm_response_status RegisterFile::write(Address offset, std::uint32_t value, Cycle arrival) {
  switch (offset) {
    case DTEXL_REG_JOB_LOW: job_low_ = value; break;
    case DTEXL_REG_JOB_HIGH: job_high_ = value; break;
    case DTEXL_REG_IRQ_MASK: irq_mask_ = value; break;
    case DTEXL_REG_IRQ_CLEAR: irq_status_ &= ~value; break;
    case DTEXL_REG_START:
      if ((value & 1) == 0) break;
      if (status_ == DTEXL_STATUS_BUSY) return tlm::TLM_COMMAND_ERROR_RESPONSE;
      status_ = DTEXL_STATUS_BUSY;
      start_(Address{job_high_} << 32 | job_low_, arrival);
      break;
    default: return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  }
  irq_changed_.notify(sc_core::SC_ZERO_TIME);
  return tlm::TLM_OK_RESPONSE;
}

}  // namespace dtexl
