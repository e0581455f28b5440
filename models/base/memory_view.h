#pragma once

#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "models/base/units.h"

namespace dtexl {

/// The parts of simulated memory that a job may read, as host memory. Every access is checked.
class MemoryView {
public:
  /// Makes `bytes` readable at `address`. Where parts overlap, the one added last wins.
  void add(Address address, std::span<const std::uint8_t> bytes) { parts_.push_back({address, bytes}); }

  /// Throws JobFault, naming `what`, unless one part holds the whole range.
  std::span<const std::uint8_t> bytes(AddressRange range, std::string_view what) const;

  template <class T>
  T read(Address address, std::string_view what) const {
    T value;
    std::memcpy(&value, bytes({address, sizeof(T)}, what).data(), sizeof(T));
    return value;
  }

  template <class T>
  std::vector<T> read_array(Address address, std::uint32_t count, std::string_view what) const {
    const auto source = bytes({address, count * sizeof(T)}, what);
    std::vector<T> values(count);
    if (count != 0) std::memcpy(values.data(), source.data(), source.size());
    return values;
  }

private:
  struct Part {
    Address address;
    std::span<const std::uint8_t> bytes;
  };
  std::vector<Part> parts_;
};

}  // namespace dtexl
