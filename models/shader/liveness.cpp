#include "models/shader/liveness.h"

#include <algorithm>
#include <numeric>

#include "models/base/units.h"
#include "models/shader/lane_set.h"

namespace dtexl::tgsi {
namespace {

/// Four bits for each temporary.
class LiveSet {
public:
  explicit LiveSet(unsigned temporaries) : words_(divide_up(temporaries, 16)) {}

  unsigned registers() const { return registers_; }
  void add(unsigned index, std::uint64_t mask) {
    set(index / 16, words_[index / 16] | mask << index % 16 * 4);
  }
  void remove(unsigned index, std::uint64_t mask) {
    set(index / 16, words_[index / 16] & ~(mask << index % 16 * 4));
  }
  void add(const LiveSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      if ((other.words_[i] & ~words_[i]) != 0) set(i, words_[i] | other.words_[i]);
    }
  }

private:
  void set(std::size_t i, std::uint64_t word) {
    registers_ += std::popcount(nonzero_nibbles(word)) - std::popcount(nonzero_nibbles(words_[i]));
    words_[i] = word;
  }

  std::vector<std::uint64_t> words_;
  unsigned registers_ = 0;
};

/// Calls `visit(index, mask)` for each temporary that an instruction reads. An indirect read gives the first
/// register that it can reach.
template <class Visit>
void for_each_read(const Instruction& instruction, const ReadMasks& masks, const Visit& visit) {
  const auto visit_indices = [&](const Register& r) {
    for (const auto& indirect : {r.index.indirect, r.buffer.indirect}) {
      if (indirect && indirect->file == temp_file) visit(indirect->index, 1U << indirect->component);
    }
  };
  visit_indices(instruction.destination);
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    const Register& r = instruction.sources[i];
    visit_indices(r);
    if (r.file == temp_file) visit(r.index.indirect ? r.reach.first : r.index.offset, masks[i]);
  }
}

std::optional<unsigned> written_temporary(const Instruction& instruction) {
  const Register& r = instruction.destination;
  if (instruction.write_mask == 0 || r.file != temp_file) return std::nullopt;
  return r.index.indirect ? r.reach.first : r.index.offset;
}

class Liveness {
public:
  Liveness(const Assembly& assembly, std::span<const ReadMasks> read_masks)
      : instructions_(assembly.instructions),
        read_masks_(read_masks),
        temporaries_(assembly.declared[temp_file].size()),
        arrays_(indexed_ranges(assembly, temp_file)),
        array_of_(temporaries_, none),
        first_write_(temporaries_, none),
        in_arrays_(instructions_.size() + 1) {
    for (unsigned a = 0; a < arrays_.size(); ++a)
      std::fill(array_of_.begin() + arrays_[a].first, array_of_.begin() + arrays_[a].end, a);
    survey();
  }

  unsigned count() {
    const LiveSet nothing{temporaries_};
    walk_back({0, static_cast<unsigned>(instructions_.size())}, nothing, {nothing, nothing}, true);
    return most_;
  }

private:
  static constexpr unsigned none = ~0U;

  /// What is live where BRK and CONT lead.
  struct Exits {
    const LiveSet& after;
    const LiveSet& top;
  };

  /// Finds where each temporary is first written, and how many registers arrays take before each instruction.
  void survey() {
    std::vector<Range> spans(arrays_.size(), {none, 0});
    Range extent;  // of the instruction, or of the outermost loop round it
    for (unsigned i = 0; i < instructions_.size(); ++i) {
      const Instruction& instruction = instructions_[i];
      if (i >= extent.end)
        extent = {i, 1 + (instruction.opcode->action == Action::begin_loop ? instruction.partner : i)};
      const auto touch = [&](unsigned index, unsigned /*mask*/) {
        if (array_of_[index] == none) return;
        Range& span = spans[array_of_[index]];
        span = {std::min(span.first, extent.first), extent.end};
      };
      for_each_read(instruction, read_masks_[i], touch);
      if (const auto index = written_temporary(instruction)) {
        touch(*index, 0);
        first_write_[*index] = std::min(first_write_[*index], extent.first);
      }
    }
    for (std::size_t a = 0; a < arrays_.size(); ++a) {
      if (spans[a].first == none) continue;
      in_arrays_[spans[a].first] += arrays_[a].end - arrays_[a].first;
      in_arrays_[spans[a].end] -= arrays_[a].end - arrays_[a].first;
    }
    std::partial_sum(in_arrays_.begin(), in_arrays_.end(), in_arrays_.begin());
  }

  /// Returns what is live before `range`, given what is live after it. That does not depend on the paths that
  /// repeat a loop within it, so only a walk that measures follows those.
  LiveSet walk_back(Range range, LiveSet live, const Exits& exits, bool measure) {
    std::vector<LiveSet> other_branches;
    for (unsigned i = range.end; i-- > range.first;) {
      const Instruction& instruction = instructions_[i];
      switch (instruction.opcode->action) {
        case Action::end_if: other_branches.push_back(live); break;
        case Action::begin_else: std::swap(live, other_branches.back()); break;
        case Action::begin_if:
          live.add(other_branches.back());
          other_branches.pop_back();
          break;
        case Action::end_loop:
          live = walk_loop({instruction.partner + 1, i}, live, measure);
          i = instruction.partner;
          break;
        case Action::break_loop: live = exits.after; break;
        case Action::continue_loop: live = exits.top; break;
        case Action::leave: live = LiveSet{temporaries_}; break;
        default: break;
      }
      step_back(i, live);
      if (measure) most_ = std::max(most_, live.registers() + in_arrays_[i]);
    }
    return live;
  }

  LiveSet walk_loop(Range body, const LiveSet& after, bool measure) {
    const LiveSet nothing{temporaries_};
    LiveSet top = walk_back(body, nothing, {after, nothing}, false);
    if (measure) walk_back(body, top, {after, top}, true);
    return top;
  }

  void step_back(unsigned i, LiveSet& live) const {
    const Instruction& instruction = instructions_[i];
    // Before its first write a register holds nothing, even in components that are never written.
    if (const auto index = written_temporary(instruction))
      live.remove(*index, first_write_[*index] == i ? 0xf : instruction.write_mask);
    for_each_read(instruction, read_masks_[i], [&](unsigned index, unsigned mask) {
      if (array_of_[index] == none && first_write_[index] < i) live.add(index, mask);
    });
  }

  std::span<const Instruction> instructions_;
  std::span<const ReadMasks> read_masks_;
  unsigned temporaries_;
  std::vector<Range> arrays_;
  std::vector<unsigned> array_of_;
  std::vector<unsigned> first_write_;  ///< The instruction, or the start of the outermost loop round it.
  std::vector<unsigned> in_arrays_;
  unsigned most_ = 0;
};

}  // namespace

unsigned count_live_temporaries(const Assembly& assembly, std::span<const ReadMasks> read_masks) {
  return Liveness{assembly, read_masks}.count();
}

}  // namespace dtexl::tgsi
