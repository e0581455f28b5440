#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace dtexl {

/// A count of GPU clock cycles, or the time that many cycles after the simulation began.
using Cycle = std::uint64_t;
inline constexpr Cycle never = std::numeric_limits<Cycle>::max();

/// A byte address in simulated memory.
using Address = std::uint64_t;

/// A cache line: an address divided by the line size. Its width sets the limit on addresses.
using Line = std::uint32_t;
inline constexpr unsigned line_bytes = 64;
inline constexpr Address address_limit = Address{line_bytes} << 32;

constexpr Line line_of(Address address) { return static_cast<Line>(address / line_bytes); }
constexpr Address address_of(Line line) { return Address{line} * line_bytes; }

struct AddressRange {
  Address address = 0;
  std::uint64_t bytes = 0;

  constexpr Address end() const { return address + bytes; }
  constexpr bool overlaps(const AddressRange& other) const {
    return address < other.end() && other.address < end();
  }
};

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace dtexl
