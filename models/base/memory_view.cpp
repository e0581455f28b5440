#include "models/base/memory_view.h"

#include "models/base/error.h"

namespace dtexl {

std::span<const std::uint8_t> MemoryView::bytes(AddressRange range, std::string_view what) const {
  if (range.bytes == 0) return {};
  for (auto part = parts_.rbegin(); part != parts_.rend(); ++part) {
    const std::uint64_t offset = range.address - part->address;
    const std::uint64_t size = part->bytes.size();
    if (range.address >= part->address && offset <= size && range.bytes <= size - offset) {
      return part->bytes.subspan(offset, range.bytes);
    }
  }
  throw JobFault("{} ({} bytes at {:#x}) lies outside the ranges that the job lists", what, range.bytes,
                 range.address);
}

}  // namespace dtexl
