#pragma once

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "models/base/units.h"

namespace dtexl {

/// Hands out whole lines of an address space, never address 0. Takes the smallest hole that fits, and only
/// then memory past every block, so that addresses do not depend on the size of the space.
class Allocator {
public:
  /// `way_out` ends the error for a full memory, and must outlive the allocator.
  explicit Allocator(std::uint64_t size_bytes, std::string_view way_out = "release some");

  /// Throws InputError, naming `what`, if there is no room.
  AddressRange allocate(std::uint64_t bytes, std::string_view what);

  /// `block` is as `allocate` returned it.
  void release(AddressRange block);

private:
  void add_hole(AddressRange hole);
  void remove_hole(AddressRange hole);

  Address limit_;
  std::string_view way_out_;
  Address top_ = line_bytes;  ///< Where the last block ends.
  std::map<Address, std::uint64_t> holes_;
  std::set<std::pair<std::uint64_t, Address>> holes_by_size_;
};

}  // namespace dtexl
