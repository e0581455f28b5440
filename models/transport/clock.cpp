#include "models/transport/clock.h"

#include <bit>

#include "models/base/error.h"

namespace dtexl {

Clock::Clock(const sc_core::sc_module_name& name, double mhz)
    : sc_module(name), period_(sc_core::sc_time(1 / mhz, sc_core::SC_US).value()) {
  if (period_ == 0) throw InputError("a clock of {} MHz is too fast for SystemC's time resolution", mhz);
  SC_HAS_PROCESS(Clock);
  SC_METHOD(run);
  sensitive << edge_;
  dont_initialize();
}

std::vector<std::string> Clock::stalls() const {
  std::vector<std::string> lines;
  for (const Stallable* socket : sockets_) {
    if (std::string line = socket->stall(); !line.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

void Clock::wake_later(unsigned unit, Cycle cycle) {
  if (cycle == never) return;
  if (running_ && cycle < now_) {
    mark(unit, now_);
  } else if (running_) {
    later_.emplace(cycle, unit);
  } else {
    cycle = std::max(cycle, now() + 1);
    later_.emplace(cycle, unit);
    edge_.notify(delay_until(cycle));
  }
}

Cycle Clock::resting_now() const { return std::max<Cycle>(now_, sc_core::sc_time_stamp().value() / period_); }

void Clock::run() {
  entered_ = sc_core::sc_time_stamp().value();
  running_ = true;
  horizon_ = 0;
  Cycle next = entered_ / period_;
  do {
    now_ = next;
    offset_ = delay_until(now_);
    run_cycle();
    next = next_cycle();
  } while (next < horizon_ || may_reach(next));
  if (next != never) edge_.notify(delay_until(next));
  running_ = false;
}

bool Clock::may_reach(Cycle cycle) {
  if (!runs_ahead_) return false;
  const std::uint64_t quiet =
      std::min<std::uint64_t>(sc_core::sc_time_to_pending_activity().value(), longest_lead * period_);
  horizon_ = divide_up(entered_ + quiet, period_);
  return cycle < horizon_;
}

inline void Clock::run_cycle() {
  for (; !later_.empty() && later_.top().first <= now_; later_.pop()) mark(later_.top().second, now_);

  const unsigned slot = now_ % wheel_cycles;
  const std::uint64_t slot_bit = std::uint64_t{1} << slot % 64;
  const std::size_t words = divide_up(units_.size(), 64);
  // A step may wake another unit in this same cycle, as when it frees a place in a queue.
  while ((occupied_[slot / 64] & slot_bit) != 0) {
    occupied_[slot / 64] &= ~slot_bit;
    for (std::size_t word = 0; word < words; ++word) {
      for (std::uint64_t& due = wheel_[slot][word]; due != 0;) {
        const unsigned unit = std::countr_zero(due);
        due &= due - 1;
        units_[word * 64 + unit]->step(now_);
      }
    }
  }
}

inline Cycle Clock::next_cycle() const {
  const Cycle later = later_.empty() ? never : later_.top().first;
  for (Cycle cycle = now_ + 1; cycle < now_ + wheel_cycles; cycle += 64 - cycle % 64) {
    const std::uint64_t ahead = occupied_[cycle % wheel_cycles / 64] >> cycle % 64;
    if (ahead != 0) return std::min(later, cycle + std::countr_zero(ahead));
  }
  return later;
}

Clocked::Clocked(Clock& clock) : clock_(clock), index_(clock.units_.size()) {
  if (index_ == Clock::max_unit_words * 64)
    throw Error("{} cannot drive more than {} units", clock.name(), index_);
  clock.units_.push_back(this);
}

}  // namespace dtexl
