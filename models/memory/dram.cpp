#include "models/memory/dram.h"

#include <bit>
#include <cmath>

namespace dtexl {
namespace {

// The bus keeps time in fractions of a cycle, so that any bandwidth comes out right.
constexpr std::uint64_t ticks_per_cycle = 1 << 20;

}  // namespace

Dram::Dram(const sc_core::sc_module_name& name, std::span<std::uint8_t> contents, const DramConfig& config,
           double clock_mhz, CounterRegistry& counters)
    : sc_module(name),
      clock_("clock", clock_mhz),
      contents_(contents),
      config_(config),
      queue_(config.queue_requests),
      open_rows_(config.banks, ~std::uint64_t{0}),
      byte_ticks_(std::llround(ticks_per_cycle / config.bytes_per_cycle)),
      group_{counters, "dram"} {}

bool Dram::holds(const Payload& payload) const {
  return payload.get_address() <= contents_.size() &&
         payload.get_data_length() <= contents_.size() - payload.get_address();
}

Cycle Dram::serve(Responder&, Payload& payload, Cycle arrival) {
  if (!accept_plain(payload)) return arrival;
  if (!holds(payload)) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return arrival;
  }
  if (!retry_.reached(queue_.free_from(arrival), arrival)) return Responder::refused;

  const std::uint64_t row = payload.get_address() >> std::countr_zero(config_.row_bytes);
  const bool hit = std::exchange(open_rows_[row & (config_.banks - 1)], row) == row;
  ++(hit ? row_hits_ : row_misses_);
  (payload.is_write() ? write_bytes_ : read_bytes_) += payload.get_data_length();
  transfer(payload, contents_.data() + payload.get_address());
  payload.set_dmi_allowed(true);

  const Cycle latency = hit ? config_.row_hit_cycles : config_.row_miss_cycles;
  const std::uint64_t transfer_ticks = payload.get_data_length() * byte_ticks_;
  bus_free_ticks_ = std::max((arrival + latency) * ticks_per_cycle,
                             std::max(bus_free_ticks_, arrival * ticks_per_cycle) + transfer_ticks);
  const Cycle answer = divide_up(bus_free_ticks_, ticks_per_cycle);
  queue_.answer(queue_.claim(), answer);
  return answer;
}

unsigned Dram::debug(Payload& payload) {
  if (!holds(payload)) return 0;
  transfer(payload, contents_.data() + payload.get_address());
  return payload.get_data_length();
}

bool Dram::grant_direct(Payload& payload, tlm::tlm_dmi& dmi) {
  if (payload.get_address() >= contents_.size()) {
    dmi.set_start_address(contents_.size());
    return false;
  }
  dmi.set_dmi_ptr(contents_.data());
  dmi.set_start_address(0);
  dmi.set_end_address(contents_.size() - 1);
  dmi.allow_read_write();
  return true;
}

}  // namespace dtexl
