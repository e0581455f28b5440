#include "models/gpu/timed_processor.h"

namespace dtexl {

Cycle TimedProcessor::end_job() {
  control_.end_job(to_memory.now());
  return to_memory.now();
}

void TimedProcessor::draw(const PassInfo& pass, AddressRange parameters) {
  control_.begin_pass(pass);
  to_geometry.send({pass.geometry, pass.columns * pass.rows, parameters.address, this}, to_memory.now());
  while (true) {
    sleeper.until([&](Cycle now) { return paused || from_flusher.peek(now) != nullptr; });
    if (!paused) break;
    try {
      regain_memory();
    } catch (...) {
      fail();  // the pass still has to come back
    }
    control_.wake_fetchers();
  }
  from_flusher.pop(to_memory.now());
  sleeper.until([&](Cycle now) {
    const Cycle idle = control_.caches_idle_from();
    if (idle != never) return sleeper.reached(idle, now);
    // Memory has yet to say when it will answer, which it cannot do before the simulation's next event.
    const Cycle next_event = sc_core::sc_pending_activity()
                                 ? sleeper.clock().edge_after(sc_core::sc_time_to_pending_activity())
                                 : now;
    return sleeper.reached(std::max(next_event, now + 1), now);
  });
  control_.end_pass();
}

}  // namespace dtexl
