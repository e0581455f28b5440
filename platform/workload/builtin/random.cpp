#include "platform/workload/builtin/random.h"

namespace dtexl {

Noise::Noise() : values_(std::size_t{period} * period, 0.5F) {
  const auto blend = [](float a, float b, float t) { return a + (b - a) * t * t * (3 - 2 * t); };
  float amplitude = 0.55F;
  for (unsigned cell = period / 4; cell >= 2; cell /= 2, amplitude *= 0.55F) {
    const unsigned cells = period / cell;
    std::vector<float> knots(cells + 1);
    for (unsigned y = 0; y < period; ++y) {
      const auto fraction = [&](unsigned i) {
        return static_cast<float>(i % cell) / static_cast<float>(cell);
      };
      for (unsigned i = 0; i <= cells; ++i) {
        knots[i] = blend(chance(i % cells, y / cell, cell), chance(i % cells, (y / cell + 1) % cells, cell),
                         fraction(y));
      }
      for (unsigned x = 0; x < period; ++x) {
        values_[y * period + x] +=
            amplitude * (blend(knots[x / cell], knots[x / cell + 1], fraction(x)) - 0.5F);
      }
    }
  }
}

}  // namespace dtexl
