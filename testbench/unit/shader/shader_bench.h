#pragma once

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <bit>
#include <string>
#include <vector>

#include "models/base/error.h"
#include "models/shader/interpreter.h"

namespace dtexl {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Floats = std::vector<float>;
using Counts = std::vector<unsigned>;

inline std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
inline float from_bits(std::int64_t bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }

/// Declares IN[0..2], OUT[0], TEMP[0..7] and ADDR[0], with IMM[0] = (0, 1, 2, 3) and IMM[1] the same as
/// integers.
inline std::string fragment(const std::string& body) {
  return "FRAG DCL IN[0..2], GENERIC[0], PERSPECTIVE DCL OUT[0], COLOR DCL TEMP[0..7] DCL ADDR[0] "
         "IMM[0] FLT32 {0, 1, 2, 3} IMM[1] INT32 {0, 1, 2, 3}\n" +
         body + "\nEND";
}

template <class Body>
void on_every_target(const Body& body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// One program, bound to an interpreter.
struct ShaderBench {
  explicit ShaderBench(const std::string& text, std::span<const Texture> textures = {})
      : program(parse_program(text)) {
    bindings.textures = textures;
    interpreter.bind(program, bindings);
  }

  void set_constants(unsigned buffer, const Floats& values) {
    constants[buffer] = values;
    bindings.constants[buffer] = {reinterpret_cast<const std::uint8_t*>(constants[buffer].data()),
                                  4 * values.size()};
    interpreter.bind(program, bindings);
  }

  /// The batch becomes as long as `lanes`, and all live.
  void set(unsigned port, unsigned component, const Floats& lanes) {
    std::ranges::copy(lanes, interpreter.input(port, component).lane);
    live.assign(lanes.size() / 4, 0xf);
  }

  /// Gives OUT[0].x.
  Floats run() {
    work.resize(live.size());
    interpreter.run(live, log, work.data());
    return output(0, 0);
  }
  Floats run(const Floats& in0_x) {
    set(0, 0, in0_x);
    return run();
  }

  Floats output(unsigned port, unsigned component) const {
    const float* first = interpreter.output(port, component).lane;
    return {first, first + 4 * live.size()};
  }
  Floats first_lane(unsigned port = 0) const {
    return {output(port, 0)[0], output(port, 1)[0], output(port, 2)[0], output(port, 3)[0]};
  }

  std::span<const Run> runs(unsigned quad) const {
    return std::span{log.runs}.subspan(work[quad].first_run, work[quad].run_count);
  }
  Counts run_lengths(unsigned quad) const {
    Counts lengths;
    for (const Run& r : runs(quad)) lengths.push_back(r.instructions);
    return lengths;
  }

  Program program;
  std::array<Floats, max_constant_buffers> constants;
  Bindings bindings;
  Interpreter interpreter;
  std::vector<QuadMask> live{0xf};
  WorkLog log;
  std::vector<Work> work;
};

}  // namespace dtexl
