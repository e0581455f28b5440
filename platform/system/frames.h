#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "platform/workload/workload.h"

namespace dtexl {

/// Inclusive.
struct FrameRange {
  unsigned first = 0, last = 0;

  unsigned count() const { return last - first + 1; }
  /// "frame 3" or "frames 0-4".
  std::string text() const;
};

/// The frames that a run plays, and how many of the first stay out of its totals.
struct FramePlan {
  FrameRange played;
  unsigned warmup = 0;

  FrameRange counted() const { return {played.first + warmup, played.last}; }
};

inline constexpr unsigned max_frame_number = 999'999'999;
inline constexpr unsigned max_frames_in_a_run = 100'000;

/// Reads "A-B" or "N". Throws InputError, which calls the text `name`.
FrameRange parse_frames(std::string_view text, std::string_view name);

/// Fills in what the user left open. Throws InputError if the workload lacks a frame, or none would count.
FramePlan plan_frames(const WorkloadInfo& workload, std::optional<FrameRange> frames,
                      std::optional<unsigned> warmup);

}  // namespace dtexl
