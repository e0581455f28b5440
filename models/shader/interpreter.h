#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/shader/code.h"
#include "models/shader/control_flow.h"
#include "models/shader/issue_counter.h"
#include "models/shader/kernels.h"
#include "models/shader/program.h"
#include "models/shader/work.h"
#include "models/texture/lanes.h"
#include "models/texture/texture.h"

namespace dtexl {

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
  Lanes& input(unsigned port, unsigned component) { return planes_[code_->inputs[4 * port + component]]; }

  /// Indexed as Program::outputs. A component that was not written reads as 0, or 1 for w.
  /// Only live lanes are meaningful, and only until an input is written: the two may be one array.
  const Lanes& output(unsigned port, unsigned component) const {
    return planes_[code_->outputs[4 * port + component]];
  }

  /// For a geometry program, in place of `output`: one of the vertices that a lane emitted.
  const Lanes& emitted(unsigned vertex, unsigned port, unsigned component) const {
    return planes_[code_->outputs[4 * port + component] + vertex];
  }
  unsigned emitted_count(unsigned lane) const;
  /// Whether the lane ended a strip just before that vertex.
  bool follows_cut(unsigned vertex, unsigned lane) const;

  /// Runs one quad for each element of `live`, and clears the bits of lanes that discard.
  /// Fragments that are not live run as helpers, until their quad has no live lane. Vertices that are not
  /// live do not run. Throws JobFault if a loop passes a limit of limits.h.
  void run(std::span<QuadMask> live);

  /// Also appends what each quad did to `log`, and fills one element of `work` for each.
  void run(std::span<QuadMask> live, WorkLog& log, Work* work);

private:
  void execute(std::span<QuadMask> live, WorkLog* log);
  void evaluate(const tgsi::Op& op, unsigned lanes);
  void move_data(const tgsi::Op& op, unsigned lanes);
  void sample(const tgsi::TextureRead& read, unsigned quads, WorkLog* log);
  float* memory() { return reinterpret_cast<float*>(planes_.data()); }

  const Program* program_ = nullptr;
  const Code* code_ = nullptr;
  const Bindings* bindings_ = nullptr;
  const tgsi::Kernels* kernels_ = nullptr;
  std::vector<Lanes> planes_;
  tgsi::ControlFlow flow_;
  tgsi::IssueCounter counter_;
  std::array<Footprint, batch_quads> footprints_;
};

}  // namespace dtexl
