#pragma once

#include <cstdint>
#include <vector>

namespace dtexl {

/// Well-mixed bits from a place and a seed.
inline std::uint32_t scramble(std::uint32_t x, std::uint32_t y = 0, std::uint32_t seed = 0) {
  std::uint32_t bits = x * 0x9e3779b1U + y * 0x85ebca77U + seed * 0xc2b2ae3dU + 0x27d4eb2fU;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
  bits = (bits ^ bits >> 12) * 0x297a2d39U;
  return bits ^ bits >> 15;
}

/// From 0 up to 1.
inline float chance(std::uint32_t x, std::uint32_t y = 0, std::uint32_t seed = 0) {
  return static_cast<float>(scramble(x, y, seed) >> 8) / (1 << 24);
}

/// The same sequence on every machine. Draw one number to a statement, or within braces:
/// compilers evaluate a function's arguments in different orders.
class Random {
public:
  explicit Random(std::uint32_t seed) : seed_(seed) {}

  unsigned below(unsigned limit) { return scramble(count_++, 0, seed_) % limit; }
  float between(float low, float high) { return low + (high - low) * chance(count_++, 0, seed_); }

private:
  std::uint32_t seed_;
  std::uint32_t count_ = 0;
};

/// Cloudy values around 0.5, which repeat every `period` along both axes.
class Noise {
public:
  static constexpr unsigned period = 256;

  Noise();
  float operator()(unsigned x, unsigned y) const { return values_[y % period * period + x % period]; }

private:
  std::vector<float> values_;
};

}  // namespace dtexl
