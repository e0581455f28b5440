#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <span>

#include "testbench/support/protocol_watch.h"

namespace dtexl {

/// Carries out a read or a write as the standard defines it, on a memory that starts at address 0.
inline void execute_by_the_book(Payload& payload, std::span<std::uint8_t> contents) {
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return;
  const unsigned length = payload.get_data_length();
  const unsigned beat = std::min(payload.get_streaming_width(), length);
  if (payload.get_address() >= contents.size() || beat > contents.size() - payload.get_address()) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  const std::uint8_t* enables = payload.get_byte_enable_ptr();
  const unsigned enable_count = payload.get_byte_enable_length();
  std::uint8_t* stored = &contents[payload.get_address()];
  for (unsigned first = 0; first < length; first += beat) {
    std::uint8_t* carried = payload.get_data_ptr() + first;
    const std::uint8_t* from = payload.is_write() ? carried : stored;
    std::uint8_t* to = payload.is_write() ? stored : carried;
    for (unsigned i = 0; i < beat && first + i < length; ++i) {
      if (enables == nullptr || enables[(first + i) % enable_count] == TLM_BYTE_ENABLED) to[i] = from[i];
    }
  }
}

/// What the test memories share: contents, a watched socket, and DMI and debug transport if the test wants
/// them. They are built on the standard TLM utilities, and on none of our requesters and responders.
template <class Memory>
class TestMemory : public sc_core::sc_module {
  friend Memory;

  ProtocolWatch watch_{"watch"};
  tlm_utils::simple_target_socket<Memory, 32> target_{"target"};
  std::span<std::uint8_t> contents_;

public:
  tlm::tlm_target_socket<32>& socket = watch_.before(target_);
  bool offers_dmi = false;
  bool offers_debug = false;

  void invalidate(Address first, Address last) { target_->invalidate_direct_mem_ptr(first, last); }

private:
  TestMemory(const sc_core::sc_module_name& name, std::span<std::uint8_t> contents)
      : sc_module(name), contents_(contents) {}

  /// For Memory's constructor: until that runs, this object is not a Memory.
  void register_shortcuts(Memory* self) {
    target_.register_transport_dbg(self, &TestMemory::debug);
    target_.register_get_direct_mem_ptr(self, &TestMemory::direct);
  }

  unsigned debug(Payload& payload) {
    if (!offers_debug || payload.get_address() + payload.get_data_length() > contents_.size()) return 0;
    std::uint8_t* stored = &contents_[payload.get_address()];
    if (payload.is_read()) std::copy_n(stored, payload.get_data_length(), payload.get_data_ptr());
    if (payload.is_write()) std::copy_n(payload.get_data_ptr(), payload.get_data_length(), stored);
    return payload.get_data_length();
  }

  bool direct(Payload& payload, tlm::tlm_dmi& dmi) {
    if (!offers_dmi || !payload.is_read() || payload.get_address() >= contents_.size()) return false;
    dmi.set_dmi_ptr(contents_.data());
    dmi.set_end_address(contents_.size() - 1);
    dmi.allow_read();
    return true;
  }
};

}  // namespace dtexl
