#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "models/gpu/ready_threads.h"
#include "models/memory/replacer.h"
#include "models/transport/in_flight.h"
#include "models/transport/socket_tap.h"
#include "testbench/module/gpu/rig.h"
#include "testbench/support/plain_link.h"

// What makes the timing model fast must give what the plain way gives.

namespace dtexl {
namespace {

class PlainBoard : public sc_core::sc_module, public SocketTap {
public:
  PlainBoard(const sc_core::sc_module_name& name, const Config& config) : sc_module(name), rig(config) {}

  Target& tap(const sc_core::sc_object&, Target& target) override {
    PlainLink& link = *links.emplace_back(std::make_unique<PlainLink>(sc_core::sc_gen_unique_name("link")));
    link.out.bind(target);
    return link.in;
  }

  std::vector<std::unique_ptr<PlainLink>> links;
  Rig rig;
};

class Shortcuts : public testing::TestWithParam<double> {};

TEST_P(Shortcuts, ChangeNoCounter) {
  Config config;
  config.dram.bytes_per_cycle = GetParam();
  config.dram.queue_requests = 8;
  Rig fast(config);
  PlainBoard plain("plain", config);
  const BuiltinFrame frame("builtin:sprites", {.screen = {256, 128}});

  EXPECT_EQ(fast.play(frame.steps), plain.rig.play(frame.steps));
  std::uint64_t stalls = 0;
  for (const auto& link : plain.links) stalls += link->stalls;
  EXPECT_GT(stalls, 100);
}

INSTANTIATE_TEST_SUITE_P(DramBandwidths, Shortcuts, testing::Values(0.5, 4, 32));

TEST(WideCache, EvictsItsWaysInTheOrderOfTheirLastUse) {
  constexpr unsigned ways = 5000;
  Replacer replacer(Replacement::lru, 2, ways);
  for (unsigned way = ways; way < 2 * ways; ++way) {
    ASSERT_EQ(replacer.victim(ways), way);
    replacer.filled(way);
  }
  for (unsigned way = 2 * ways; way-- > ways;) replacer.hit(way);
  EXPECT_EQ(replacer.victim(ways), 2 * ways - 1);
}

TEST(ManyUnits, RunInTheOrderOfTheirBuildingWhoeverWakesThem) {
  struct Unit final : Clocked {
    using Clocked::Clocked;
    void step(Cycle now) override { action(now); }
    std::function<void(Cycle)> action;
  };
  Clock clock("clock", 1000);
  std::deque<Unit> units;
  std::vector<unsigned> order;
  const auto add = [&] {
    const unsigned index = units.size();
    units.emplace_back(clock).action = [&order, index](Cycle) { order.push_back(index); };
  };
  while (units.size() < 64) add();
  units[0].action = [&](Cycle now) {
    add();
    add();
    units[64].action = [&](Cycle cycle) { units[1].wake(cycle); };
    for (const unsigned index : {2, 64, 65}) units[index].wake(now);
  };
  units[0].wake(5);
  sc_core::sc_start();
  EXPECT_EQ(order, (std::vector<unsigned>{2, 1, 65}));
}

RC_GTEST_PROP(InFlightTable, HasRoomOnceFewerThanItsPlacesAreUnanswered, ()) {
  const unsigned places = *rc::gen::inRange(1U, 9U);
  InFlight table(places);
  std::vector<Cycle> answers;
  Cycle now = 0;
  for (const std::uint8_t latency : *rc::gen::arbitrary<std::vector<std::uint8_t>>()) {
    Cycle free = now;
    while (std::ranges::count_if(answers, [&](Cycle answer) { return answer > free; }) >= places) ++free;
    RC_ASSERT(table.free_from(now) == free);
    now = free;
    answers.push_back(now + latency);
    table.add(latency % 2 == 0 ? answers.back() : never);
    if (latency % 2 != 0) table.arrive(answers.back());
    RC_ASSERT(table.empty_from() == std::ranges::max(answers));
  }
}

RC_GTEST_PROP(ReadyThreadSet, GivesTheOldestAsASortedSetDoes, ()) {
  ReadyThreads ready(256);
  std::set<unsigned> numbers;
  unsigned retired = 0;
  for (const std::uint8_t age : *rc::gen::arbitrary<std::vector<std::uint8_t>>()) {
    if (numbers.insert(retired + age).second) ready.add(age);
    RC_ASSERT(ready.oldest() == *numbers.begin() - retired);
    if (age % 3 == 0) {
      numbers.erase(numbers.begin());
      ready.remove_oldest();
    }
    for (unsigned i = 0; i < age % 50U && !numbers.contains(retired); ++i, ++retired) ready.shift();
    RC_ASSERT(ready.empty() == numbers.empty());
  }
}

}  // namespace
}  // namespace dtexl
