#include "models/memory/dram_device.h"

#include <utility>

namespace dtexl {
namespace {

/// Write data starts this long after the write latency.
constexpr unsigned tdqss = 1;

void delay_to(DramClock& time, DramClock at_least) { time = std::max(time, at_least); }

}  // namespace

DramDevice::DramDevice(const DramDeviceConfig& config, unsigned banks, DramCounters& counters)
    : config_(config),
      counters_(counters),
      banks_(banks),
      refresh_due_(config.trefi == 0 ? never : config.trefi) {}

void DramDevice::precharge(unsigned bank, DramClock now) {
  BankState& state = banks_[bank];
  state.row = closed;
  state.evicted = true;
  state.activate_from = now + config_.trp;
}

void DramDevice::activate(unsigned bank, std::uint64_t row, DramClock now) {
  BankState& state = banks_[bank];
  state.row = row;
  state.unused = true;
  state.access_from = now + config_.trcd;
  state.precharge_from = now + config_.tras;
  window_ends_ = {window_ends_[1], window_ends_[2], window_ends_[3], now + config_.tfaw};
  activate_from_ = std::max(now + config_.trrd, window_ends_[0]);
  ++counters_.activates;
}

DramClock DramDevice::access(unsigned bank, bool write, unsigned bursts, DramClock now) {
  BankState& state = banks_[bank];
  count_access(state, write);
  busy_clocks_ += DramClock{bursts} * config_.burst_clocks();

  const DramClock spacing = std::max(config_.tccd, config_.burst_clocks());
  const DramClock last_command = now + (bursts - 1) * spacing;
  delay_to(read_from_, last_command + spacing);
  delay_to(write_from_, last_command + spacing);

  const DramClock end =
      last_command + (write ? config_.wl + tdqss : config_.rl + config_.tdqsck) + config_.burst_clocks();
  if (write) {
    delay_to(read_from_, end + config_.twtr);
    delay_to(state.precharge_from, end + config_.twr);
  } else {
    const DramClock preamble_end = end + config_.twpre;
    delay_to(write_from_, preamble_end - std::min<DramClock>(config_.wl, preamble_end));
    delay_to(state.precharge_from, last_command + config_.trtp);
  }
  return end;
}

void DramDevice::count_access(BankState& bank, bool write) {
  if (std::exchange(wrote_last_, write) != write && busy_clocks_ != 0) ++counters_.turnarounds;
  ++(std::exchange(bank.unused, false) ? counters_.row_misses : counters_.row_hits);
  if (std::exchange(bank.evicted, false)) ++counters_.row_conflicts;
}

void DramDevice::refresh(DramClock idle_until) {
  DramClock start = refresh_due_;
  for (const BankState& bank : banks_) {
    delay_to(start, bank.row == closed ? bank.activate_from
                                       : std::max(refresh_due_, bank.precharge_from) + config_.trp);
  }
  // Once one starts on time so do the rest, and only the last can delay anything.
  const DramClock skipped =
      start == refresh_due_ && idle_until > start ? (idle_until - 1 - start) / config_.trefi : 0;
  std::ranges::fill(banks_, BankState{.activate_from = start + skipped * config_.trefi + config_.trfc});
  refresh_due_ += (skipped + 1) * config_.trefi;
  counters_.refreshes += skipped + 1;
}

}  // namespace dtexl
