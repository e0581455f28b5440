#pragma once

#include <cstdint>
#include <vector>

#include "models/base/units.h"
#include "models/texture/texture.h"

namespace dtexl {

/// Instructions that a quad issues without waiting. If `texture.filter_steps` is not 0, the last is a texture
/// read. A quad issues each instruction that any of its lanes runs, control flow included. END is free.
/// A lane runs ELSE or ENDLOOP only by reaching it from the instruction before.
struct Run {
  std::uint32_t instructions = 0;  ///< At least 1.
  Footprint texture;
};

/// What one quad, or four vertices, did in a program: consecutive runs of a WorkLog.
struct Work {
  std::uint32_t first_run = 0;
  std::uint32_t run_count = 0;
};

struct WorkLog {
  std::vector<Run> runs;
  std::vector<Line> lines;
};

}  // namespace dtexl
