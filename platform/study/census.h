#pragma once

#include <cstdint>
#include <vector>

#include "models/shader/program.h"
#include "platform/system/frames.h"

namespace dtexl {

/// What some frames of a workload ask of a GPU, counted from their steps without drawing them.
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
};

/// Uses up the workload. Throws InputError if a draw's program or texture is missing or malformed.
Census take_census(Workload& workload, FrameRange frames);

}  // namespace dtexl
