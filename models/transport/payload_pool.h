#pragma once

#include <array>
#include <deque>
#include <tlm>
#include <utility>

#include "models/base/units.h"

namespace dtexl {

using Payload = tlm::tlm_generic_payload;

/// A payload with room for a line of data.
struct LinePayload : Payload {
  using Payload::Payload;
  LinePayload* next_free = nullptr;
  std::array<std::uint8_t, line_bytes> line{};
};

/// Lends out payloads, and takes each back when its last holder releases it.
class PayloadPool final : public tlm::tlm_mm_interface {
public:
  LinePayload& acquire() {
    if (first_free_ == nullptr) grow();
    LinePayload& payload = *std::exchange(first_free_, first_free_->next_free);
    payload.acquire();
    return payload;
  }

private:
  [[gnu::noinline]] void grow() { first_free_ = &all_.emplace_back(this); }

  void free(Payload* payload) override {
    payload->reset();
    auto* line = static_cast<LinePayload*>(payload);
    line->next_free = std::exchange(first_free_, line);
  }

  std::deque<LinePayload> all_;
  LinePayload* first_free_ = nullptr;
};

}  // namespace dtexl
