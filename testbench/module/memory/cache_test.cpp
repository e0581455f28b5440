#include "models/memory/cache.h"

#include <gmock/gmock.h>

#include <random>

#include "models/memory/interconnect.h"
#include "testbench/module/memory/client.h"
#include "testbench/support/mock_memory.h"

namespace dtexl {
namespace {

using testing::ElementsAre;
using Request = MockMemory::Request;

/// A 1 KiB cache with 8 sets of 2 ways and a latency of 3, over a memory with a latency of 20.
/// Addresses that are 0x200 apart share a set.
class CacheBench : public testing::Test {
protected:
  void run() {
    if (!cache) {
      cache.emplace("cache", clock, CounterGroup{counters, "cache"}, config, port);
      client.socket.bind(cache->from_client);
      cache->to_memory.bind(memory.socket);
    }
    sc_core::sc_start();
  }

  std::uint64_t count(const std::string& name) const { return counters.read("cache." + name); }

  CacheConfig config{.size_kib = 1, .ways = 2, .latency_cycles = 3, .misses_in_flight = 4};
  CachePort port;
  std::vector<std::uint8_t> contents = std::vector<std::uint8_t>(1 << 16, 7);
  CounterRegistry counters;
  Clock clock{"clock", test_mhz};
  Client client{"client", clock};
  MockMemory memory{"memory", contents, test_mhz};
  std::optional<Cache> cache;
};

TEST_F(CacheBench, MissCostsMemoryPlusLatencyAndHitCostsLatency) {
  client.read_at(10, 0x1000);
  client.read_at(100, 0x1000);
  run();
  EXPECT_THAT(client.answers, ElementsAre(10 + 20 + 3, 100 + 3));
  EXPECT_EQ(count("misses"), 1);
  EXPECT_EQ(count("hits"), 1);
  EXPECT_EQ(count("miss_cycles"), 20);
}

TEST_F(CacheBench, SecondMissOnALineInFlightMakesNoRequest) {
  client.read_at(10, 0x1000);
  client.read_at(11, 0x1020, 4);
  run();
  EXPECT_EQ(memory.requests.size(), 1);
  EXPECT_THAT(client.answers, ElementsAre(33, 33));
  EXPECT_EQ(count("merged"), 1);
  EXPECT_EQ(client.data[1][0], 7);
}

TEST_F(CacheBench, HitOvertakesAMiss) {
  client.read_at(10, 0x1000);
  client.read_at(100, 0x1040);
  client.read_at(101, 0x1000);
  run();
  EXPECT_THAT(client.answers, ElementsAre(33, 123, 104));
}

TEST_F(CacheBench, FullMissTableStallsEvenAHitBehindIt) {
  config.misses_in_flight = 2;
  client.read_at(10, 0x1000);
  for (const Address address : {0x1040, 0x1080, 0x10c0, 0x1000}) client.read_at(100, address);
  run();
  // The third miss starts when the first two are filled, at 120.
  EXPECT_THAT(client.answers, ElementsAre(33, 123, 123, 143, 123));
  EXPECT_EQ(count("accesses"), 5);
}

TEST_F(CacheBench, MissWaitsForAWayThatIsStillBeingFilled) {
  for (const Address address : {0x1000, 0x1200, 0x1400}) client.read_at(10, address);
  run();
  EXPECT_THAT(client.answers, ElementsAre(33, 33, 53));
}

TEST_F(CacheBench, EvictsTheLeastRecentlyUsed) {
  Cycle cycle = 0;
  for (const Address address : {0x1000, 0x1200, 0x1000, 0x1400, 0x1000, 0x1200})
    client.read_at(cycle += 100, address);
  run();
  EXPECT_THAT(client.answers, ElementsAre(123, 223, 303, 423, 503, 623));
}

/// One set of four ways is filled with A, B, C and D. A is used again, and E needs a way.
class ReplacementBench : public CacheBench {
protected:
  /// Whether reading this line afterwards misses.
  bool was_replaced(Replacement policy, unsigned line) {
    config = {.size_kib = 1, .ways = 4, .replacement = policy};
    Cycle cycle = 0;
    for (const unsigned letter : {0U, 1U, 2U, 3U, 0U, 4U, line}) client.read_at(cycle += 100, letter * 0x100);
    run();
    return count("misses") == 6;
  }
};

TEST_F(ReplacementBench, LruTakesB) { EXPECT_TRUE(was_replaced(Replacement::lru, 1)); }
TEST_F(ReplacementBench, FifoTakesA) { EXPECT_TRUE(was_replaced(Replacement::fifo, 0)); }
// A's use turns the root to the pair C and D, of which D was used last.
TEST_F(ReplacementBench, TreeTakesC) { EXPECT_TRUE(was_replaced(Replacement::plru, 2)); }

// LRU would never hit. With any of 2 ways as likely, a line survives the next miss half the time, and
// the chain of that over a loop of 3 lines hits once in 3.
TEST_F(CacheBench, RandomReplacementKeepsPartOfALoopThatDoesNotFit) {
  config.replacement = Replacement::random;
  for (unsigned i = 0; i < 3000; ++i) client.read_at(100 + 100 * i, i % 3 * 0x200);
  run();
  EXPECT_NEAR(count("hits"), 1000, 60);
}

TEST_F(CacheBench, XorIndexSpreadsAStrideThatWouldShareOneSet) {
  config.set_index = SetIndex::xor_fold;
  for (unsigned i = 0; i < 16; ++i) client.read_at(100 + 100 * i, i % 8 * 0x200);
  run();
  EXPECT_EQ(count("hits"), 8);
}

TEST_F(CacheBench, FullyAssociativeHoldsAnyLinesThatFit) {
  config = {.size_kib = 4, .ways = 64};
  for (unsigned i = 0; i < 128; ++i) client.read_at(100 + 100 * i, i % 64 * 0x400);
  run();
  EXPECT_EQ(count("misses"), 64);
  EXPECT_EQ(count("hits"), 64);
}

TEST_F(CacheBench, WholeLineWriteFetchesNothingAndIsWrittenBackOnEviction) {
  client.write_at(10, 0x1000, 42);
  client.read_at(100, 0x1200);
  client.read_at(200, 0x1400);
  run();
  EXPECT_EQ(client.answers[0], 13);
  EXPECT_THAT(memory.requests, ElementsAre(Request{100, false, 0x1200}, Request{200, true, 0x1000},
                                           Request{200, false, 0x1400}));
  EXPECT_EQ(contents[0x103f], 42);
}

TEST_F(CacheBench, PartialWriteFetchesTheRestOfItsLine) {
  client.write_at(10, 0x1004, 42, 4);
  client.read_at(100, 0x1000);
  run();
  EXPECT_EQ(client.answers[0], 33);
  EXPECT_EQ(client.data[1][3], 7);
  EXPECT_EQ(client.data[1][4], 42);
}

TEST_F(CacheBench, DroppedLinesMissAgainAndAreNotWrittenBack) {
  client.write_at(10, 0x1000, 42);
  client.read_at(20, 0x1040);
  run();
  cache->drop({0x1010, 1});
  client.read_at(100, 0x1000);
  client.read_at(100, 0x1040);
  run();
  EXPECT_EQ(client.data[2][0], 7);
  EXPECT_EQ(client.answers[3], 103);
  cache->drop({0, 1 << 16});
  client.read_at(200, 0x1040);
  run();
  EXPECT_EQ(client.answers[4], 223);
  EXPECT_EQ(count("write_backs"), 0);
}

TEST_F(CacheBench, PortTakesOneLineAnInterval) {
  port = {.interval_cycles = 2, .queue_requests = 1};
  client.read_at(10, 0x1000);
  for (int i = 0; i < 4; ++i) client.read_at(100, 0x1000);
  client.read_at(100, 0x1040);
  run();
  EXPECT_THAT(client.answers, ElementsAre(33, 103, 105, 107, 109, 108 + 23));
}

TEST_F(CacheBench, MemoryThatIsSlowToAcceptDelaysLaterMisses) {
  memory.accept_cycles = 5;
  for (const Address address : {0x1000, 0x1040, 0x1080}) client.read_at(10, address);
  run();
  EXPECT_THAT(client.answers, ElementsAre(33, 38, 43));
}

TEST_F(CacheBench, RefusesAnAccessThatCrossesALine) {
  client.read_at(10, 0x1020);
  run();
  EXPECT_EQ(client.socket.errors(), 1);
}

TEST_F(CacheBench, ReadsSeeTheLastWriteUnderRandomTrafficAndDelays) {
  std::mt19937 random(1);
  // Requests to one line stay in order, as TLM-2.0 asks of any path.
  memory.latency = [](const Request& request) { return 2 + request.address / line_bytes * 7 % 40; };
  std::vector<std::uint8_t> model = contents;
  std::vector<int> expected;
  for (unsigned i = 0; i < 3000; ++i) {
    const bool whole = random() % 4 == 0;
    const Address address = random() % 48 * line_bytes + (whole ? 0 : random() % 4 * 4);
    const unsigned bytes = whole ? line_bytes : 4;
    if (random() % 2 == 0) {
      client.write_at(1 + i * 3, address, i, bytes);
      std::fill_n(&model[address], bytes, i);
    } else {
      client.read_at(1 + i * 3, address, bytes);
    }
    expected.push_back(model[address]);
  }
  run();
  for (std::size_t i = 0; i < expected.size(); ++i)
    ASSERT_EQ(client.data[i][0], expected[i]) << "access " << i;
  EXPECT_EQ(count("accesses"), 3000);
  EXPECT_EQ(count("hits") + count("merged") + count("misses"), 3000);
}

TEST(LineCensus, TellsColdFromReplicaFromRepeat) {
  CounterRegistry counters;
  LineCensus census({counters, "l1"});
  census.begin_pass();
  census.missed(0, 7);  // cold, 1 holder
  census.missed(2, 7);  // a replica, 2 holders
  census.lost(0, 7);
  census.missed(0, 7);  // a repeat, 2 holders
  census.begin_pass();
  census.missed(1, 7);  // cold again, 3 holders
  EXPECT_EQ(counters.read("l1.cold_misses"), 2);
  EXPECT_EQ(counters.read("l1.replica_misses"), 1);
  EXPECT_EQ(counters.read("l1.repeat_misses"), 1);
  EXPECT_EQ(counters.read("l1.holders"), 8);
}

TEST(Interconnect, RoutesLinesInTurnAndServesStalledInputsOldestFirst) {
  std::vector<std::uint8_t> contents(1 << 16);
  Clock clock{"clock", test_mhz};
  Client a{"a", clock}, b{"b", clock}, c{"c", clock};
  Interconnect crossbar{"crossbar", clock, 3, 2};
  MockMemory even{"even", contents, test_mhz}, odd{"odd", contents, test_mhz};
  for (Client* client : {&a, &b, &c}) crossbar.attach(client->socket);
  crossbar.output(0).bind(even.socket);
  crossbar.output(1).bind(odd.socket);
  even.accept_cycles = 10;

  a.read_at(10, 0x000);
  c.read_at(11, 0x100);
  b.read_at(12, 0x200);
  a.read_at(13, 0x040);
  sc_core::sc_start();
  EXPECT_THAT(even.requests,
              ElementsAre(Request{10, false, 0}, Request{20, false, 0x100}, Request{30, false, 0x200}));
  EXPECT_THAT(a.answers, ElementsAre(30, 33));
  EXPECT_THAT(c.answers, ElementsAre(40));
  EXPECT_THAT(b.answers, ElementsAre(50));
}

}  // namespace
}  // namespace dtexl
