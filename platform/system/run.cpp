#include "platform/system/run.h"

#include "models/base/memory_image.h"
#include "models/display/sprite_engine_map.h"
#include "models/gpu/gpu.h"
#include "platform/system/energy.h"
#include "platform/system/run_group.h"
#include "platform/system/run_observer.h"
#include "platform/system/sprite_console.h"
#include "platform/system/timed_device.h"

namespace dtexl {
namespace {

constexpr std::uint64_t mib = 1 << 20;

/// All that a run reports of the time between two readings. An untimed run has no counters, and a loosely
/// timed one too few for energy.
Measures measure_all(const std::vector<CounterValue>& before, const std::vector<CounterValue>& after,
                     const Config& config) {
  if (config.system.device == DeviceKind::sprite_engine) return measure(before, after, nes::dot_mhz);
  Measures measures = measure(before, after, config.gpu.gpu.clock_mhz);
  if (measures.empty() || config.gpu.gpu.timing == TimingMode::loose) return measures;
  const Measures energy = measure_energy(measures, config);
  measures.insert(measures.end(), energy.begin(), energy.end());
  return measures;
}

/// The driver passes on what it is given, so a job that the GPU refuses is the workload's or the config's
/// fault.
void blame_input(const WorkloadInfo& workload, std::string_view place, auto&& action) {
  try {
    action();
  } catch (const JobFault& fault) {
    throw InputError("{}, {}: {}", workload.name, place, fault.what());
  }
}

/// Refuses a log that was asked for and that this machine cannot give.
LogChoice plan_logs(LogChoice logs, const Config& config) {
  const bool asks_for_tiles = logs.tiles.value_or(FrameChoice::none) != FrameChoice::none;
  const bool asks_for_any = asks_for_tiles || logs.draws || logs.l2 || logs.timeline;
  if (config.system.device == DeviceKind::sprite_engine) {
    if (asks_for_any) {
      throw InputError(
          R"(system.device is "sprite-engine", which has no draws, L2, timeline or GPU tiles to log; )"
          "ask for none, or run on the GPU");
    }
  } else if (config.gpu.gpu.timing == TimingMode::loose) {
    if (asks_for_any) {
      throw InputError(
          R"(gpu.timing is "loose", which gives no logs; ask for none, or set it to "approximate")");
    }
  } else if (!config.gpu.is_tiled()) {
    if (asks_for_tiles) {
      throw InputError(R"(gpu.architecture is "immediate", which has no tiles to log; )"
                       "leave out --tiles, and use --draws or --timeline");
    }
  } else if (!logs.tiles) {
    logs.tiles = FrameChoice::last;
  }
  logs.tiles = logs.tiles.value_or(FrameChoice::none);
  return logs;
}

}  // namespace

DriverOptions driver_options(const GpuConfig& gpu) {
  return {.texture_layout = gpu.texture.layout,
          .texture_compression = gpu.texture.compression,
          .fraction_bits = static_cast<std::uint8_t>(gpu.texture.fraction_bits),
          .parameter_buffer_bytes = gpu.tile.parameter_buffer_mib * mib};
}

bool can_share_rendering(const Config& a, const Config& b) {
  const auto drawing = [](const Config& config) {
    return std::tuple(config.screen, config.workload, driver_options(config.gpu),
                      render_options(config.gpu, 1));
  };
  return a.system.device == DeviceKind::gpu && b.system.device == DeviceKind::gpu && drawing(a) == drawing(b);
}

std::unique_ptr<Workload> open_workload(const RunRequest& request, const Config& config) {
  return open_workload(request.workload, {config.screen, config.workload, request.camera});
}

RunPlan make_plan(const WorkloadInfo& workload, const RunRequest& request, Config config) {
  config.screen = {workload.width, workload.height};
  if (config.system.device == DeviceKind::gpu) {
    config.display.check_rate(workload.width, workload.height, config.gpu.gpu.clock_mhz);
    config.display.check_room(workload.width, workload.height, config.dram.size_mib * mib);
  } else if (workload.name != nes::workload_name) {
    throw InputError(R"({} needs a GPU, but system.device is "sprite-engine", which runs only {})",
                     workload.name, nes::workload_name);
  }
  return {workload, config, plan_frames(workload, request.frames, request.warmup), request.images,
          plan_logs(request.logs, config)};
}

WorkloadRun::WorkloadRun(const RunRequest& request, const Config& config)
    : workload_(open_workload(request, config)), plan_(make_plan(workload_->info(), request, config)) {}

WorkloadRun::WorkloadRun(const RunRequest& request, const Config& config, std::shared_ptr<Workload> workload,
                         RunGroup* group)
    : workload_(std::move(workload)), plan_(make_plan(workload_->info(), request, config)), group_(group) {}

RunResult WorkloadRun::play(Timing timing, unsigned threads, const FrameSink& sink,
                            std::span<RunObserver* const> observers) {
  const Config& config = plan_.config;
  if (config.system.device == DeviceKind::sprite_engine) return play_on_sprite_engine(timing, sink);
  const FrameRange played = plan_.frames.played;
  std::optional<MemoryImage> own_memory;
  const std::span memory = group_ ? group_->memory() : own_memory.emplace(config.dram.size_mib * mib).bytes();
  RenderDevice renderer(memory, config.gpu.tile.size_px, threads);
  std::optional<TimedDevice> gpu;
  std::optional<Driver> driver;
  const StepSink apply = [&](const Step& step) { driver->apply(step); };

  if (!group_ || group_->leads()) {
    driver.emplace(memory, driver_options(config.gpu), renderer);
    blame_input(plan_.workload, fmt::format("before frame {}", played.first), [&] {
      workload_->prepare(played.first, apply);
      driver->finish();
    });
  }
  if (group_) {
    gpu.emplace(memory, config.gpu, config.dram, group_->records(render_options(config.gpu, threads)),
                config.display, config.screen);
    driver ? driver->switch_to(*group_) : gpu->skip_writes();
  } else if (timing == Timing::timed) {
    driver->switch_to(gpu.emplace(memory, config.gpu, config.dram, threads, config.display, config.screen));
  }
  if (gpu) {
    for (RunObserver* observer : observers) gpu->observe(*observer, observer->events());
  }
  const auto read_counters = [&] { return gpu ? gpu->counters() : std::vector<CounterValue>(); };

  ResourceId image = 0;
  const auto play_frame = [&](unsigned frame) {
    for (RunObserver* observer : observers)
      observer->frame_began(frame, frame < plan_.frames.counted().first);
    const auto submit = [&] {
      image = workload_->play(frame, apply);
      driver->finish();
    };
    blame_input(plan_.workload, fmt::format("frame {}", frame),
                [&] { group_ ? group_->play_frame(*gpu, submit) : submit(); });
    for (RunObserver* observer : observers) observer->frame_ended();
  };
  const auto read_picture = [&] {
    return driver ? std::optional(driver->read_picture(image)) : std::nullopt;
  };
  RunResult result = play_frames({play_frame, read_picture, read_counters}, sink);
  if (group_) group_->meet();  // No member's run is complete until the leader has saved the last picture.
  return result;
}

RunResult WorkloadRun::play_on_sprite_engine(Timing timing, const FrameSink& sink) const {
  const nes::Scene scene = nes::dusk_run();
  SpriteConsole console;
  console.load(scene.world);
  // Its pixels depend on when each write comes, so even a run that reports no counters is timed.
  return play_frames(
      {[&](unsigned frame) { console.show(scene.view(frame)); }, [&] { return console.picture(); },
       [&] { return timing == Timing::timed ? console.counters() : std::vector<CounterValue>(); }},
      sink);
}

RunResult WorkloadRun::play_frames(const Player& player, const FrameSink& sink) const {
  const Config& config = plan_.config;
  const FrameRange played = plan_.frames.played;
  RunResult result;
  std::vector<CounterValue> after_warmup;
  for (unsigned frame = played.first; frame <= played.last; ++frame) {
    const std::vector<CounterValue> before = player.counters();
    if (frame == plan_.frames.counted().first) after_warmup = before;
    player.play(frame);

    result.frames.push_back({frame, frame < plan_.frames.counted().first});
    for (const Measure& m : measure_all(before, player.counters(), config)) {
      result.frames.back().values.push_back(m.value);
    }
    const bool wanted = plan_.images == Images::all || (plan_.images == Images::last && frame == played.last);
    sink(frame, wanted ? player.picture() : std::nullopt);
  }
  result.totals = measure_all(after_warmup, player.counters(), config);
  result.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_start_).count();
  result.cpu_seconds = static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC;
  return result;
}

Measures describe_measures(const Config& config) {
  const MemoryImage memory(config.dram.size_mib * mib);
  const std::vector<CounterValue> zeros = TimedDevice(memory.bytes(), config.gpu, config.dram, 1).counters();
  Measures measures = measure_all(zeros, zeros, config);
  GpuConfig immediate = config.gpu;
  immediate.gpu.architecture = Architecture::immediate;
  CounterRegistry of_immediate;
  const Gpu other("immediate", immediate, of_immediate);
  for (const std::vector<CounterValue>& counters : {of_immediate.read(), SpriteConsole().counters()}) {
    for (const CounterValue& counter : counters) {
      if (!find_measure(measures, counter.name)) measures.push_back({counter.name, counter.doc});
    }
  }
  return measures;
}

}  // namespace dtexl
