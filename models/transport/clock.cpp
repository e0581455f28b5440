#include "models/transport/clock.h"

#include <bit>

#include "models/base/error.h"

namespace dtexl {

Clock::Clock(const sc_core::sc_module_name& name, double mhz)
    : sc_module(name), period_(sc_core::sc_time(1 / mhz, sc_core::SC_US).value()) {
  if (period_ == 0) throw InputError("a clock of {} MHz is too fast for SystemC's time resolution", mhz);
  units_.reserve(max_unit_words * 64);  // a step may add one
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

void Clock::wake_later(Clocked& unit, Cycle cycle) {
  if (cycle == never) return;
  if (running_ && cycle < now_) {
    unit.mark(now_);
  } else if (running_) {
    later_.emplace(cycle, unit.index_);
  } else {
    cycle = std::max(cycle, now() + 1);
    later_.emplace(cycle, unit.index_);
    edge_.notify(delay_until(cycle));
  }
}

[[gnu::flatten]] void Clock::run() {
  entered_ = sc_core::sc_time_stamp().value();
  running_ = true;
  wheel_reach_ = wheel_cycles;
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
  wheel_reach_ = 0;
}

bool Clock::may_reach(Cycle cycle) {
  if (!runs_ahead_) return false;
  const std::uint64_t quiet =
      std::min<std::uint64_t>(sc_core::sc_time_to_pending_activity().value(), longest_lead * period_);
  horizon_ = divide_up(entered_ + quiet, period_);
  return cycle < horizon_;
}

inline bool Clock::is_due(Cycle cycle) const {
  const std::uint64_t* row = &wheel_[cycle % wheel_cycles * max_unit_words];
  std::uint64_t due = row[0] | row[1];
  for (std::size_t word = 2; word < unit_words_; ++word) due |= row[word];
  return due != 0;
}

inline void Clock::run_cycle() {
  const Cycle now = now_;
  for (; !later_.empty() && later_.top().first <= now; later_.pop()) units_[later_.top().second]->mark(now);

  std::uint64_t* row = &wheel_[now % wheel_cycles * max_unit_words];

  // A step may wake another unit in this same cycle, as when it frees a place in a queue.
  do {
    for (std::size_t word = 0; word < unit_words_; ++word) {
      Clocked* const* units = &units_[word * 64];
      while (const std::uint64_t due = row[word]) {
        row[word] = due & (due - 1);
        units[std::countr_zero(due)]->step(now);
      }
    }
  } while (is_due(now));
}

inline Cycle Clock::next_cycle() const {
  const Cycle later = later_.empty() ? never : later_.top().first;
  const Cycle end = std::min(later, now_ + wheel_cycles);
  for (Cycle cycle = now_ + 1; cycle < end; ++cycle) {
    if (is_due(cycle)) return cycle;
  }
  return later;
}

Clocked::Clocked(Clock& clock)
    : clock_(clock),
      index_(clock.units_.size()),
      column_(&clock.wheel_[index_ / 64]),
      bit_(std::uint64_t{1} << index_ % 64) {
  if (index_ == Clock::max_unit_words * 64)
    throw Error("{} cannot drive more than {} units", clock.name(), index_);
  clock.units_.push_back(this);
  clock.unit_words_ = index_ / 64 + 1;
}

}  // namespace dtexl
