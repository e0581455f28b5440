#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "models/render/job.h"
#include "models/shader/program.h"

namespace dtexl::render {

/// One component of a vertex program's output that is kept for interpolation.
struct Varying {
  unsigned port = 0, component = 0;
  bool clamped = false;
};

enum class InputSource {
  perspective,
  linear,
  flat,
  fixed,
  window_x,
  window_y,
  window_z,
  inverse_w,
  sprite_s,
  sprite_t,
  face,
  primitive_id
};

/// Where one component of a fragment program's input comes from.
struct FragmentInput {
  unsigned port = 0, component = 0;
  InputSource source = InputSource::fixed;
  std::array<unsigned, 2> varying{};  ///< For front faces, then back faces.
  float value = 0;                    ///< If it is fixed.
};

/// How a vertex or geometry program feeds a fragment program.
struct Linkage {
  std::vector<Varying> varyings;
  std::vector<FragmentInput> inputs;
  std::vector<FragmentInput> point_inputs;  ///< The same components, in the same order, for points.
  unsigned vectors = 1;                     ///< Outputs that a vertex keeps, its position included.
};

Linkage link(const Program& vertex, const Program& fragment, const dtexl_raster_state& raster);

/// The output with this meaning, if the program writes it.
std::optional<unsigned> find_output(const Program& program, Semantic semantic, unsigned index = 0);

}  // namespace dtexl::render
