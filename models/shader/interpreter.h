#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/shader/program.h"
#include "models/shader/work.h"
#include "models/texture/lanes.h"
#include "models/texture/texture.h"

namespace dtexl {

inline constexpr unsigned max_constant_buffers = 16;

struct Bindings {
  std::array<std::span<const std::uint8_t>, max_constant_buffers> constants;  ///< Reads past the end give 0.
  std::span<const Texture> textures;  ///< Has every slot that the program uses.
};

/// Runs a program over a batch, one instruction at a time across all its lanes. One thread uses one.
class Interpreter {
public:
  /// Both must outlive the batches that follow. Cheap, since it happens for each draw in each tile.
  void bind(const Program& program, const Bindings& bindings);

  /// Indexed as Program::inputs. The caller fills the components that the port names before each run.
  /// `face` is +1 or -1 in x; the identifiers are integers.
  Lanes& input(unsigned port, unsigned component);

  /// Indexed as Program::outputs. A component that was not written reads as 0, or 1 for w.
  const Lanes& output(unsigned port, unsigned component) const;

  /// Runs one quad for each element of `live`, and clears the bits of lanes that discard.
  /// Lanes that are not live run as helpers. Throws JobFault if a loop passes the instruction limit.
  void run(std::span<QuadMask> live);

  /// Also appends what each quad did to `log`, and fills one element of `work` for each.
  void run(std::span<QuadMask> live, WorkLog& log, Work* work);
};

}  // namespace dtexl
