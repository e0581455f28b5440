#pragma once

#include <array>
#include <vector>

#include "models/shader/lane_set.h"
#include "models/shader/work.h"

namespace dtexl::tgsi {

/// Counts the instructions and texture reads of each quad of a batch, and writes them to a log as runs.
class IssueCounter {
public:
  /// `log` may be null. `runs_per_quad` is as in Code.
  void start(unsigned quads, QuadSet issuing, unsigned runs_per_quad, WorkLog* log);

  void issue(std::uint32_t instructions) { pending_ += instructions; }
  void set_issuing(QuadSet quads);
  QuadSet issuing() const { return issuing_; }

  /// Ends a run of each issuing quad. Without a log, `footprints` is not read.
  void read_texture(const Footprint* footprints);

  /// Throws JobFault if an issuing quad has passed a limit.
  void check_limits();

  /// Completes the log.
  void finish(Work* work);

private:
  struct Tally {
    std::uint32_t issued;
    std::uint32_t logged;  ///< Of those issued, how many are in runs that have ended.
    std::uint32_t reads;
  };
  struct QuadRun {
    unsigned quad;
    Run run;
  };

  void settle();
  void end_run_in_step(const Footprint* footprints);

  WorkLog* log_ = nullptr;
  unsigned quads_ = 0;
  QuadSet issuing_ = 0;
  std::uint32_t pending_ = 0;  ///< Issued by every issuing quad, and in no tally yet.
  std::uint64_t issued_ = 0;   ///< By any quad, so no tally is greater.
  std::uint64_t reads_ = 0;    ///< Likewise.

  /// If not 0, the quads are in step: each has this many runs, so they go straight to their places.
  unsigned stride_ = 0;
  std::size_t first_run_ = 0;

  std::array<Tally, batch_quads> tallies_{};
  std::vector<QuadRun> unsorted_;
};

}  // namespace dtexl::tgsi
