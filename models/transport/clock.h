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

  /// Lets the clock go on to its next cycles without returning to SystemC, for as long as nothing else is
  /// due. Its units must then call `look_around` whenever they may have made another process due.
  void run_ahead() { runs_ahead_ = true; }
  void look_around() { horizon_ = 0; }

  Cycle now() const { return running_ ? now_ : resting_now(); }

  /// The TLM delay of a call made now.
  sc_core::sc_time offset() const { return running_ ? offset_ : sc_core::SC_ZERO_TIME; }

  /// The first edge at or after a TLM delay.
  Cycle edge_after(const sc_core::sc_time& delay) const {
    if (running_ && delay == offset_) return now_;
    return divide_up(kernel_time() + delay.value(), period_);
  }

  /// The first cycle in which a unit can act on a call with this delay. A call from another process
  /// that falls on an edge counts for the next one, whichever of the two processes ran first.
  Cycle reaction_to(const sc_core::sc_time& delay) const {
    return std::max(edge_after(delay), running_ ? now_ : resting_now() + 1);
  }

  sc_core::sc_time delay_until(Cycle cycle) const {
    return resolution_ * static_cast<double>(static_cast<std::int64_t>(cycle * period_ - kernel_time()));
  }

  void watch(const Stallable& socket) { sockets_.push_back(&socket); }
  /// One line for each blocked socket.
  std::vector<std::string> stalls() const;

private:
  friend class Clocked;
  static constexpr unsigned wheel_cycles = 256;
  static constexpr unsigned max_unit_words = 8;
  static constexpr Cycle longest_lead = 256;  ///< Bounds how far it overshoots the end of a timed sc_start.

  std::uint64_t kernel_time() const { return running_ ? entered_ : simcontext()->time_stamp().value(); }
  Cycle resting_now() const { return std::max<Cycle>(now_, kernel_time() / period_); }
  void wake_later(Clocked& unit, Cycle cycle);
  bool is_due(Cycle cycle) const;
  void run();
  void run_cycle();
  bool may_reach(Cycle cycle);
  Cycle next_cycle() const;

  sc_core::sc_time resolution_ = sc_core::sc_get_time_resolution();
  std::uint64_t period_;  ///< In units of the resolution.
  Cycle now_ = 0;
  bool running_ = false;
  Cycle wheel_reach_ = 0;  ///< How far ahead a wake-up can go straight on the wheel: nowhere, unless it runs.
  std::uint64_t entered_ = 0;  ///< SystemC's time while the clock runs.
  sc_core::sc_time offset_;    ///< How far `now_` is ahead of it.
  bool runs_ahead_ = false;
  Cycle horizon_ = 0;  ///< No other process is due before it.

  /// A bit for each unit to run, for each of the coming cycles. Other wake-ups wait in `later_`.
  std::array<std::uint64_t, max_unit_words * wheel_cycles> wheel_{};

  using Wake = std::pair<Cycle, unsigned>;
  std::priority_queue<Wake, std::vector<Wake>, std::greater<>> later_;

  std::vector<Clocked*> units_;
  std::size_t unit_words_ = 0;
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
  [[gnu::always_inline]] void wake(Cycle cycle) {
    if (cycle - clock_.now_ < clock_.wheel_reach_) [[likely]] {
      mark(cycle);
    } else {
      clock_.wake_later(*this, cycle);
    }
  }

  /// Whether `cycle` has come. If not, asks for a step when it does.
  bool reached(Cycle cycle, Cycle now) {
    if (cycle <= now) return true;
    wake(cycle);
    return false;
  }

private:
  friend class Clock;
  virtual void step(Cycle now) = 0;

  void mark(Cycle cycle) { column_[cycle % Clock::wheel_cycles * Clock::max_unit_words] |= bit_; }

  Clock& clock_;
  unsigned index_;
  std::uint64_t* column_;  ///< Its word in the wheel's first row.
  std::uint64_t bit_;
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
