#include <gtest/gtest.h>

#include <map>

#include "testbench/fuzz/fuzzer.h"

namespace dtexl::fuzz {
namespace {

class Fuzzers : public testing::TestWithParam<const Fuzzer*> {};

TEST_P(Fuzzers, RunEverySeedToItsEnd) {
  const std::vector<Bytes> seeds = GetParam()->seeds();
  ASSERT_GT(seeds.size(), 5);
  for (std::size_t i = 0; i < seeds.size(); ++i) EXPECT_NO_THROW(GetParam()->run(seeds[i])) << "seed " << i;
}

TEST_P(Fuzzers, MutateSeedsBothIntoValidInputsAndIntoRefusedOnes) {
  const std::vector<Bytes> seeds = GetParam()->seeds();
  Random random;
  std::map<Outcome, unsigned> outcomes;
  for (unsigned i = 0; i < 200; ++i) {
    Bytes input = seeds[i % seeds.size()];
    GetParam()->mutate(input, random);
    ++outcomes[try_input(*GetParam(), input)];
  }
  EXPECT_GT(outcomes[Outcome::finished], 20);
  EXPECT_GT(outcomes[Outcome::refused], 20);
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzzers, testing::ValuesIn(fuzzers),
                         [](const auto& test) { return std::string(test.param->name); });

}  // namespace
}  // namespace dtexl::fuzz
