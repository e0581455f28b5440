#pragma once

#include <tlm>
#include <utility>

#include "models/base/error.h"
#include "models/base/ring.h"
#include "models/transport/clock.h"

// A bounded queue between two units of one clock, as a pair of TLM-2.0 sockets with a protocol of their own.
// The forward path carries an item and the backward path a credit: one free place in the receiver's queue.
// Every call takes effect in the clock's present cycle.
// An item can be taken from the cycle after it was sent, and its place can be refilled in the cycle it is
// taken.

namespace dtexl {

enum class StreamPhase { item, credit };

template <class Item>
struct StreamProtocol {
  using tlm_payload_type = const Item;
  using tlm_phase_type = StreamPhase;
};

template <class Item>
class StreamInput;

template <class Item>
class StreamOutput final : public tlm::tlm_initiator_socket<32, StreamProtocol<Item>>,
                           public tlm::tlm_bw_transport_if<StreamProtocol<Item>>,
                           private Stallable {
public:
  StreamOutput(const std::string& name, Clocked& unit)
      : tlm::tlm_initiator_socket<32, StreamProtocol<Item>>(name.c_str()), unit_(unit) {
    this->bind(static_cast<tlm::tlm_bw_transport_if<StreamProtocol<Item>>&>(*this));
    unit.clock().watch(*this);
  }

  /// If there is none, the unit is woken when there is.
  bool has_room() {
    blocked_ = credits_ == 0;
    return !blocked_;
  }

  void send(const Item& item) {
    --credits_;
    StreamPhase phase = StreamPhase::item;
    peer_->nb_transport_fw(item, phase, no_delay_);
  }

private:
  friend class StreamInput<Item>;

  // Knowing the peer's type lets the compiler inline these calls, of which a quad makes six.
  void end_of_elaboration() override { peer_ = &dynamic_cast<StreamInput<Item>&>(*this->get_interface()); }

  tlm::tlm_sync_enum nb_transport_bw(const Item&, StreamPhase&, sc_core::sc_time&) override {
    ++credits_;
    if (std::exchange(blocked_, false)) unit_.wake(unit_.clock().now());
    return tlm::TLM_COMPLETED;
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override {}

  std::string stall() const override {
    if (!blocked_) return {};

    return fmt::format("{} waits for room in {}", this->get_parent_object()->name(), peer_->name());
  }

  Clocked& unit_;
  StreamInput<Item>* peer_ = nullptr;
  sc_core::sc_time no_delay_;
  unsigned credits_ = 0;
  bool blocked_ = false;
};

template <class Item>
class StreamInput final : public tlm::tlm_target_socket<32, StreamProtocol<Item>>,
                          public tlm::tlm_fw_transport_if<StreamProtocol<Item>> {
public:
  StreamInput(const std::string& name, Clocked& unit, unsigned depth)
      : tlm::tlm_target_socket<32, StreamProtocol<Item>>(name.c_str()),
        unit_(unit),
        depth_(depth),
        queue_(depth) {
    this->bind(static_cast<tlm::tlm_fw_transport_if<StreamProtocol<Item>>&>(*this));
  }

  /// The oldest item. If there is none yet, the unit is woken when there is.
  const Item* peek(Cycle now) {
    return !queue_.empty() && unit_.reached(queue_.front().ready, now) ? &queue_.front().item : nullptr;
  }

  /// Frees the place of the oldest item. That stays readable until the unit's step ends.
  const Item& take() {
    const Item& item = queue_.front().item;
    queue_.pop();
    give_credit(item);
    return item;
  }

private:
  friend class StreamOutput<Item>;

  struct Entry {
    Item item;
    Cycle ready;
  };

  void give_credit(const Item& item) {
    StreamPhase phase = StreamPhase::credit;
    peer_->nb_transport_bw(item, phase, no_delay_);
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(const char* why) const {
    throw SimulationError("{} {}", this->name(), why);
  }

  void start_of_simulation() override {
    peer_ = &dynamic_cast<StreamOutput<Item>&>(*this->operator->());
    const Item none{};
    for (unsigned i = 0; i < depth_; ++i) give_credit(none);
  }

  tlm::tlm_sync_enum nb_transport_fw(const Item& item, StreamPhase&, sc_core::sc_time&) override {
    if (queue_.size() == depth_) refuse("was sent an item while it was full");
    const Cycle ready = unit_.clock().now() + 1;
    if (queue_.empty()) unit_.wake(ready);
    Entry& entry = queue_.push_within_capacity();
    entry.item = item;
    entry.ready = ready;
    return tlm::TLM_COMPLETED;
  }

  void b_transport(const Item&, sc_core::sc_time&) override { refuse("has no blocking transport"); }
  bool get_direct_mem_ptr(const Item&, tlm::tlm_dmi&) override { return false; }
  unsigned transport_dbg(const Item&) override { return 0; }

  Clocked& unit_;
  StreamOutput<Item>* peer_ = nullptr;
  sc_core::sc_time no_delay_;
  unsigned depth_;
  Ring<Entry> queue_;
};

}  // namespace dtexl
