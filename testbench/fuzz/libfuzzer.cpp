// What libFuzzer calls. It ignores our own arguments, which start with two dashes and come first:
//   fuzz --NAME [--seeds=FOLDER] [libFuzzer's arguments]

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "testbench/fuzz/fuzzer.h"

using namespace dtexl;
using namespace dtexl::fuzz;

namespace {

const Fuzzer* chosen = nullptr;  // libFuzzer's calls carry no state.
std::array<std::uint64_t, 3> outcomes{};

void write_seeds(std::string_view folder) {
  unsigned number = 0;
  for (const Bytes& seed : chosen->seeds())
    std::ofstream(fmt::format("{}/seed-{}", folder, number++), std::ios::binary) << as_text(seed);
}

void print_outcomes() {
  fmt::print(stderr, "{}: {} inputs ran to their end, {} were refused, {} were skipped as large\n",
             chosen->name, outcomes[0], outcomes[1], outcomes[2]);
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view seeds_option = "--seeds=";
  for (const std::string_view argument : std::span(*arguments, *count)) {
    for (const Fuzzer* fuzzer : fuzzers) {
      if (argument == fmt::format("--{}", fuzzer->name)) chosen = fuzzer;
    }
    if (chosen != nullptr && argument.starts_with(seeds_option))
      write_seeds(argument.substr(seeds_option.size()));
  }
  if (chosen != nullptr) return std::atexit(print_outcomes);
  fmt::print(stderr, "error: no fuzzer was named; give --tgsi, --virgl, --dtx or --job\n");
  std::exit(2);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Outcome outcome = try_input(*chosen, {data, size});
  ++outcomes.at(static_cast<std::size_t>(outcome));
  // The corpus keeps only valid inputs, since a change to any other rarely gets past the same check.
  return outcome == Outcome::finished ? 0 : -1;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  Random random(seed);
  if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
  Bytes input(data, data + size);
  chosen->mutate(input, random);
  input.resize(std::min(input.size(), max_size));
  std::ranges::copy(input, data);
  return input.size();
}
}
