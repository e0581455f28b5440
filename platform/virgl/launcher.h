#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "platform/virgl/backend.h"
#include "platform/virgl/options.h"
#include "platform/virgl/processes.h"

namespace dtexl::virgl {

struct LaunchOptions {
  std::vector<std::string> command;
  bool xvfb = true;  ///< Start one if there is no display.
  unsigned screen_width = 2560, screen_height = 1600;
  unsigned fixed_step_hz = 0;  ///< 0 leaves the program its real clocks.
  FrameEnd frame_end = FrameEnd::swap;
  OpenGl opengl = OpenGl::v3_3;
};

struct Ending {
  int status = 0;            ///< The program's, or 128 plus a signal. 0 if the backend wanted no more.
  bool interrupted = false;  ///< By a signal to us.
  bool connected = false;
  std::uint64_t frames = 0;
};

/// Runs an OpenGL program with a backend as its GPU. Make it before the backend: it takes over the signals
/// that would stop us, so that whatever is made after it gets to clean up. It forks, so make it before
/// any thread or output too.
class Launcher {
public:
  explicit Launcher(LaunchOptions options) : options_(std::move(options)) { go_on_in_child(signals_); }

  /// Returns when the program has ended or the backend has finished. It leaves no process or file behind,
  /// even when it throws.
  Ending run(Backend& backend);

  /// Says that the program did not use the model, and why that can be.
  [[nodiscard]] std::string never_connected() const;

private:
  LaunchOptions options_;
  Signals signals_;
};

}  // namespace dtexl::virgl
