#pragma once

#include <array>
#include <vector>

#include "models/memory/dram_device.h"
#include "models/memory/dram_mapping.h"

namespace dtexl {

/// One channel's controller: its queues, and the choice of each command. Rows stay open until another is
/// needed. It works out the past when asked, a command at a time. Requests to one line keep their order. A
/// read is not forwarded from a waiting write, and writes are not merged.
class DramChannel {
public:
  struct Finished {
    DramRequest request;
    DramClock data_end;
  };

  DramChannel(const DramConfig& config, DramCounters& counters);

  /// Gives every command that comes before `until`, and appends the requests that these finish.
  void advance(DramClock until, std::vector<Finished>& finished);

  bool has_room(bool write) const { return waiting_[write] < config_.channel_queue_requests; }
  /// The request arrives at the time to which the channel has advanced.
  void push(const DramRequest& request, const DramPlace& place);

  /// Nothing leaves the queues before this time.
  DramClock next_command();
  /// No later than that, and without choosing the command before its time.
  DramClock quiet_until() const;
  DramClock busy_clocks() const { return device_.busy_clocks(); }

private:
  struct Entry {
    DramRequest request;
    std::uint64_t row;
    unsigned bank;
    unsigned behind = 0;  ///< Older requests to its line.
    unsigned overtaken = 0;
  };

  /// In order of priority within a clock.
  enum class Action { access, activate, precharge };

  struct Command {
    DramClock time = never;
    Action action = Action::precharge;
    std::size_t entry = 0;
  };

  void plan();
  bool prefers_writes() const;
  void access(std::size_t index, DramClock now, std::vector<Finished>& finished);

  DramControllerConfig config_;
  unsigned burst_bytes_;
  DramDevice device_;
  DramClock now_ = 0;

  std::vector<Entry> queue_;             ///< Reads and writes, oldest first.
  std::array<unsigned, 2> waiting_{};    ///< Reads and writes in the queue.
  std::array<unsigned, 2> unblocked_{};  ///< Those that are behind no other request to their line.
  bool writing_ = false;

  Command next_;
  bool planned_ = true;
  std::uint64_t plans_ = 0;
  std::vector<std::uint64_t>
      claimed_in_plan_;  ///< For each bank: the last plan in which a request needed it.
};

}  // namespace dtexl
