#include "platform/system/display_load.h"

namespace dtexl {
namespace {

/// A GPU whose counters all stand still for this long has stalled.
constexpr double patience_cycles = 1 << 26;

}  // namespace

DisplayLoad::DisplayLoad(const sc_core::sc_module_name& name, Gpu& gpu, tlm::tlm_target_socket<32>& memory,
                         const DisplayConfig& config, double clock_mhz, CounterRegistry& counters)
    : sc_module(name),
      gpu_(gpu),
      counters_(counters),
      patience_(patience_cycles / clock_mhz, sc_core::SC_US),
      clock_("clock", clock_mhz),
      scan_out_("scan_out", config, clock_mhz, counters) {
  bus_.attach(gpu.memory);
  bus_.attach(scan_out_.memory);
  bus_.output().bind(memory);
  SC_HAS_PROCESS(DisplayLoad);
  SC_THREAD(follow_jobs);
}

void DisplayLoad::show(unsigned width, unsigned height, std::uint64_t memory_bytes) {
  const DisplayConfig& config = scan_out_.config();
  config.check_room(width, height, memory_bytes);
  scan_out_.start({memory_bytes - config.surface_bytes(width, height), width, height});
  scan_out_.stop();
}

void DisplayLoad::begin_job() {
  if (sc_core::sc_start_of_simulation_invoked()) job_begun_.notify(sc_core::SC_ZERO_TIME);
}

// The host waits for the simulation to run out of events, so the display must stop for a stall too.
void DisplayLoad::follow_jobs() {
  while (true) {
    scan_out_.resume();
    std::uint64_t before = 0;
    do {
      before = gpu_progress();
      wait(patience_, gpu_.interrupt.posedge_event());
    } while (!gpu_.interrupt.read() && gpu_progress() != before);
    scan_out_.stop();
    wait(job_begun_);
  }
}

std::uint64_t DisplayLoad::gpu_progress() const {
  std::uint64_t sum = 0;
  for (const CounterValue& counter : counters_.read()) {
    if (!counter.name.starts_with("display.") && !counter.name.starts_with("dram.")) sum += counter.value;
  }
  return sum;
}

}  // namespace dtexl
