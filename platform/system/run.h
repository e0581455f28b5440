#pragma once

#include <chrono>
#include <ctime>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "platform/driver/driver.h"
#include "platform/system/config.h"
#include "platform/system/frames.h"
#include "platform/system/results.h"

namespace dtexl {

class RunGroup;
class RunObserver;

/// Which of a run's frames an output covers.
enum class FrameChoice { none, last, all };
using Images = FrameChoice;

/// The files that show a timed run's insides. Those that are switches cover every frame.
struct LogChoice {
  std::optional<FrameChoice> tiles;  ///< Left open, it is the last frame if the machine has tiles to log.
  bool draws = false;
  bool l2 = false;
  bool timeline = false;
};

/// What a user asks of a run, apart from the machine.
struct RunRequest {
  std::string workload;
  CameraChoice camera;
  std::optional<FrameRange> frames;
  std::optional<unsigned> warmup;
  Images images = Images::last;
  LogChoice logs;
};

/// A request with its defaults filled in.
struct RunPlan {
  WorkloadInfo workload;
  Config config;  ///< Its screen is the size of the workload's frames.
  FramePlan frames;
  Images images = Images::last;
  LogChoice logs;
};

/// Throws InputError if the workload lacks the frames, or the machine cannot run it or give the logs.
RunPlan make_plan(const WorkloadInfo& workload, const RunRequest& request, Config config);

enum class Timing { timed, pixels_only };

/// Called after each frame, with its picture if the request asks for that.
using FrameSink = std::function<void(unsigned frame, const std::optional<Picture>& picture)>;

DriverOptions driver_options(const GpuConfig& gpu);

/// Whether the two machines draw any workload alike, at the same addresses, and so can be in one RunGroup.
bool can_share_rendering(const Config& a, const Config& b);

/// Throws InputError.
std::unique_ptr<Workload> open_workload(const RunRequest& request, const Config& config);

/// One workload on one machine.
class WorkloadRun {
public:
  /// Opens the workload and checks the request against it. Throws InputError.
  WorkloadRun(const RunRequest& request, const Config& config);
  /// Takes a workload that is open, but not yet played. With a group, which this process has joined, the run
  /// is timed, and only the leader's has pictures.
  WorkloadRun(const RunRequest& request, const Config& config, std::shared_ptr<Workload> workload,
              RunGroup* group = nullptr);

  const RunPlan& plan() const { return plan_; }
  Workload& workload() { return *workload_; }

  /// Call it once. SystemC elaborates once, so a process can make only one timed run.
  RunResult play(Timing timing, unsigned threads, const FrameSink& sink,
                 std::span<RunObserver* const> observers = {});

private:
  /// One device's side of a run.
  struct Player {
    std::function<void(unsigned frame)> play;
    std::function<std::optional<Picture>()> picture;
    std::function<std::vector<CounterValue>()> counters;
  };

  RunResult play_on_sprite_engine(Timing timing, const FrameSink& sink) const;
  RunResult play_frames(const Player& player, const FrameSink& sink) const;

  // These two come first, so that the host's time includes opening the workload.
  std::chrono::steady_clock::time_point wall_start_ = std::chrono::steady_clock::now();
  std::clock_t cpu_start_ = std::clock();
  std::shared_ptr<Workload> workload_;
  RunPlan plan_;
  RunGroup* group_ = nullptr;
};

/// The name and meaning of everything that a timed run reports. This counts as the process's timed run.
Measures describe_measures(const Config& config);

}  // namespace dtexl
