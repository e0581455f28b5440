#pragma once

#include <vector>

#include "models/render/record.h"
#include "models/transport/clock.h"

namespace dtexl {

/// The late-Z quads that have passed one pipeline's early Z unit and have not yet reached its Z bank.
class LateQuads {
public:
  LateQuads(Clocked& early_z, unsigned tile_px)
      : early_z_(early_z), row_quads_(tile_px / 2), at_position_(row_quads_ * row_quads_) {}

  void add(const QuadRecord& quad) {
    ++total_;
    ++at_position_[position(quad)];
  }

  /// The early Z unit sees the new depth in the same cycle.
  void retire(const QuadRecord& quad, Cycle now) {
    --total_;
    --at_position_[position(quad)];
    early_z_.wake(now);
  }

  bool any() const { return total_ != 0; }
  bool any_at(const QuadRecord& quad) const { return any() && at_position_[position(quad)] != 0; }

private:
  unsigned position(const QuadRecord& quad) const { return quad.y * row_quads_ + quad.x; }

  Clocked& early_z_;
  unsigned row_quads_;
  std::vector<unsigned> at_position_;
  unsigned total_ = 0;
};

}  // namespace dtexl
