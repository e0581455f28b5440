#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

#include "models/memory/dram_channel.h"

namespace dtexl {
namespace {

/// Converts between the GPU's cycles and DRAM's clocks, whose edges coincide at time 0.
class ClockRatio {
public:
  ClockRatio(std::uint64_t gpu_khz, std::uint64_t dram_khz)
      : cycles_(gpu_khz / std::gcd(gpu_khz, dram_khz)), clocks_(dram_khz / std::gcd(gpu_khz, dram_khz)) {}

  DramClock clock_from(Cycle cycle) const { return divide_up(cycle * clocks_, cycles_); }
  Cycle cycle_from(DramClock clock) const { return divide_up(clock * cycles_, clocks_); }
  Cycle whole_cycles(DramClock clocks) const { return clocks * cycles_ / clocks_; }

private:
  std::uint64_t cycles_;
  std::uint64_t clocks_;
};

/// Channels that each schedule their own requests, behind a fixed latency.
/// A command comes well before its answer. So the channels catch up only when a request arrives, and often
/// enough besides that every answer still lies ahead when it is collected.
class BankedDram final : public DramTiming {
public:
  BankedDram(const DramConfig& config, double clock_mhz, DramCounters& counters)
      : counters_(counters),
        mapping_(dram_mapping(config.controller.mapping)),
        shape_{exponent(config.controller.channels), exponent(config.controller.interleave_bytes),
               exponent(config.banks), exponent(config.row_bytes)},
        ratio_(std::llround(clock_mhz * 1000), std::uint64_t{config.device.data_rate_mtps} * 500),
        latency_(std::llround(config.controller.latency_ns * config.device.data_rate_mtps / 2000)),
        channels_(config.controller.channels, DramChannel(config, counters)) {
    const DramDeviceConfig& device = config.device;
    const DramClock shortest = std::min(device.rl, device.wl) + device.burst_clocks() + latency_;
    period_ = std::max<Cycle>(ratio_.whole_cycles(shortest), 2) - 1;
  }

  Cycle room_from(const DramRequest& request) override {
    place_ = mapping_.place(request.address, shape_);
    DramChannel& channel = channels_[place_.channel];
    channel.advance(ratio_.clock_from(request.arrival), finished_);
    return channel.has_room(request.write) ? request.arrival
                                           : ratio_.whole_cycles(channel.next_command()) + 1;
  }

  Cycle begin(const DramRequest& request) override {
    channels_[place_.channel].push(request, place_);
    ++unanswered_;
    quiet_until_ = 0;
    return never;
  }

  // A fixed beat, so that when an answer becomes known does not depend on who ran first at some instant.
  Cycle next_collection(Cycle now) const override {
    return unanswered_ == 0 ? never : round_up(std::max(now + 1, quiet_until_), period_);
  }

  void collect(Cycle now, std::vector<DramAnswer>& answers) override {
    DramClock busy = 0;
    for (DramChannel& channel : channels_) {
      channel.advance(ratio_.clock_from(now), finished_);
      busy += channel.busy_clocks();
    }
    counters_.busy_cycles += ratio_.whole_cycles(busy / channels_.size()) - counters_.busy_cycles.value();

    std::ranges::sort(finished_, {}, [](const DramChannel::Finished& finished) {
      return std::tuple(finished.data_end, finished.request.address);
    });
    for (const auto& [request, data_end] : finished_) {
      answers.push_back({request, std::max(ratio_.cycle_from(data_end + latency_), now + 1)});
    }
    unanswered_ -= finished_.size();
    finished_.clear();

    if (unanswered_ == 0) return;
    DramClock next = never;
    for (const DramChannel& channel : channels_) next = std::min(next, channel.quiet_until());
    const Cycle quiet = ratio_.whole_cycles(next);
    quiet_until_ = quiet > now + long_wait_cycles ? quiet : 0;
  }

private:
  /// The beat pauses for a longer wait than this, so that the host's time follows commands and not cycles.
  static constexpr Cycle long_wait_cycles = 2048;

  static unsigned exponent(unsigned power_of_two) { return std::countr_zero(power_of_two); }

  DramCounters& counters_;
  const DramMapping& mapping_;
  DramShape shape_;
  ClockRatio ratio_;
  DramClock latency_;
  Cycle period_ = 1;
  Cycle quiet_until_ = 0;
  std::vector<DramChannel> channels_;
  DramPlace place_{};  ///< Of the request that last asked for room.
  std::vector<DramChannel::Finished> finished_;
  std::size_t unanswered_ = 0;
};

}  // namespace

std::unique_ptr<DramTiming> banked_dram(const DramConfig& config, double clock_mhz, DramCounters& counters) {
  return std::make_unique<BankedDram>(config, clock_mhz, counters);
}

}  // namespace dtexl
