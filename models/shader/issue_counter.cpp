#include "models/shader/issue_counter.h"

#include <utility>

#include "models/base/error.h"
#include "models/shader/limits.h"

namespace dtexl::tgsi {

void IssueCounter::start(unsigned quads, QuadSet issuing, unsigned runs_per_quad, WorkLog* log) {
  log_ = log;
  quads_ = quads;
  issuing_ = issuing;
  issued_ = reads_ = pending_ = 0;
  stride_ = issuing == first_quads(quads) ? runs_per_quad : 0;
  if (stride_ == 0) {
    std::fill_n(tallies_.begin(), quads, Tally{});
    unsorted_.clear();
  }
  if (log == nullptr) return;
  first_run_ = log->runs.size();
  log->runs.resize(first_run_ + quads * stride_);
}

void IssueCounter::settle() {
  const std::uint32_t pending = std::exchange(pending_, 0);
  if (pending != 0) for_each_quad(issuing_, [&](unsigned q) { tallies_[q].issued += pending; });
  issued_ += pending;
}

void IssueCounter::set_issuing(QuadSet quads) {
  if (quads == issuing_) return;
  settle();
  issuing_ = quads;
}

void IssueCounter::end_run_in_step(const Footprint* footprints) {
  const std::uint32_t instructions = std::exchange(pending_, 0);
  Run* run = log_->runs.data() + first_run_ + reads_;
  for (std::size_t q = 0, quads = quads_, stride = stride_; q < quads; ++q)
    run[q * stride] = {instructions, footprints != nullptr ? footprints[q] : Footprint{}};
}

void IssueCounter::read_texture(const Footprint* footprints) {
  if (stride_ == 0) {
    settle();
    for_each_quad(issuing_, [&](unsigned q) {
      Tally& tally = tallies_[q];
      ++tally.reads;
      if (log_ != nullptr)
        unsorted_.push_back({q, {tally.issued - std::exchange(tally.logged, tally.issued), footprints[q]}});
    });
  } else if (log_ != nullptr) {
    end_run_in_step(footprints);
  }
  ++reads_;
}

void IssueCounter::check_limits() {
  if (issued_ + pending_ <= max_issued && reads_ <= max_texture_reads) return;
  settle();
  for_each_quad(issuing_, [&](unsigned q) {
    if (tallies_[q].issued > max_issued)
      throw JobFault("a shader is still in a loop after {} instructions, the limit; make the loop end",
                     max_issued);
    if (tallies_[q].reads > max_texture_reads)
      throw JobFault("a shader is still in a loop after {} texture reads, the limit; make the loop end",
                     max_texture_reads);
  });
}

void IssueCounter::finish(Work* work) {
  std::uint32_t next = first_run_;
  if (stride_ != 0) {
    if (pending_ != 0) end_run_in_step(nullptr);
    for (std::uint32_t q = 0, quads = quads_, stride = stride_; q < quads; ++q)
      work[q] = {next + q * stride, stride};
    return;
  }

  settle();
  for (unsigned q = 0; q < quads_; ++q) {
    work[q] = {next, 0};
    next += tallies_[q].reads + (tallies_[q].issued != tallies_[q].logged ? 1 : 0);
  }
  log_->runs.resize(next);
  const auto append = [&](unsigned q, const Run& run) {
    log_->runs[work[q].first_run + work[q].run_count++] = run;
  };
  for (const auto& [q, run] : unsorted_) append(q, run);
  for (unsigned q = 0; q < quads_; ++q) {
    if (const std::uint32_t rest = tallies_[q].issued - tallies_[q].logged; rest != 0) append(q, {rest, {}});
  }
}

}  // namespace dtexl::tgsi
