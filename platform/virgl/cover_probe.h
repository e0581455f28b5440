#pragma once

#include <optional>
#include <unordered_map>

#include "models/base/memory_image.h"
#include "models/shader/program.h"
#include "platform/driver/driver.h"

namespace dtexl {

/// Finds out which passes begin by painting over a whole target, as post-processing does without a clear.
/// It keeps its own buffers and programs, and draws that first draw's shape alone.
class CoverProbe {
public:
  /// Takes every step, in order.
  void follow(const Step& step);

  /// Whether the pass's first draw replaces every pixel of this colour target, in the channels that it
  /// writes.
  bool paints_over(const Pass& pass, unsigned target);

private:
  struct Known {
    std::uint64_t writes = 0;
    bool written_by_draws = false;  ///< So our copy is out of date.
    std::string tgsi;
    std::optional<Program> program;  ///< Parsed when first needed.
  };

  const Program& program(ResourceId id);
  bool is_opaque(const Draw& draw, unsigned target);
  bool covers(const Pass& shape);

  MemoryImage memory_{std::uint64_t{8} << 30};
  RenderDevice device_{memory_.bytes(), 128, 1};
  Driver driver_{memory_.bytes(), {}, device_};
  std::unordered_map<ResourceId, Known> known_;
  std::unordered_map<std::string, bool> answers_;  ///< By the hash of a shape and of what it reads.
};

}  // namespace dtexl
