#pragma once

#include <set>

#include "testbench/unit/texture/support.h"

namespace dtexl::test {

using Color = std::array<double, 4>;

/// One texel as linear RGBA, from the formulas of the OpenGL specification.
Color reference_texel(const Format& format, const std::uint8_t* texel);

struct ReferenceSample {
  Color color{};
  std::set<Line> lines;
  unsigned steps = 0;
  bool on_a_threshold = false;  ///< Rounding may rightly pick other texels, levels or filters.
};

/// One lane, the slow and plain way, in double precision.
ReferenceSample reference_sample(const StoredTexture& texture, const Batch& batch, unsigned lane);

/// The value that a lane holds for a format, which may be an integer.
double number_in(const Format& format, float lane);

}  // namespace dtexl::test
