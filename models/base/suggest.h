#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace dtexl {

/// The candidate that is the fewest edits from `word`, ignoring letter case; the first of equals.
/// Empty if there are no candidates.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace dtexl
