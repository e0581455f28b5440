#pragma once

#include <cstdint>
#include <vector>

#include "models/memory/config.h"

namespace dtexl {

/// Chooses the way that a miss replaces: an empty one, else by the policy. Ways are numbered across all sets.
class Replacer {
public:
  Replacer(Replacement policy, unsigned sets, unsigned ways);

  void hit(unsigned way) {
    if (policy_ == Replacement::lru) {
      stamps_[way] = ++clock_;
    } else if (policy_ == Replacement::plru) {
      point_away_from(way);
    }
  }

  void filled(unsigned way) {
    stamps_[way] = ++clock_;
    if (policy_ == Replacement::plru) point_away_from(way);
  }

  void emptied(unsigned way) { stamps_[way] = 0; }

  /// The answer changes only when the cache does, so a stalled miss keeps its victim.
  unsigned victim(unsigned first_way) const {
    unsigned oldest = first_way;
    std::uint64_t stamp = stamps_[first_way];
    for (unsigned way = first_way + 1; way < first_way + ways_; ++way) {
      oldest = stamps_[way] < stamp ? way : oldest;
      stamp = std::min(stamp, stamps_[way]);
    }
    if (policy_ == Replacement::lru || policy_ == Replacement::fifo || stamp == 0) return oldest;
    return first_way + (policy_ == Replacement::plru ? follow_tree(first_way) : draw());
  }

private:
  void point_away_from(unsigned way);
  unsigned follow_tree(unsigned first_way) const;
  unsigned draw() const;

  Replacement policy_;
  unsigned ways_;
  std::vector<std::uint64_t>
      stamps_;  ///< When each way was filled or, under LRU, last used. 0 if it is empty.
  std::uint64_t clock_ = 0;
  std::vector<std::uint8_t> tree_;  ///< For each set, nodes 1 to ways - 1: the child to follow.
};

}  // namespace dtexl
