#include "models/shader/assembly.h"

#include <algorithm>

namespace dtexl::tgsi {

std::vector<Range> indexed_ranges(const Assembly& assembly, File file) {
  std::vector<Range> reaches;
  const auto note = [&](const Register& r) {
    if (r.file == file && r.index.indirect) reaches.push_back(r.reach);
  };
  for (const Instruction& instruction : assembly.instructions) {
    note(instruction.destination);
    std::ranges::for_each(instruction.sources, note);
  }
  std::ranges::sort(reaches, {}, &Range::first);

  std::vector<Range> merged;
  for (const Range& reach : reaches) {
    if (merged.empty() || reach.first >= merged.back().end) merged.push_back(reach);
    merged.back().end = std::max(merged.back().end, reach.end);
  }
  return merged;
}

}  // namespace dtexl::tgsi
