#include "platform/driver/allocator.h"

#include <algorithm>

#include "models/base/error.h"

namespace dtexl {

Allocator::Allocator(std::uint64_t size_bytes, std::string_view way_out)
    : limit_(std::min(size_bytes, address_limit)), way_out_(way_out) {}

AddressRange Allocator::allocate(std::uint64_t bytes, std::string_view what) {
  const std::uint64_t size = round_up(std::clamp<std::uint64_t>(bytes, 1, address_limit), line_bytes);
  if (const auto fit = holes_by_size_.lower_bound({size, 0}); fit != holes_by_size_.end()) {
    const AddressRange hole{fit->second, fit->first};
    remove_hole(hole);
    if (hole.bytes > size) add_hole({hole.address + size, hole.bytes - size});
    return {hole.address, size};
  }
  if (top_ + size > limit_) {
    throw InputError("{} needs {} bytes, but {} of the {} MiB of simulated memory are taken; {}", what, bytes,
                     top_ >> 20, limit_ >> 20, way_out_);
  }
  return {std::exchange(top_, top_ + size), size};
}

void Allocator::release(AddressRange block) {
  if (const auto after = holes_.find(block.end()); after != holes_.end()) {
    block.bytes += after->second;
    remove_hole({after->first, after->second});
  }
  if (const auto after = holes_.lower_bound(block.address); after != holes_.begin()) {
    const AddressRange before{std::prev(after)->first, std::prev(after)->second};
    if (before.end() == block.address) {
      block = {before.address, before.bytes + block.bytes};
      remove_hole(before);
    }
  }
  if (block.end() == top_) {
    top_ = block.address;
  } else {
    add_hole(block);
  }
}

void Allocator::add_hole(AddressRange hole) {
  holes_.emplace(hole.address, hole.bytes);
  holes_by_size_.emplace(hole.bytes, hole.address);
}

void Allocator::remove_hole(AddressRange hole) {
  holes_.erase(hole.address);
  holes_by_size_.erase({hole.bytes, hole.address});
}

}  // namespace dtexl
