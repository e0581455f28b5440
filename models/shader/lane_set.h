#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "models/texture/lanes.h"

namespace dtexl::tgsi {

/// Sets the low bit of each group of four that has any bit set.
constexpr std::uint64_t nonzero_nibbles(std::uint64_t word) {
  word |= word >> 2;
  return (word | word >> 1) & 0x1111111111111111;
}

/// Bit q stands for quad q of a batch.
using QuadSet = std::uint64_t;
static_assert(batch_quads == 64);

constexpr QuadSet first_quads(unsigned count) {
  return count == 0 ? 0 : ~QuadSet{0} >> (batch_quads - count);
}

template <class Visit>
void for_each_quad(QuadSet quads, const Visit& visit) {
  for (; quads != 0; quads &= quads - 1) visit(std::countr_zero(quads));
}

/// Some of the lanes of a batch.
class LaneSet {
public:
  LaneSet() = default;
  explicit LaneSet(std::span<const QuadMask> quads) {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      std::uint64_t word = 0;
      for (std::size_t q = std::min(quads.size(), 16 * i + 16); q-- > 16 * i;)
        word = word << 4 | (quads[q] & 0xf);
      words_[i] = word;
    }
  }

  /// Bit 0 is `lane`, and the bits above are the lanes after it, up to a multiple of 64.
  std::uint64_t from(unsigned lane) const { return words_[lane / 64] >> lane % 64; }
  void add_from(unsigned lane, std::uint64_t bits) { words_[lane / 64] |= bits << lane % 64; }
  QuadMask quad(unsigned q) const { return from(4 * q) & 0xf; }

  bool any() const { return (words_[0] | words_[1] | words_[2] | words_[3]) != 0; }
  bool operator==(const LaneSet&) const = default;

  LaneSet operator|(const LaneSet& other) const {
    return make([&](unsigned i) { return words_[i] | other.words_[i]; });
  }
  LaneSet operator&(const LaneSet& other) const {
    return make([&](unsigned i) { return words_[i] & other.words_[i]; });
  }
  LaneSet operator-(const LaneSet& other) const {
    return make([&](unsigned i) { return words_[i] & ~other.words_[i]; });
  }

  /// All four lanes of each quad that has any.
  LaneSet whole_quads() const {
    return make([&](unsigned i) { return nonzero_nibbles(words_[i]) * 0xf; });
  }

  QuadSet quads() const {
    QuadSet set = 0;
    for (unsigned i = 0; i < words_.size(); ++i) {
      std::uint64_t bits = nonzero_nibbles(words_[i]);
      bits = (bits | bits >> 3) & 0x0303030303030303;
      bits = (bits | bits >> 6) & 0x000f000f000f000f;
      bits = (bits | bits >> 12) & 0x000000ff000000ff;
      set |= ((bits | bits >> 24) & 0xffff) << 16 * i;
    }
    return set;
  }

private:
  template <class Word>
  static LaneSet make(const Word& word) {
    LaneSet set;
    set.words_ = {word(0), word(1), word(2), word(3)};
    return set;
  }

  std::array<std::uint64_t, batch_lanes / 64> words_{};
};

}  // namespace dtexl::tgsi
