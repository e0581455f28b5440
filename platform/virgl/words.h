#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "models/base/error.h"
#include "platform/workload/step.h"

namespace dtexl::virgl {

using ByteSpan = std::span<const std::uint8_t>;

/// Reads a message's 32-bit words in order. Throws InputError instead of reading past its end.
class Words {
public:
  explicit Words(ByteSpan bytes) : bytes_(bytes) {}

  template <class T = std::uint32_t>
  T next() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  /// Fills an array of plain values.
  template <class Array>
  void fill(Array& values) {
    std::memcpy(&values, take(sizeof values).data(), sizeof values);
  }

  ByteSpan take(std::size_t bytes) {
    if (bytes > bytes_.size()) throw InputError("it is {} bytes too short", bytes - bytes_.size());
    const ByteSpan taken = bytes_.first(bytes);
    bytes_ = bytes_.subspan(bytes);
    return taken;
  }

  ByteSpan rest() { return take(bytes_.size()); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }

  void expect_end() const {
    if (!empty()) throw InputError("it is {} bytes too long", bytes_.size());
  }

private:
  ByteSpan bytes_;
};

/// A field of at most 8 bits.
constexpr std::uint8_t bits(std::uint32_t word, unsigned first, unsigned count = 1) {
  return static_cast<std::uint8_t>(word >> first & ((1U << count) - 1));
}

constexpr std::uint16_t low_half(std::uint32_t word) { return static_cast<std::uint16_t>(word); }
constexpr std::uint16_t high_half(std::uint32_t word) { return static_cast<std::uint16_t>(word >> 16); }

template <class T>
T at_most(T value, std::uint64_t limit, std::string_view what) {
  if (value > limit) throw InputError("{} is {}, and the limit is {}", what, value, limit);
  return value;
}

[[noreturn]] inline void unsupported(std::string_view what) {
  throw InputError("{} is not supported; the model offers OpenGL 3.3 and OpenGL ES 3.0", what);
}

/// Appends the bytes of a plain value.
template <class T>
void append(Bytes& bytes, const T& value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

}  // namespace dtexl::virgl
