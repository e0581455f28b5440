#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "models/memory/dram_timing.h"

namespace dtexl {

/// A count of DRAM clocks, or the time that many after the simulation began.
using DramClock = std::uint64_t;

/// The banks and data bus of one channel: when JEDEC's timings next allow each command, and what it does.
/// One rank, with no bank groups or power-down. Commands do not compete for the command bus.
class DramDevice {
public:
  static constexpr std::uint64_t closed = ~std::uint64_t{0};

  DramDevice(const DramDeviceConfig& config, unsigned banks, DramCounters& counters);

  std::uint64_t open_row(unsigned bank) const { return banks_[bank].row; }

  DramClock precharge_from(unsigned bank) const { return banks_[bank].precharge_from; }
  DramClock activate_from(unsigned bank) const {
    return std::max(banks_[bank].activate_from, activate_from_);
  }
  DramClock access_from(unsigned bank, bool write) const {
    return std::max(banks_[bank].access_from, write ? write_from_ : read_from_);
  }
  /// No command may be given from this time on until `refresh` has been called.
  DramClock refresh_due() const { return refresh_due_; }

  void precharge(unsigned bank, DramClock now);
  void activate(unsigned bank, std::uint64_t row, DramClock now);
  /// Reads or writes consecutive bursts of the open row. Returns when their data ends.
  DramClock access(unsigned bank, bool write, unsigned bursts, DramClock now);
  /// Closes every row and makes the refresh that is due. If no command will come before `idle_until`,
  /// it may make all that are due by then at once.
  void refresh(DramClock idle_until);

  /// For how long the bus has carried data.
  DramClock busy_clocks() const { return busy_clocks_; }

private:
  struct BankState {
    std::uint64_t row = closed;
    DramClock precharge_from = 0;
    DramClock activate_from = 0;
    DramClock access_from = 0;
    bool unused = false;   ///< The open row has yet to be read or written.
    bool evicted = false;  ///< Another row was closed to make way for it.
  };

  void count_access(BankState& bank, bool write);

  DramDeviceConfig config_;
  DramCounters& counters_;
  std::vector<BankState> banks_;
  DramClock activate_from_ = 0;
  std::array<DramClock, 4> window_ends_{};  ///< tFAW after each of the last four activates, oldest first.
  DramClock read_from_ = 0;
  DramClock write_from_ = 0;
  DramClock refresh_due_;
  DramClock busy_clocks_ = 0;
  bool wrote_last_ = false;
};

}  // namespace dtexl
