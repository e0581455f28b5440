#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "models/base/counters.h"
#include "models/base/error.h"
#include "models/base/memory_view.h"
#include "models/render/job.h"
#include "models/transport/in_flight.h"
#include "models/transport/requester.h"

namespace dtexl {

/// Memory answered a request with an error.
class BusError : public JobFault {
public:
  using JobFault::JobFault;
};

/// Lets a SystemC thread wait on a Clock. The thread runs after the units of that cycle.
class Sleeper final : public Clocked {
public:
  using Clocked::Clocked;

  /// Sleeps until `done(now)`, which must arrange a wake-up for when it may have changed.
  template <class Done>
  void until(Done done) {
    while (!done(clock().now())) sc_core::wait(woken_);
  }

private:
  void step(Cycle) override {
    woken_.notify(clock().offset());
    clock().look_around();
  }

  sc_core::sc_event woken_;
};

/// The command processor's own way to memory, past the caches. Its calls block the calling thread.
class JobMemory final : private Requester::Owner {
public:
  Requester socket;

  /// `revoked` is called when memory takes back a pointer that the view holds.
  JobMemory(Sleeper& sleeper, std::function<void()> revoked, CounterRegistry& counters);

  /// Timed, a line a cycle. Both throw BusError.
  void read(Address address, std::span<std::uint8_t> bytes);
  void write(Address address, std::span<const std::uint8_t> bytes);

  template <class T>
  std::vector<T> read_array(Address address, std::uint32_t count) {
    std::vector<T> values(count);
    read(address, {reinterpret_cast<std::uint8_t*>(values.data()), count * sizeof(T)});
    return values;
  }

  /// Makes the ranges readable by the renderer, until `close`: in place by DMI, else as a copy
  /// by debug transport, else as a copy by ordinary reads. Only the last takes time.
  const MemoryView& open(std::span<const dtexl_range> ranges);
  void close();

private:
  template <class Send>
  void by_lines(AddressRange range, Send send);
  std::span<const std::uint8_t> resolve(AddressRange range);
  void answered(std::uintptr_t tag, Cycle cycle) override;
  void unblocked(Requester&, Cycle now) override { sleeper_.wake(now); }
  void revoke_direct(Address first, Address last) override;

  Sleeper& sleeper_;
  std::function<void()> revoked_;
  Rate rate_{sleeper_, 1};
  Answers answers_;
  MemoryView view_;
  std::vector<AddressRange> direct_;
  std::deque<std::vector<std::uint8_t>> copies_;

  CounterGroup group_;
  Counter copied_bytes_{
      group_, "copied_bytes",
      "Bytes read only for the renderer, from a memory with neither DMI nor debug transport."};
  Counter copy_cycles_{group_, "copy_cycles", "The part of `cycles` that those reads took."};
};

}  // namespace dtexl
