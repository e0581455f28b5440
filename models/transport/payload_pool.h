#pragma once

#include <array>
#include <deque>
#include <tlm>
#include <vector>

#include "models/base/units.h"

namespace dtexl {

using Payload = tlm::tlm_generic_payload;

/// A payload with room for a line of data.
struct LinePayload : Payload {
  using Payload::Payload;
  std::array<std::uint8_t, line_bytes> line{};
};

/// Lends out payloads, and takes each back when its last holder releases it.
class PayloadPool final : public tlm::tlm_mm_interface {
public:
  LinePayload& acquire() {
    if (free_.empty()) free_.push_back(&all_.emplace_back(this));
    LinePayload& payload = *free_.back();
    free_.pop_back();
    payload.acquire();
    return payload;
  }

private:
  void free(Payload* payload) override {
    payload->reset();
    free_.push_back(static_cast<LinePayload*>(payload));
  }

  std::deque<LinePayload> all_;
  std::vector<LinePayload*> free_;
};

}  // namespace dtexl
