#include "testbench/fuzz/fuzzer.h"

#include <hwy/targets.h>

#include <bit>
#include <cstring>
#include <limits>

#include "models/base/error.h"

namespace dtexl::fuzz {

Outcome try_input(const Fuzzer& fuzzer, Input input) {
  // The widest vectors reach furthest. But ASan checks a gather only with the narrowest, which load by lane.
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  const bool widest = std::hash<std::string_view>()(as_text(input)) % 2 == 0;
  hwy::SetSupportedTargetsForTest(widest ? targets.front() : targets.back());
  try {
    fuzzer.run(input);
    return Outcome::finished;
  } catch (const InputError&) {
    return Outcome::refused;
  } catch (const JobFault&) {
    return Outcome::refused;
  } catch (const TooLarge&) {
    return Outcome::skipped;
  }
}

std::uint32_t awkward_word(std::uint32_t old, Random& random) {
  using Float = std::numeric_limits<float>;
  constexpr std::array floats{Float::quiet_NaN(),
                              Float::infinity(),
                              Float::max(),
                              Float::denorm_min(),
                              1e-20F,
                              0.0F,
                              0.5F,
                              1.0F,
                              3.0F,
                              300.0F,
                              1e6F,
                              3e9F,
                              1e20F};
  switch (random() % 6) {
    case 0: return random() % 16;
    case 1: return old + random() % 9 - 4;
    case 2: return old ^ 1U << random() % 32;
    case 3: {
      const std::uint64_t power = std::uint64_t{1} << random() % 33;
      return power - random() % 2;
    }
    case 4: return 0x7fffffffU + random() % 2 * 0x80000000U;
    default: {
      const auto bits = std::bit_cast<std::uint32_t>(floats[random() % floats.size()]);
      return bits | random() % 2 << 31;
    }
  }
}

void mutate_word(Bytes& input, Random& random) {
  std::uint32_t word = 0;
  const std::size_t words = input.size() / sizeof word;
  if (words == 0) return;
  // Most words are zeros, text or texels. Those that steer the work lie around small numbers.
  std::size_t chosen = 0;
  for (unsigned tries = random() % 64 + 1; tries > 0 && (word == 0 || word > 0xffff); --tries) {
    chosen = random() % words;
    std::memcpy(&word, &input[chosen * sizeof word], sizeof word);
  }
  if (random() % 2 == 0) chosen = (chosen + random() % 12 - 3) % words;

  std::uint8_t* place = &input[chosen * sizeof word];
  if (random() % 4 == 0) {
    const std::size_t byte = random() % sizeof word;
    place[byte] = random() % 16;
    return;
  }
  std::memcpy(&word, place, sizeof word);
  word = awkward_word(word, random);
  std::memcpy(place, &word, sizeof word);
}

}  // namespace dtexl::fuzz
