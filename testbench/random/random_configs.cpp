// Runs random valid configs on small built-in workloads. Each must end, draw what `dtexl render` draws, and
// keep every identity between its counters. One that does not is printed as a command.
//
// Usage: random_configs COUNT [FIRST_SEED]

#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <thread>

#include "platform/report/output_folder.h"
#include "platform/report/run_files.h"
#include "platform/system/settings.h"
#include "testbench/support/identities.h"
#include "testbench/support/scratch_folder.h"

namespace dtexl {
namespace {

/// A run takes a fraction of a second, so one that is still going after this has hung.
constexpr rlim_t patience_cpu_seconds = 20;

/// A workload's size is not the machine's, and sets the time that a run takes.
constexpr std::pair<std::string_view, double> workload_limits[] = {
    {"screen.width", 140},    {"screen.height", 70},       {"workload.layers", 4},
    {"workload.alu_ops", 48}, {"workload.texture_ops", 6}, {"workload.matrix_size", 24}};

/// One seed's run. The standard's distributions are avoided, because they differ between libraries.
class RandomRun {
public:
  explicit RandomRun(unsigned seed) : random_(seed) {
    const std::vector<Choice> workloads = builtin_workloads();
    request.workload = workloads[random_() % workloads.size()].name;
    request.frames = FrameRange{0, one_in(4) ? 1U : 0U};
    threads = one_in(4) ? 3 : 1;

    scans_out_ = one_in(4);

    // A few extremes among defaults find other faults than extremes everywhere do.
    const unsigned rarity = 1U << random_() % 5;
    for (const ParameterEntry& entry : entries_) {
      if (!entry.choices.empty() || limit_of(entry) || one_in(rarity)) draw(entry);
    }
    for (std::vector<std::string> keys; !(keys = conflicting_keys()).empty();)
      draw(*std::ranges::find(entries_, keys[random_() % keys.size()], &ParameterEntry::key));
    if (counts() && one_in(4)) request.logs.draws = request.logs.l2 = request.logs.timeline = true;
  }

  bool counts() const {
    return config.system.device == DeviceKind::gpu && config.gpu.gpu.timing == TimingMode::approximate;
  }

  std::string command() const {
    std::string text = fmt::format("dtexl simulate {} --frames 0-{} -j {}{}", request.workload,
                                   request.frames.value_or(FrameRange{}).last, threads,
                                   request.logs.draws ? " --draws --l2-log --timeline" : "");
    for (auto usual = entries_.begin(); const ParameterEntry& entry : list_parameters(config)) {
      if (entry.value != usual++->value) text += fmt::format(" --set {}={}", entry.key, entry.value_text());
    }
    return text;
  }

  RunRequest request;
  Config config;
  unsigned threads = 1;

private:
  bool one_in(unsigned n) { return random_() % n == 0; }

  /// For a parameter that is drawn in every run, from less than its whole range.
  std::optional<double> limit_of(const ParameterEntry& entry) const {
    if (entry.key == "display.refresh_hz") return scans_out_ ? entry.parameter.max : 0;
    for (const auto& [key, limit] : workload_limits) {
      if (key == entry.key) return limit;
    }
    return std::nullopt;
  }

  /// Leaves out what would only take too long to simulate.
  double max_of(const ParameterEntry& entry) const {
    if (entry.key.ends_with(".ways")) return 4096;  // A miss looks at every way of its set.
    // The display reads on through every delay.
    const bool delay = entry.key.ends_with("_cycles") || entry.key.ends_with("_clocks") ||
                       entry.key.ends_with("_ns") || entry.key == "dram.max_overtakes";
    if (!scans_out_ || !delay) return limit_of(entry).value_or(entry.parameter.max);
    return std::min(entry.parameter.max, 4 * parse_number(entry.value_text()).value_or(0));
  }

  /// Either end of the range, a value near the lower, or one of any magnitude.
  double draw_number(const ParameterEntry& entry) {
    const double min = entry.parameter.min, max = max_of(entry);
    const double fraction = std::ldexp(random_() % 1024, -10);
    const unsigned kind = random_() % 8;
    if (kind == 0) return min;
    if (kind == 1) return max;
    if (limit_of(entry)) return min + fraction * (max - min);
    if (kind < 4) return std::min(min + 4 * fraction, max);
    const auto doublings = static_cast<int>(random_() % std::bit_width(static_cast<unsigned>(max)));
    return std::clamp(std::ldexp(1 + fraction, doublings), min, max);
  }

