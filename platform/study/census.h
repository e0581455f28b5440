#pragma once

#include <cstdint>
#include <vector>

#include "models/shader/program.h"
#include "platform/study/coverage.h"
#include "platform/system/frames.h"

namespace dtexl {

/// What some frames of a workload ask of a GPU, counted from their steps. Only the first is drawn.
struct Census {
  struct ProgramUse {
    Stage stage;
    unsigned instructions, registers, textures;
    std::uint64_t draws = 0;
  };

  std::uint64_t passes = 0;
  std::uint64_t draws = 0;
  std::uint64_t primitives = 0;      ///< Before culling. A restart index counts as a vertex.
  std::uint64_t textures = 0;        ///< Images that a draw binds.
  std::uint64_t texture_bytes = 0;   ///< Their texels in all levels, without padding.
  std::vector<ProgramUse> programs;  ///< In the order of their first draws.
  ScreenCoverage first_frame;
};

/// Uses up the workload. Throws InputError if it cannot draw the first frame, or if a later draw's program or
/// texture is missing or malformed.
Census take_census(Workload& workload, FrameRange frames, const Config& config, unsigned threads);

}  // namespace dtexl
