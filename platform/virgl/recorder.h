#pragma once

#include <filesystem>
#include <memory>

#include "platform/virgl/backend.h"

namespace dtexl {

/// Saves some frames of a program as a capture, with the resources that they use as those stood before them.
///
/// Of earlier frames it draws only what is read back or outlasts its frame, and all of the last one, which
/// some games paint over. Their steps are held back, so a malformed one may be reported by a later call.
class Recorder : public Backend {
public:
  /// Frames count presents from 0, and both ends are kept. Throws InputError if `path` cannot be written.
  /// Unless `replace`, the last present throws it too if a file has that name by then.
  Recorder(const std::filesystem::path& path, unsigned first_frame, unsigned last_frame, unsigned threads,
           bool replace = false);
  ~Recorder() override;

  void apply(const Step& step) override;
  Bytes read_buffer(ResourceId id, std::uint64_t offset, std::uint64_t bytes) override;
  Bytes read_image(ResourceId id, ImageRegion region) override;
  std::optional<Bytes> present(ResourceId image, ImageRegion region) override;

  /// The last frame has been presented, and the file is complete.
  [[nodiscard]] bool finished() const override;

  /// Call when the program has ended. Unless finished, throws InputError and leaves no file.
  void finish();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dtexl