  void draw(const ParameterEntry& entry) {
    ParameterValue value = entry.value;
    if (!entry.choices.empty()) {
      // Their other values leave most of the machine out.
      const bool usual = (entry.key == "gpu.timing" || entry.key == "system.device") && !one_in(8);
      if (!usual) value = std::string(entry.choices[random_() % entry.choices.size()].name);
    } else if (std::holds_alternative<double>(value)) {
      value = draw_number(entry);
    } else {
      const auto number = static_cast<unsigned>(draw_number(entry));
      value = entry.parameter.power_of_two ? std::bit_floor(number) : number;
    }
    assign_parameter(config, entry.key, value);
  }

  std::vector<std::string> conflicting_keys() const try {
    config.check();
    config.display.check_rate(256, 240, config.gpu.gpu.clock_mhz);  // builtin:nes has the largest screen
    if (config.system.device != DeviceKind::gpu && request.workload != "builtin:nes")
      return {"system.device"};
    constexpr unsigned workload_mib = 64, parameters_mib = 4;
    if (config.gpu.tile.parameter_buffer_mib < parameters_mib) return {"tile.parameter_buffer_mib"};
    if (config.dram.size_mib - config.gpu.tile.parameter_buffer_mib < workload_mib)
      return {"dram.size_mib", "tile.parameter_buffer_mib"};
    return {};
  } catch (const ConfigConflict& conflict) {
    return conflict.keys();
  }

  std::mt19937 random_;
  bool scans_out_ = false;
  std::vector<ParameterEntry> entries_ = list_parameters({});
};

/// Throws Error for a fault.
void check(const RandomRun& run) {
  const rlimit patience{patience_cpu_seconds, patience_cpu_seconds + 1};
  setrlimit(RLIMIT_CPU, &patience);
  const auto play = [&](const Config& config, Timing timing, unsigned threads) {
    const ScratchFolder folder;
    WorkloadRun played(run.request, config);
    const Measures totals = record_run(played, timing, threads, folder.path(), [] {}).totals;
    return std::pair(totals, folder.read(image_file(played.plan().frames.played.last)));
  };
  const auto timed = play(run.config, Timing::timed, run.threads);

  // Of the whole machine, only the filter's precision may show in a frame.
  Config plain{.screen = run.config.screen, .workload = run.config.workload};
  plain.gpu.texture.fraction_bits = run.config.gpu.texture.fraction_bits;
  if (timed.second != play(plain, Timing::pixels_only, 1).second) throw Error("its frame is not render's");

  if (!run.counts()) return;
  Identities identities([&](const std::string& name) { return measure_of(timed.first, name); }, run.config);
  identities.check_time_and_energy(run.config);
  if (!identities.broken().empty()) throw Error("{}", identities.broken());
}

unsigned count_failures(unsigned first_seed, unsigned count) {
  std::vector<ChildTask> tasks;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    tasks.push_back(
        {fmt::format("seed {}", seed), [seed](unsigned, const ProgressSink&) { check(RandomRun(seed)); }});
  }
  unsigned failures = 0;
  const FailureSink report = [&](std::size_t task, unsigned, const std::string& message) {
    fmt::print("{}\n  {}\n", message, RandomRun(first_seed + task).command());
    std::fflush(stdout);
    ++failures;
  };
  run_in_children(tasks, std::max(std::thread::hardware_concurrency(), 1U), [] {}, report);
  return failures;
}

}  // namespace
}  // namespace dtexl

/// SystemC's library refers to this even when the program has its own main.
extern "C" int sc_main(int, char**) { return 1; }

int main(int argc, char** argv) {
  constexpr unsigned most = 1'000'000'000;
  const auto count = dtexl::parse_whole_number(argc > 1 ? argv[1] : "", most);
  const auto first_seed = dtexl::parse_whole_number(argc > 2 ? argv[2] : "1", most);
  if (!count || !first_seed || argc > 3) {
    fmt::print(stderr, "Usage: random_configs COUNT [FIRST_SEED]\n");
    return 2;
  }
  const unsigned failures = dtexl::count_failures(*first_seed, *count);
  fmt::print("{} of {} configs failed\n", failures, *count);
  return failures == 0 ? 0 : 1;
}
