#pragma once

#include <string>
#include <vector>

namespace dtexl {

/// What a workload or a variant is called. Both names are unique among their kind.
struct Label {
  std::string name;
  std::string folder;  ///< One safe part of a path.
};

/// Labels for things with these short names. Where two names are equal, the sources tell them apart.
std::vector<Label> make_labels(const std::vector<std::string>& names,
                               const std::vector<std::string>& sources);

}  // namespace dtexl
