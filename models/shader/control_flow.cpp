#include "models/shader/control_flow.h"

#include <utility>

namespace dtexl::tgsi {

void ControlFlow::start(const LaneSet& live, bool helpers) {
  live_ = live;
  active_ = unfinished_ = helpers ? live.whole_quads() : live;
  helper_iterations_ = {};
}

bool ControlFlow::apply(const Op& op, const LaneSet& condition) {
  Waiting& waiting = waiting_[op.depth];
  bool repeat = false;
  switch (op.action) {
    case Action::discard:
      live_ = live_ - (active_ & condition);
      unfinished_ = unfinished_ & live_.whole_quads();
      break;
    case Action::leave: unfinished_ = unfinished_ - active_; break;
    case Action::begin_if:
      waiting.for_end = active_ - condition;
      active_ = active_ & condition;
      break;
    case Action::begin_else: std::swap(active_, waiting.for_end); break;
    case Action::end_if: active_ = active_ | waiting.for_end; break;
    case Action::begin_loop: waiting = {}; break;
    case Action::break_loop: waiting.for_end = waiting.for_end | std::exchange(active_, {}); break;
    case Action::continue_loop:
      waiting.for_iteration = waiting.for_iteration | std::exchange(active_, {});
      break;
    case Action::end_loop: repeat = end_iteration(waiting); break;
    default: break;
  }
  active_ = active_ & unfinished_;
  return repeat;
}

bool ControlFlow::end_iteration(Waiting& waiting) {
  active_ = (active_ | std::exchange(waiting.for_iteration, {})) & unfinished_;

  const LaneSet helpers_alone = active_ - (active_ & live_).whole_quads();
  if (helpers_alone.any()) {
    LaneSet stopped;
    for_each_quad(helpers_alone.quads(), [&](unsigned q) {
      if (helper_iterations_[q] == max_helper_iterations) {
        stopped.add_from(4 * q, helpers_alone.quad(q));
      } else {
        ++helper_iterations_[q];
      }
    });
    active_ = active_ - stopped;
    waiting.for_end = waiting.for_end | stopped;
  }

  if (active_.any()) return true;
  active_ = waiting.for_end;
  return false;
}

}  // namespace dtexl::tgsi
