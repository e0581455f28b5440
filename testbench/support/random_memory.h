#pragma once

#include <tlm_utils/peq_with_cb_and_phase.h>

#include <deque>
#include <random>

#include "testbench/support/test_memory.h"

namespace dtexl {

TLM_DECLARE_EXTENDED_PHASE(IGNORE_ME);

/// Each way that the base protocol lets a target answer, named by how it sends END_REQ and BEGIN_RESP.
enum class Handshake {
  completed,        ///< One phase: TLM_COMPLETED.
  response_return,  ///< Two: BEGIN_RESP on the return path.
  response_call,    ///< Two: BEGIN_RESP on the backward path, with no END_REQ.
  accept_return,    ///< Three: END_REQ on the return path, BEGIN_RESP on the backward path.
  accept_call,      ///< Four: both on the backward path.
  mixed,            ///< Any of those for each request, and ignorable phases.
  blocking_delay,   ///< Only b_transport, behind simple_target_socket. It adds to the delay.
  blocking_wait     ///< The same, but it calls wait.
};

inline constexpr std::array all_handshakes{
    Handshake::completed,   Handshake::response_return, Handshake::response_call,  Handshake::accept_return,
    Handshake::accept_call, Handshake::mixed,           Handshake::blocking_delay, Handshake::blocking_wait};

inline std::string name_of(Handshake handshake) {
  return std::array{
      "Completed",  "ResponseReturn", "ResponseCall",  "AcceptReturn",
      "AcceptCall", "Mixed",          "BlockingDelay", "BlockingWait"}[static_cast<unsigned>(handshake)];
}

/// Seeded times that fall on no clock's edges.
class Dice {
public:
  explicit Dice(unsigned seed) : random_(seed) {}

  unsigned below(unsigned limit) { return random_() % limit; }
  bool one_in(unsigned count) { return below(count) == 0; }

  /// Often none, mostly up to `usual_ns`, and now and then twenty times that.
  sc_core::sc_time delay(unsigned usual_ns) {
    if (one_in(4)) return sc_core::SC_ZERO_TIME;
    return {static_cast<double>(below(usual_ns * (one_in(32) ? 20'000 : 1000))), sc_core::SC_PS};
  }

private:
  std::mt19937 random_;
};

/// A memory that is as awkward as the base protocol allows. It takes random times to accept and to answer, so
/// it answers out of order. It moves data as late as it can, and holds on to payloads after their end.
class RandomMemory : public TestMemory<RandomMemory> {
public:
  unsigned overtakes = 0;  ///< Responses that passed an older request.

  RandomMemory(const sc_core::sc_module_name& name, std::span<std::uint8_t> contents, Handshake handshake,
               unsigned seed = 1)
      : TestMemory(name, contents), handshake_(handshake), dice_(seed) {
    register_shortcuts(this);
    if (handshake > Handshake::mixed) {
      target_.register_b_transport(this, &RandomMemory::blocking);
    } else {
      target_.register_nb_transport_fw(this, &RandomMemory::forward);
    }
  }

private:
  using Time = sc_core::sc_time;

  void blocking(Payload& payload, Time& delay) {
    delay += dice_.delay(30);
    if (handshake_ == Handshake::blocking_wait) wait(std::exchange(delay, sc_core::SC_ZERO_TIME));
    execute_by_the_book(payload, contents_);
  }

  tlm::tlm_sync_enum forward(Payload& payload, tlm::tlm_phase& phase, Time& delay) {
    if (phase == tlm::END_RESP) {
      end_response(payload, delay);
      return dice_.one_in(2) ? tlm::TLM_ACCEPTED : tlm::TLM_COMPLETED;
    }
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;

    payload.acquire();
    unexecuted_.push_back(&payload);
    unanswered_.push_back(&payload);
    Handshake handshake =
        handshake_ == Handshake::mixed ? static_cast<Handshake>(dice_.below(5)) : handshake_;
    if (responding_ && handshake < Handshake::response_call) handshake = Handshake::response_call;

    if (handshake < Handshake::response_call) {
      begin_response(payload);
      phase = tlm::BEGIN_RESP;
      delay += dice_.delay(30);
      if (handshake == Handshake::response_return) return tlm::TLM_UPDATED;
      end_response(payload, delay);
      return tlm::TLM_COMPLETED;
    }
    if (handshake == Handshake::accept_return) {
      phase = tlm::END_REQ;
      delay += dice_.delay(3);
      events_.notify(payload, tlm::BEGIN_RESP, delay + dice_.delay(60));
      return tlm::TLM_UPDATED;
    }
    events_.notify(payload, handshake == Handshake::accept_call ? tlm::END_REQ : tlm::BEGIN_RESP,
                   delay + dice_.delay(3));
    return tlm::TLM_ACCEPTED;
  }

  void on_event(Payload& payload, const tlm::tlm_phase& due) {
    if (due == tlm::END_RESP) {
      payload.release();
    } else if (handshake_ == Handshake::mixed) {
      Time delay;
      tlm::tlm_phase phase = IGNORE_ME;
      target_->nb_transport_bw(payload, phase, delay);
    }
    if (due == tlm::END_REQ) {
      Time delay = dice_.delay(2);
      tlm::tlm_phase phase = tlm::END_REQ;
      target_->nb_transport_bw(payload, phase, delay);
      events_.notify(payload, tlm::BEGIN_RESP, delay + dice_.delay(60));
    }
    if (due == tlm::BEGIN_RESP) ready_.push_back(&payload);
    while (!responding_ && !ready_.empty()) respond();
  }

  void respond() {
    Payload& payload = *ready_.front();
    ready_.pop_front();
    begin_response(payload);
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    Time delay = dice_.delay(5);
    if (target_->nb_transport_bw(payload, phase, delay) == tlm::TLM_COMPLETED || phase == tlm::END_RESP)
      end_response(payload, delay);
  }

  /// Requests that overlap must be executed in the order in which they came.
  void begin_response(Payload& payload) {
    responding_ = true;
    overtakes += unanswered_.front() != &payload ? 1 : 0;
    std::erase(unanswered_, &payload);
    for (; payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE; unexecuted_.pop_front())
      execute_by_the_book(*unexecuted_.front(), contents_);
  }

  void end_response(Payload& payload, const Time& delay) {
    responding_ = false;
    events_.notify(payload, tlm::END_RESP, delay + dice_.delay(5));
  }

  Handshake handshake_;
  Dice dice_;
  tlm_utils::peq_with_cb_and_phase<RandomMemory> events_{this, &RandomMemory::on_event};
  std::deque<Payload*> unexecuted_, unanswered_, ready_;
  bool responding_ = false;
};

}  // namespace dtexl
