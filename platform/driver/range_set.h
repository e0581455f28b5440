#pragma once

#include <map>
#include <vector>

#include "models/base/units.h"
#include "models/render/job.h"

namespace dtexl {

/// A set of whole lines, kept as the fewest ranges.
class RangeSet {
public:
  /// Adds every line that the range touches.
  void add(AddressRange range);
  void clear() { ends_.clear(); }
  std::size_t size() const { return ends_.size(); }

  /// In order of address. No two touch.
  std::vector<dtexl_range> ranges() const;

private:
  std::map<Address, Address> ends_;  ///< By start.
};

}  // namespace dtexl
