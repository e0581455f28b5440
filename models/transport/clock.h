#pragma once

#include <array>
#include <cstdint>
#include <queue>
#include <string>
#include <systemc>
#include <vector>

#include "models/base/units.h"

namespace dtexl {

class Clocked;

/// A socket that can say what it is waiting for, when nothing moves any more.
class Stallable {
public:
  virtual ~Stallable() = default;
  /// Empty unless it is blocked.
  virtual std::string stall() const = 0;
};

/// Runs the units of one clock domain in the cycles that they ask for, and sleeps through all others.
/// Within a cycle, units run in the order in which they were built. SystemC's own order of simultaneous
/// events depends on what else is in the simulation, and would make the counters depend on it too.
class Clock : public sc_core::sc_module {
public:
  Clock(const sc_core::sc_module_name& name, double mhz);

  Cycle now() const { return running_ ? now_ : sc_core::sc_time_stamp().value() / period_; }

  /// The first edge at or after a TLM delay.
  Cycle edge_after(const sc_core::sc_time& delay) const {
    if (!running_) return divide_up(sc_core::sc_time_stamp().value() + delay.value(), period_);
    return delay.value() == 0 ? now_ : now_ + divide_up(delay.value(), period_);
  }

  /// The first cycle in which a unit can act on a call with this delay. A call from another process
  /// that falls on an edge counts for the next one, whichever of the two processes ran first.
  Cycle reaction_to(const sc_core::sc_time& delay) const {
    return running_ ? edge_after(delay) : std::max(edge_after(delay), now() + 1);
  }

  sc_core::sc_time delay_until(Cycle cycle) const {
    const auto present = running_ ? now_ * period_ : sc_core::sc_time_stamp().value();
    return resolution_ * static_cast<double>(cycle * period_ - present);
  }

  void watch(const Stallable& socket) { sockets_.push_back(&socket); }
  /// One line for each blocked socket.
  std::vector<std::string> stalls() const;

private:
  friend class Clocked;
  static constexpr unsigned wheel_cycles = 256;
  static constexpr unsigned max_unit_words = 4;

  void wake(unsigned unit, Cycle cycle) {
    if (running_ && cycle - now_ < wheel_cycles) [[likely]] {
      mark(unit, cycle);
    } else {
      wake_later(unit, cycle);
    }
  }

  void mark(unsigned unit, Cycle cycle) {
    const unsigned slot = cycle % wheel_cycles;
    wheel_[slot][unit / 64] |= std::uint64_t{1} << unit % 64;
    occupied_[slot / 64] |= std::uint64_t{1} << slot % 64;
  }

  void wake_later(unsigned unit, Cycle cycle);
  void run_cycle();
  Cycle next_cycle() const;

  sc_core::sc_time resolution_ = sc_core::sc_get_time_resolution();
  std::uint64_t period_;  ///< In units of the resolution.
  Cycle now_ = 0;
  bool running_ = false;

  /// A bit for each unit to run, for each of the coming cycles. Other wake-ups wait in `later_`.
  std::array<std::array<std::uint64_t, max_unit_words>, wheel_cycles> wheel_{};
  std::array<std::uint64_t, wheel_cycles / 64> occupied_{};
  using Wake = std::pair<Cycle, unsigned>;
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> later_;

  std::vector<Clocked*> units_;
  std::vector<const Stallable*> sockets_;
  sc_core::sc_event edge_;
};

/// Something that acts on a clock's edges. It may be run when it has nothing to do, and twice in one cycle.
class Clocked {
public:
  explicit Clocked(Clock& clock);
  virtual ~Clocked() = default;
  Clocked(const Clocked&) = delete;
  Clocked& operator=(const Clocked&) = delete;

  Clock& clock() const { return clock_; }

  /// Asks for a step in `cycle`, or as soon as can be if that has passed. `never` asks for none.
  void wake(Cycle cycle) { clock_.wake(index_, cycle); }

  /// Whether `cycle` has come. If not, asks for a step when it does.
  bool reached(Cycle cycle, Cycle now) {
    if (cycle <= now) return true;
    wake(cycle);
    return false;
  }

private:
  friend class Clock;
  virtual void step(Cycle now) = 0;

  Clock& clock_;
  unsigned index_;
};

/// Lets a unit do at most so many things in a cycle.
class Rate {
public:
  Rate(Clocked& unit, unsigned per_cycle) : unit_(unit), per_cycle_(per_cycle) {}

  /// Takes a turn, or asks for a step in the next cycle and returns false.
  bool take(Cycle now) {
    if (now != cycle_) {
      cycle_ = now;
      taken_ = 0;
    }
    if (taken_ == per_cycle_) return unit_.reached(now + 1, now);
    ++taken_;
    return true;
  }

private:
  Clocked& unit_;
  unsigned per_cycle_;
  unsigned taken_ = 0;
  Cycle cycle_ = never;
};

}  // namespace dtexl
