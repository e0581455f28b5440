#pragma once

#include <queue>
#include <span>
#include <vector>

#include "models/base/counters.h"
#include "models/gpu/config.h"
#include "models/transport/in_flight.h"
#include "models/transport/requester.h"

namespace dtexl {

/// A shader core's texture unit. It starts reads in order, and each holds it for `filter_cycles` for every
/// bilinear step. It asks the L1 for all of a read's lines at the start, and stalls while the L1 does.
/// The result comes `latency_cycles` after both the lines and the steps, so a hit can overtake a miss.
class TextureUnit final : private Requester::Owner {
public:
  Requester to_l1;

  TextureUnit(Clocked& core, const TextureConfig& config, unsigned slots, CounterRegistry& counters);

  /// Queues a read for the quad in `slot`, which has no other.
  void read(unsigned slot, std::span<const Line> lines, unsigned filter_steps) {
    queue_.push({slot, filter_steps, lines});
    ++unfinished_;
  }

  /// Starts what it can, and calls `finished` with the slot of each read whose result has come.
  template <class Finished>
  void step(Cycle now, Finished finished) {
    if (!queue_.empty()) start(now);
    for (; !results_.empty() && core_.reached(results_.top() >> slot_bits, now); results_.pop()) {
      --unfinished_;
      finished(results_.top() & ((1U << slot_bits) - 1));
    }
  }

  bool busy() const { return unfinished_ != 0; }

private:
  static constexpr unsigned slot_bits = 12;

  struct Read {
    unsigned slot;
    unsigned filter_steps;
    std::span<const Line> lines;
  };

  void start(Cycle now);
  Cycle post_result(unsigned slot);
  void answered(std::uintptr_t tag, Cycle cycle) override;
  void unblocked(Requester&, Cycle now) override { core_.wake(now); }

  Clocked& core_;
  TextureConfig config_;
  Ring<Read> queue_;
  std::vector<Answers> answers_;
  /// The cycle, then the slot, in one word.
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> results_;
  Cycle free_from_ = 0;
  unsigned unfinished_ = 0;

  CounterGroup group_;
  Counter reads_{group_, "reads", "Texture instructions, counted once for a quad."};
  Counter filter_steps_{group_, "filter_steps",
                        "Bilinear samples of a quad: one, two or more for each read."};
};

}  // namespace dtexl
