#pragma once

#include <span>
#include <tlm>

#include "models/transport/in_flight.h"

namespace dtexl {

/// Makes a TLM_IGNORE_COMMAND stand for a read of each of these lines, in order and without their data.
/// It is answered when the last of them is. Only the socket from a texture unit to its L1 carries it.
struct LineList final : tlm::tlm_extension<LineList> {
  std::span<const Line> lines;  ///< The cache takes them off as it looks them up.
  Answers answers;

  tlm::tlm_extension_base* clone() const override { return new LineList(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const LineList&>(other);
  }
};

}  // namespace dtexl
