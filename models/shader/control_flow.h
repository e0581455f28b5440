#pragma once

#include "models/shader/code.h"
#include "models/shader/lane_set.h"
#include "models/shader/limits.h"

namespace dtexl::tgsi {

/// Which lanes of a batch run, through branches, loops, returns and discards.
class ControlFlow {
public:
  /// With `helpers`, the other lanes of each quad that has a live lane run too.
  void start(const LaneSet& live, bool helpers);

  /// Applies a control operation. Returns true if it is the end of a loop that must repeat.
  bool apply(const Op& op, const LaneSet& condition);

  const LaneSet& live() const { return live_; }
  const LaneSet& active() const { return active_; }

private:
  /// Lanes that are set aside within one IF or loop.
  struct Waiting {
    LaneSet for_end;        ///< Those of the other branch, or that broke out.
    LaneSet for_iteration;  ///< Those that continued.
  };

  bool end_iteration(Waiting& waiting);

  LaneSet live_;
  LaneSet active_;
  LaneSet unfinished_;  ///< Have not returned, and their quad has a live lane.
  std::array<Waiting, max_nesting> waiting_;
  std::array<std::uint16_t, batch_quads> helper_iterations_{};
};

}  // namespace dtexl::tgsi
