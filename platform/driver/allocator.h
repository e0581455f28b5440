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
  explicit Allocator(std::uint64_t size_bytes);

  /// Throws InputError, naming `what`, if there is no room.
  AddressRange allocate(std::uint64_t bytes, std::string_view what);

  /// `block` is as `allocate` returned it.
  void release(AddressRange block);

private:
  void add_hole(AddressRange hole);
  void remove_hole(AddressRange hole);

  Address limit_;
  Address top_ = line_bytes;  ///< Where the last block ends.
  std::map<Address, std::uint64_t> holes_;
  std::set<std::pair<std::uint64_t, Address>> holes_by_size_;
};

}  // namespace dtexl
