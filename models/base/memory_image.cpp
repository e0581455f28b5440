#include "models/base/memory_image.h"

#include <sys/mman.h>

#include "models/base/error.h"

namespace dtexl {

MemoryImage::MemoryImage(std::uint64_t size_bytes) {
  void* start =
      mmap(nullptr, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    throw SimulationError("cannot reserve {} MiB of address space; lower dram.size_mib", size_bytes >> 20);
  }
  bytes_ = {static_cast<std::uint8_t*>(start), size_bytes};
}

MemoryImage::~MemoryImage() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace dtexl
