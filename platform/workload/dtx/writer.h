#pragma once

#include <filesystem>
#include <memory>

#include "platform/workload/step.h"

namespace dtexl {

/// Streams steps into a .dtx file: a set-up, and one frame after another. The file appears only on
/// `commit`. Throws InputError if it cannot be written, or for a step past the format's limits.
class CaptureWriter {
public:
  explicit CaptureWriter(const std::filesystem::path& path);
  ~CaptureWriter();

  /// Adds to the set-up, which plays before frame 0. It may be called between the steps of the frames,
  /// so that a resource need not be saved until a frame turns out to use it.
  void write_setup(const Step& step);

  /// Adds to the current frame.
  void write(const Step& step);

  /// `image` holds the finished frame.
  void end_frame(ResourceId image);

  /// Call straight after the last `end_frame`, and nothing after it.
  /// Unless `replace`, throws InputError if a file has the name already.
  void commit(bool replace = true);

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dtexl
