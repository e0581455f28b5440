#include "models/memory/dram.h"

#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>

#include "testbench/module/memory/client.h"

namespace dtexl {
namespace {

using testing::ElementsAre;

/// The defaults: 50 cycles on an open row and 100 otherwise, 2 cycles a line, 8 banks of 2 KiB rows.
class DramBench : public testing::Test {
protected:
  void run() {
    dram.emplace("dram", contents, config, test_mhz, counters);
    client.socket.bind(dram->socket);
    sc_core::sc_start();
  }

  DramConfig config;
  std::vector<std::uint8_t> contents = std::vector<std::uint8_t>(1 << 20);
  CounterRegistry counters;
  Clock clock{"clock", test_mhz};
  Client client{"client", clock};
  std::optional<Dram> dram;
};

TEST_F(DramBench, EachBankKeepsItsLastRowOpen) {
  Cycle cycle = 0;
  // Row 0, row 0 again, another bank, row 0 again, another row of its bank, and row 0.
  for (const Address address : {0, 0x7c0, 0x800, 0, 0x4000, 0}) client.read_at(cycle += 1000, address);
  run();
  EXPECT_THAT(client.answers, ElementsAre(1100, 2050, 3100, 4050, 5100, 6100));
  EXPECT_EQ(counters.read("dram.row_hits"), 2);
  EXPECT_EQ(counters.read("dram.row_conflicts"), 2);
  EXPECT_EQ(counters.read("dram.read_latency_cycles"), 4 * 100 + 2 * 50);
}

TEST_F(DramBench, RequestsShareTheBusInOrder) {
  for (const Address address : {0, 0x40, 0x80}) client.read_at(10, address);
  run();
  EXPECT_THAT(client.answers, ElementsAre(110, 112, 114));
}

TEST_F(DramBench, FractionalBandwidthIsKeptOverALongBurst) {
  config.bytes_per_cycle = 12.8;
  for (unsigned i = 0; i <= 1000; ++i) client.read_at(10, i * line_bytes);
  run();
  EXPECT_EQ(client.answers.back(), 110 + 1000 * 5);
  EXPECT_EQ(counters.read("dram.read_bytes"), 1001 * 64);
  EXPECT_EQ(counters.read("dram.busy_cycles"), 1001 * 5);
}

TEST_F(DramBench, FullQueueStallsTheSender) {
  config.queue_requests = 2;
  for (const Address address : {0, 0x40, 0x80}) client.read_at(10, address);
  run();
  EXPECT_THAT(client.answers, ElementsAre(110, 112, 110 + 50));
}

TEST_F(DramBench, WritesReachItsContents) {
  client.write_at(10, 0x104, 9, 4);
  run();
  EXPECT_THAT(std::span(contents).subspan(0x103, 6), ElementsAre(0, 9, 9, 9, 9, 0));
  EXPECT_EQ(counters.read("dram.write_bytes"), 4);
}

TEST_F(DramBench, AddressPastTheEndIsAnError) {
  client.read_at(10, contents.size() - 4, 8);
  run();
  EXPECT_EQ(client.socket.errors(), 1);
}

/// Two threads, so that one call has to wait for the other's place in the queue.
struct BlockingReader : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<BlockingReader, 32> socket{"socket"};
  std::vector<double> answers_ns;

  explicit BlockingReader(const sc_core::sc_module_name& name) : sc_module(name) {
    SC_HAS_PROCESS(BlockingReader);
    SC_THREAD(read);
    SC_THREAD(read_too);
  }

  void read_too() { read(); }

  void read() {
    LinePayload payload(nullptr);
    payload.set_read();
    payload.set_data_ptr(payload.line.data());
    payload.set_data_length(line_bytes);
    payload.set_streaming_width(line_bytes);
    sc_core::sc_time delay(10, sc_core::SC_NS);
    socket->b_transport(payload, delay);
    answers_ns.push_back((sc_core::sc_time_stamp() + delay) / sc_core::sc_time(1, sc_core::SC_NS));
  }
};

/// Sends three reads, and takes 500 ns over each response that comes on the backward path.
struct SlowReader : sc_core::sc_module {
  tlm_utils::simple_initiator_socket<SlowReader, 32> socket{"socket"};
  std::vector<double> answers_ns;
  PayloadPool pool{0};
  sc_core::sc_event accepted, answered;
  std::deque<Payload*> open;

  explicit SlowReader(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_bw(this, &SlowReader::backward);
    SC_HAS_PROCESS(SlowReader);
    SC_THREAD(request);
    SC_THREAD(finish);
  }

  tlm::tlm_sync_enum send(Payload& payload, tlm::tlm_phase phase) {
    sc_core::sc_time delay;
    return socket->nb_transport_fw(payload, phase, delay);
  }

  void request() {
    for (int i = 0; i < 3; ++i) {
      LinePayload& payload = pool.acquire();
      payload.set_read();
      payload.set_data_ptr(payload.line.data());
      payload.set_data_length(line_bytes);
      payload.set_streaming_width(line_bytes);
      if (send(payload, tlm::BEGIN_REQ) == tlm::TLM_ACCEPTED) wait(accepted);
    }
  }

  void finish() {
    while (true) {
      while (open.empty()) wait(answered);
      wait(500, sc_core::SC_NS);
      send(*open.front(), tlm::END_RESP);
      open.pop_front();
    }
  }

  tlm::tlm_sync_enum backward(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (phase == tlm::END_REQ) {
      accepted.notify(delay);
    } else {
      EXPECT_TRUE(open.empty()) << "a response began before the last one had ended";
      open.push_back(&payload);
      answered.notify();
      answers_ns.push_back((sc_core::sc_time_stamp() + delay) / sc_core::sc_time(1, sc_core::SC_NS));
    }
    return tlm::TLM_ACCEPTED;
  }
};

template <class Reader>
auto answers_ns(const DramConfig& config) {
  std::vector<std::uint8_t> contents(4096);
  CounterRegistry counters;
  Dram dram("dram", contents, config, test_mhz, counters);
  Reader reader("reader");
  ProtocolWatch watch;
  reader.socket.bind(watch.before(dram.socket));
  sc_core::sc_start();
  return reader.answers_ns;
}

// The first read completes in the call. The second is taken at 100 ns, and its response stays open until 600.
TEST(Dram, HoldsAResponseUntilTheLastOneHasEnded) {
  EXPECT_THAT(answers_ns<SlowReader>({.queue_requests = 1}), ElementsAre(150, 601));
}

TEST(Dram, BlockingTransportIsTimedLikeTheRest) {
  EXPECT_THAT(answers_ns<BlockingReader>({.queue_requests = 1}), ElementsAre(110, 160));
}

TEST(Dram, BlockingTransportWaitsForTheBankedModel) {
  const DramConfig config{.model = DramModel::banked,
                          .controller = {.channel_queue_requests = 1},
                          .device = {.data_rate_mtps = 2000}};
  // tRCD, RL, tDQSCK, two bursts and the controller; then two more bursts.
  EXPECT_THAT(answers_ns<BlockingReader>(config), ElementsAre(10 + 29 + 28 + 6 + 16 + 50, 139 + 16));
}

}  // namespace
}  // namespace dtexl
