#include "platform/system/frames.h"

#include "models/base/error.h"
#include "platform/system/settings.h"

namespace dtexl {

std::string FrameRange::text() const {
  return first == last ? fmt::format("frame {}", first) : fmt::format("frames {}-{}", first, last);
}

FrameRange parse_frames(std::string_view text, std::string_view name) {
  const std::size_t dash = text.find('-');
  const auto first = parse_whole_number(text.substr(0, dash), max_frame_number);
  const auto last =
      dash == std::string_view::npos ? first : parse_whole_number(text.substr(dash + 1), max_frame_number);
  if (!first || !last || *last < *first) {
    throw InputError(
        R"({} cannot be "{}"; it takes a frame such as 3 or a rising range such as 0-9, up to {})", name,
        text, max_frame_number);
  }
  return {*first, *last};
}

FramePlan plan_frames(const WorkloadInfo& workload, std::optional<FrameRange> frames,
                      std::optional<unsigned> warmup) {
  if (workload.frame_count == 0U) throw InputError("{} has no frames", workload.name);
  const FrameRange played = frames.value_or(FrameRange{0, workload.default_frames - 1});
  if (workload.frame_count && played.last >= *workload.frame_count) {
    throw InputError("--frames asks for {}, but {} has only {}", played.text(), workload.name,
                     FrameRange{0, *workload.frame_count - 1}.text());
  }
  if (played.count() > max_frames_in_a_run) {
    throw InputError("a run plays at most {} frames, not {}; choose fewer with --frames", max_frames_in_a_run,
                     played.count());
  }
  if (warmup && *warmup >= played.count()) {
    throw InputError("--warmup {} leaves nothing to count in {} of {}; lower it, or add frames with --frames",
                     *warmup, played.text(), workload.name);
  }
  return {played, warmup.value_or(played.count() > 1 ? 1 : 0)};
}

}  // namespace dtexl
