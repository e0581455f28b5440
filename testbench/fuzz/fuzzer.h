#pragma once

#include <random>
#include <span>
#include <string_view>
#include <vector>

#include "platform/workload/step.h"

namespace dtexl::fuzz {

using Input = std::span<const std::uint8_t>;
using Random = std::minstd_rand;

/// One parser, and all that runs behind it.
struct Fuzzer {
  std::string_view name;
  /// Valid inputs, which `run` takes to their end.
  std::vector<Bytes> (*seeds)();
  /// Makes one change that keeps the input's framing. libFuzzer makes the other kinds.
  void (*mutate)(Bytes& input, Random& random);
  void (*run)(Input input);
};

extern const Fuzzer tgsi_fuzzer, virgl_fuzzer, dtx_fuzzer, job_fuzzer;
inline constexpr std::array fuzzers{&tgsi_fuzzer, &virgl_fuzzer, &dtx_fuzzer, &job_fuzzer};

/// Thrown for work that is within the product's limits, but would take a fuzzer too long.
struct TooLarge {};

/// Values past `limit` pass, so that their refusal is tested.
inline void skip_between(std::uint64_t value, std::uint64_t quick, std::uint64_t limit) {
  if (value > quick && value <= limit) throw TooLarge();
}

enum class Outcome { finished, refused, skipped };

/// Lets through any exception but a refusal of bad input.
Outcome try_input(const Fuzzer& fuzzer, Input input);

/// A number that is small, near `old`, or at an edge of the integers or the floats.
std::uint32_t awkward_word(std::uint32_t old, Random& random);

/// Changes one aligned word, or one byte of it.
void mutate_word(Bytes& input, Random& random);

inline std::string_view as_text(Input bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace dtexl::fuzz
