#pragma once

#include <cstdint>
#include <span>

namespace dtexl {

/// The contents of simulated memory, from address 0. Starts as zeros; a page costs nothing until it is
/// written.
class MemoryImage {
public:
  explicit MemoryImage(std::uint64_t size_bytes);
  ~MemoryImage();
  MemoryImage(const MemoryImage&) = delete;
  MemoryImage& operator=(const MemoryImage&) = delete;

  std::span<std::uint8_t> bytes() const { return bytes_; }

private:
  std::span<std::uint8_t> bytes_;
};

}  // namespace dtexl
