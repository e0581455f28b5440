#include "models/memory/dram_channel.h"

#include <tuple>
#include <utility>

namespace dtexl {
namespace {

bool same_line(const DramRequest& a, const DramRequest& b) {
  return line_of(a.address) == line_of(b.address);
}

}  // namespace

DramChannel::DramChannel(const DramConfig& config, DramCounters& counters)
    : config_(config.controller),
      burst_bytes_(config.device.burst_bytes()),
      device_(config.device, config.banks, counters),
      claimed_in_plan_(config.banks) {}

void DramChannel::push(const DramRequest& request, const DramPlace& place) {
  Entry entry{request, place.row, place.bank};
  for (const Entry& older : queue_) entry.behind += same_line(older.request, request) ? 1 : 0;
  queue_.push_back(entry);
  ++waiting_[request.write];
  if (entry.behind == 0) ++unblocked_[request.write];
  planned_ = false;
}

DramClock DramChannel::next_command() {
  if (!planned_) plan();
  return quiet_until();
}

DramClock DramChannel::quiet_until() const {
  return planned_ ? std::max(now_, std::min(next_.time, device_.refresh_due())) : now_;
}

void DramChannel::advance(DramClock until, std::vector<Finished>& finished) {
  // While time stands still more requests may come, and they must have their say in the next command.
  if (until <= now_) return;
  while (next_command() < until) {
    now_ = next_command();
    planned_ = false;
    if (device_.refresh_due() <= now_) {
      device_.refresh(queue_.empty() ? until : now_);
      continue;
    }
    const Entry& entry = queue_[next_.entry];
    switch (next_.action) {
      case Action::access: access(next_.entry, now_, finished); break;
      case Action::activate: device_.activate(entry.bank, entry.row, now_); break;
      case Action::precharge: device_.precharge(entry.bank, now_); break;
    }
  }
  now_ = until;
}

bool DramChannel::prefers_writes() const {
  if (unblocked_[false] == 0 || unblocked_[true] == 0) return unblocked_[true] != 0;
  return waiting_[true] >= config_.drain_start_writes || !has_room(true) ||
         (writing_ && waiting_[true] > config_.drain_stop_writes);
}

void DramChannel::plan() {
  planned_ = true;
  next_ = {};
  ++plans_;
  writing_ = prefers_writes();
  if (queue_.empty()) return;

  // No request has been overtaken more often than the oldest.
  const bool in_order =
      config_.scheduler == DramScheduler::fcfs || queue_.front().overtaken >= config_.max_overtakes;
  const auto competes = [&](const Entry& entry) {
    return in_order || (entry.request.write == writing_ && entry.behind == 0);
  };
  const auto offer = [&](DramClock from, Action action, std::size_t index) {
    const DramClock time = std::max(from, now_);
    if (std::tie(time, action) < std::tie(next_.time, next_.action)) next_ = {time, action, index};
  };

  for (std::size_t i = 0; i < (in_order ? 1 : queue_.size()); ++i) {
    const Entry& entry = queue_[i];
    if (!competes(entry) || device_.open_row(entry.bank) != entry.row) continue;
    if (std::exchange(claimed_in_plan_[entry.bank], plans_) == plans_) continue;
    offer(device_.access_from(entry.bank, entry.request.write), Action::access, i);
    if (next_.time == now_) return;  // nothing can come before it
  }
  // Each bank that is left makes ready for its oldest request.
  for (std::size_t i = 0; i < queue_.size(); ++i) {
    const Entry& entry = queue_[i];
    if (!competes(entry) || claimed_in_plan_[entry.bank] == plans_) continue;
    claimed_in_plan_[entry.bank] = plans_;
    const std::uint64_t open = device_.open_row(entry.bank);
    if (open == DramDevice::closed) {
      offer(device_.activate_from(entry.bank), Action::activate, i);
    } else if (open != entry.row) {
      offer(device_.precharge_from(entry.bank), Action::precharge, i);
    }
  }
}

void DramChannel::access(std::size_t index, DramClock now, std::vector<Finished>& finished) {
  const DramRequest request = queue_[index].request;
  const auto bursts = divide_up(request.address % burst_bytes_ + std::max(request.bytes, 1U), burst_bytes_);
  finished.push_back({request, device_.access(queue_[index].bank, request.write, bursts, now)});

  for (std::size_t i = 0; i < index; ++i) ++queue_[i].overtaken;
  for (std::size_t i = index + 1; i < queue_.size(); ++i) {
    Entry& younger = queue_[i];
    if (same_line(younger.request, request) && --younger.behind == 0) ++unblocked_[younger.request.write];
  }
  queue_.erase(queue_.begin() + static_cast<std::ptrdiff_t>(index));
  --waiting_[request.write];
  --unblocked_[request.write];
}

}  // namespace dtexl
