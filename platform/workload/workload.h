#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/workload/step.h"

namespace dtexl {

struct WorkloadInfo {
  std::string name;
  std::string hash;  ///< Hex digits that change whenever what is drawn does.
  unsigned width = 0, height = 0;
  std::optional<unsigned> frame_count;  ///< Empty if it can go on for ever.
  unsigned default_frames = 1;          ///< How many frames run unless the user says.
  std::vector<std::string> ignored;     ///< What the source holds that is not drawn, a phrase each.
};

/// A source of frames, streamed as steps. Call `prepare` once, then `play` for consecutive frames.
class Workload {
public:
  virtual ~Workload() = default;

  virtual const WorkloadInfo& info() const = 0;

  /// Everything that must happen before `first_frame`. These steps are never timed.
  virtual void prepare(unsigned first_frame, const StepSink& sink) = 0;

  /// Returns the image that holds the finished frame, top row first.
  virtual ResourceId play(unsigned frame, const StepSink& sink) = 0;
};

}  // namespace dtexl
