#pragma once

#include <algorithm>
#include <vector>

#include "models/transport/clock.h"

// Bookkeeping for requests that have been sent. The time of an answer is often known before it comes,
// because targets annotate it; until it is known it is `never`.

namespace dtexl {

/// When the last of a set of requests is answered.
class Answers {
public:
  /// Adds a request, with what sending it returned.
  void expect(Cycle answer) {
    unknown_ += answer == never ? 1 : 0;
    last_ = answer == never ? last_ : std::max(last_, answer);
  }

  /// Gives the time of one that was not known.
  void arrive(Cycle answer) {
    --unknown_;
    last_ = std::max(last_, answer);
  }

  Cycle complete() const { return unknown_ == 0 ? last_ : never; }

private:
  Cycle last_ = 0;
  unsigned unknown_ = 0;
};

/// A table with a place for each request in flight. A place is free again in the cycle of its answer.
class InFlight {
public:
  explicit InFlight(unsigned places) : answers_(places) {}

  /// The first cycle, from `cycle` on, with a free place. Call it before `claim`.
  Cycle free_from(Cycle cycle) {
    // Answers come mostly in order, so the place after the last one claimed is nearly always free.
    if (answers_[next_] <= cycle) return cycle;
    Cycle earliest = never;
    for (unsigned place = 0; place < answers_.size(); ++place) {
      next_ = answers_[place] < earliest ? place : next_;
      earliest = std::min(earliest, answers_[place]);
    }
    return std::max(cycle, earliest);
  }

  unsigned claim() {
    const unsigned place = next_;
    answers_[place] = never;
    next_ = place + 1 == answers_.size() ? 0 : place + 1;
    return place;
  }

  void answer(unsigned place, Cycle cycle) { answers_[place] = cycle; }

  Cycle empty_from() const { return std::ranges::max(answers_); }

private:
  std::vector<Cycle> answers_;
  unsigned next_ = 0;
};

}  // namespace dtexl
