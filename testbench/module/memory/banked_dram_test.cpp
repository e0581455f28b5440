#include <gmock/gmock.h>

#include <map>
#include <random>

#include "models/memory/dram.h"
#include "models/memory/dram_mapping.h"
#include "testbench/module/memory/client.h"

namespace dtexl {
namespace {

using testing::ElementsAre;

constexpr Address at(unsigned bank, unsigned row, unsigned line = 0) {
  return (Address{row} * 8 + bank) * 2048 + Address{line} * line_bytes;
}

/// One channel of LPDDR4-3200's timings, slowed so that a DRAM clock is a cycle, with no controller latency.
/// A line is two bursts of 8 clocks. From its command, a read ends after RL + tDQSCK + 16 = 50 clocks, and a
/// write after WL + 1 + 16 = 31. tRCD and tRP are 29 each.
class BankedBench : public testing::Test {
protected:
  BankedBench() {
    config.model = DramModel::banked;
    config.controller = {.channels = 1, .mapping = "row-bank-column", .latency_ns = 0};
    device.data_rate_mtps = 2000;
  }

  void read_all_at(Cycle cycle, std::initializer_list<Address> addresses) {
    for (const Address address : addresses) client.read_at(cycle, address);
  }

  const std::vector<Cycle>& run(double mhz = test_mhz) {
    dram.emplace("dram", contents, config, mhz, counters);
    client.socket.bind(dram->socket);
    sc_core::sc_start();
    return client.answers;
  }

  /// Opens row 0 of bank 0 well before cycle 1000. Its answer is 89.
  void open_first_row() { client.read_at(10, at(0, 0, 31)); }

  DramConfig config;
  DramDeviceConfig& device = config.device;
  std::vector<std::uint8_t> contents = std::vector<std::uint8_t>(4 << 20);
  CounterRegistry counters;
  Clock clock{"clock", test_mhz};
  Client client{"client", clock};
  std::optional<Dram> dram;
};

TEST_F(BankedBench, MissHitAndConflict) {
  client.read_at(1000, at(0, 0));
  client.read_at(2000, at(0, 0, 1));
  client.read_at(3000, at(0, 1));
  EXPECT_THAT(run(), ElementsAre(1000 + 29 + 50, 2000 + 50, 3000 + 29 + 29 + 50));
  EXPECT_EQ(counters.read("dram.row_hits"), 1);
  EXPECT_EQ(counters.read("dram.row_misses"), 2);
  EXPECT_EQ(counters.read("dram.row_conflicts"), 1);
  EXPECT_EQ(counters.read("dram.activates"), 2);
  EXPECT_EQ(counters.read("dram.read_latency_cycles"), 79 + 50 + 108);
  EXPECT_EQ(counters.read("dram.busy_cycles"), 3 * 16);
}

TEST_F(BankedBench, EachLatencyAddsItsOwnClocks) {
  device.rl = 100;
  device.tdqsck = 3;
  device.wl = 40;
  device.trcd = 7;
  device.trp = 200;
  config.controller.latency_ns = 500;
  client.read_at(1000, at(0, 0));
  client.write_at(2000, at(0, 1), 1);
  EXPECT_THAT(run(), ElementsAre(1000 + 7 + 103 + 16 + 500, 2000 + 200 + 7 + 41 + 16 + 500));
}

TEST_F(BankedBench, ARequestTakesTheBurstsThatItTouches) {
  open_first_row();
  client.read_at(1000, 0, 4);
  client.read_at(2000, 30, 4);
  EXPECT_THAT(run(), ElementsAre(89, 1000 + 34 + 8, 2000 + 34 + 16));
}

TEST_F(BankedBench, WidthAndBurstLengthSetTheTimeOnTheBus) {
  device.channel_bits = 64;
  device.burst_length = 4;
  device.tccd = 0;
  read_all_at(1000, {at(0, 0), at(0, 0, 1)});
  EXPECT_THAT(run(), ElementsAre(1029 + 34 + 4, 1029 + 34 + 8));
}

TEST_F(BankedBench, TccdSpacesBursts) {
  device.tccd = 11;
  read_all_at(1000, {at(0, 0), at(0, 0, 1)});
  EXPECT_THAT(run(), ElementsAre(1029 + 11 + 42, 1029 + 33 + 42));
}

TEST_F(BankedBench, TrasKeepsARowOpen) {
  read_all_at(1000, {at(0, 0), at(0, 1)});
  EXPECT_THAT(run(), ElementsAre(1079, 1000 + 68 + 29 + 29 + 50));
}

TEST_F(BankedBench, TrtpRunsFromTheLastReadCommand) {
  open_first_row();
  read_all_at(1000, {at(0, 0), at(0, 1)});
  EXPECT_THAT(run(), ElementsAre(89, 1050, 1008 + 12 + 29 + 29 + 50));
}

TEST_F(BankedBench, TwrRunsFromTheEndOfWriteData) {
  device.twr = 40;
  open_first_row();
  client.write_at(1000, at(0, 0), 1);
  client.write_at(1000, at(0, 1), 1);
  EXPECT_THAT(run(), ElementsAre(89, 1031, 1031 + 40 + 29 + 29 + 31));
}

TEST_F(BankedBench, TrrdSpacesActivatesAndTfawAllowsFour) {
  device.trrd = 20;
  device.tfaw = 150;
  for (unsigned bank = 0; bank < 6; ++bank) client.read_at(1000, at(bank, 0));
  EXPECT_THAT(run(), ElementsAre(1079, 1099, 1119, 1139, 1150 + 79, 1170 + 79));
}

TEST_F(BankedBench, TurningTheBusRoundCostsTimeEachWay) {
  open_first_row();
  client.write_at(1000, at(0, 0), 1);
  client.read_at(1001, at(0, 0, 1));
  client.write_at(1048, at(0, 0, 2), 1);
  // The read waits tWTR. The write's preamble of 2 follows the read's data, and its own starts a clock later.
  EXPECT_THAT(run(), ElementsAre(89, 1031, 1031 + 16 + 50, 1097 + 2 + 1 + 16));
  EXPECT_EQ(counters.read("dram.turnarounds"), 3);
}

TEST_F(BankedBench, RefreshClosesRowsAndHoldsRequestsUp) {
  open_first_row();
  client.read_at(6246, at(0, 0));
  EXPECT_THAT(run(), ElementsAre(89, 6246 + 29 + 448 + 79));
  EXPECT_EQ(counters.read("dram.refreshes"), 1);
  EXPECT_EQ(counters.read("dram.row_conflicts"), 0);
}

TEST_F(BankedBench, RefreshWaitsForTrasAndCanWasteAnActivate) {
  client.read_at(6240, at(0, 0));
  EXPECT_THAT(run(), ElementsAre(6240 + 68 + 29 + 448 + 79));
  EXPECT_EQ(counters.read("dram.activates"), 2);
  EXPECT_EQ(counters.read("dram.row_misses"), 1);
}

TEST_F(BankedBench, IdleRefreshesAreCountedButWakeNothing) {
  constexpr Cycle last_due = Cycle{6246} * 1'000'000'000;
  open_first_row();
  client.read_at(last_due + 100, at(0, 0));
  EXPECT_THAT(run(), ElementsAre(89, last_due + 448 + 79));
  EXPECT_EQ(counters.read("dram.refreshes"), 1'000'000'000);
  EXPECT_LT(sc_core::sc_delta_count(), 50);
}

TEST_F(BankedBench, OpenRowsGoFirst) {
  open_first_row();
  read_all_at(1000, {at(0, 1), at(0, 0)});
  EXPECT_THAT(run(), ElementsAre(89, 1020 + 108, 1050));
}

TEST_F(BankedBench, FcfsKeepsTheOrderButOpensOtherBanksMeanwhile) {
  config.controller.scheduler = DramScheduler::fcfs;
  open_first_row();
  read_all_at(1000, {at(0, 1), at(1, 0), at(0, 0)});
  // Row 1 opens at 1029, and can close tRAS later.
  EXPECT_THAT(run(), ElementsAre(89, 1108, 1108 + 16, 1029 + 68 + 108));
}

TEST_F(BankedBench, ARequestIsOvertakenOnlySoOften) {
  config.controller.max_overtakes = 2;
  open_first_row();
  read_all_at(1000, {at(0, 1), at(0, 0), at(0, 0, 1), at(0, 0, 2)});
  EXPECT_THAT(run(), ElementsAre(89, 1036 + 108, 1050, 1066, 1065 + 68 + 108));
}

TEST_F(BankedBench, WritesWaitForReads) {
  open_first_row();
  client.write_at(1000, at(0, 0), 1);
  client.read_at(1000, at(0, 0, 1));
  EXPECT_THAT(run(), ElementsAre(89, 1050 + 19, 1050));
}

TEST_F(BankedBench, WritesDrainFromOneMarkToTheOther) {
  config.controller.drain_start_writes = 3;
  config.controller.drain_stop_writes = 1;
  open_first_row();
  client.read_at(1000, at(0, 0));
  for (unsigned line = 1; line <= 3; ++line) client.write_at(1000, at(0, 0, line), 1);
  EXPECT_THAT(run(), ElementsAre(89, 1047 + 16 + 50, 1031, 1047, 1113 + 19));
}

TEST_F(BankedBench, AReadDoesNotPassAWriteToItsLine) {
  open_first_row();
  client.write_at(1000, at(0, 0), 7);
  client.read_at(1000, at(0, 0));
  EXPECT_THAT(run(), ElementsAre(89, 1031, 1031 + 16 + 50));
  EXPECT_EQ(client.data[2][63], 7);
}

TEST_F(BankedBench, AFullQueueStallsRequestsForOtherChannelsToo) {
  config.controller.channels = 2;
  config.controller.channel_queue_requests = 1;
  read_all_at(1000, {0, 64, 256});
  // The first leaves at 1029, the second is taken at 1030, and its sender goes on at 1031.
  EXPECT_THAT(run(), ElementsAre(1079, 1095, 1031 + 79));
}

TEST_F(BankedBench, NanosecondsDoNotDependOnTheGpuClock) {
  device.data_rate_mtps = 3200;
  config.controller.latency_ns = 50;
  client.read_at(1000, 0);
  // 79 clocks of 0.625 ns and 50 ns make 99.4 ns, which ends within the 25th cycle of 4 ns.
  EXPECT_THAT(run(250), ElementsAre(1100));
}

TEST_F(BankedBench, AStreamReachesThePeakLessRefresh) {
  config = {.model = DramModel::banked};
  const unsigned lines = contents.size() / line_bytes;
  for (unsigned i = 0; i < lines; ++i) client.read_at(1, Address{i} * line_bytes);
  const double bytes_per_ns = static_cast<double>(contents.size()) / std::ranges::max(run());
  const double peak = 4 * 2 * 3.2, lost = (29 + 448 + 29) / 6246.0;
  EXPECT_NEAR(bytes_per_ns, peak * (1 - lost), 0.003 * peak);
}

TEST_F(BankedBench, AStreamWithNoRefreshLeavesNoGapOnTheBus) {
  device.trefi = 0;
  for (unsigned i = 0; i < 1000; ++i) client.write_at(10, Address{i} * line_bytes, 1);
  EXPECT_EQ(run().back(), 10 + 29 + 15 + 1000 * 16);
}

TEST_F(BankedBench, PerfectMemoryTakesOneCycleForAnyNumber) {
  config.model = DramModel::perfect;
  for (unsigned i = 0; i < 1000; ++i) client.read_at(10, at(0, i % 100));
  EXPECT_THAT(run(), testing::Each(11));
}

/// Crowded traffic, into queues so small that they are mostly full.
void add_random_traffic(Client& client, std::vector<Address>& addresses) {
  std::mt19937 random(1);
  Cycle cycle = 1;
  for (unsigned i = 0; i < 3000; ++i) {
    cycle += random() % 16 == 0 ? random() % 400 : random() % 3;
    const Address address = addresses.emplace_back(random() % 12 * 8192 + random() % 8 * 128);
    random() % 2 == 0 ? client.read_at(cycle, address) : client.write_at(cycle, address, i);
  }
}

/// Wakes at every edge, which changes the order in which SystemC runs other processes at that instant.
struct Bystander final : Clocked {
  explicit Bystander(Clock& clock) : Clocked(clock) { wake(1); }
  void step(Cycle now) override {
    if (now < 100'000) wake(now + 1);
  }
};

TEST(BankedDram, KeepsEachLineInOrderWhicheverProcessRunsFirst) {
  const DramConfig config{.model = DramModel::banked,
                          .controller = {.channels = 2, .max_overtakes = 5, .channel_queue_requests = 4}};
  std::vector<std::uint8_t> contents(1 << 20);
  CounterRegistry counters;
  Dram first("first", contents, config, test_mhz, counters);
  Clock quiet("quiet", test_mhz), busy("busy", test_mhz);
  Client a("a", quiet), b("b", busy);
  Bystander bystander(busy);
  Dram second("second", contents, config, test_mhz, counters);
  a.socket.bind(first.socket);
  b.socket.bind(second.socket);
  std::vector<Address> addresses;
  add_random_traffic(a, addresses);
  add_random_traffic(b, addresses);
  sc_core::sc_start();

  EXPECT_EQ(a.answers, b.answers);
  std::map<Address, Cycle> last;
  for (std::size_t i = 0; i < a.answers.size(); ++i) {
    ASSERT_NE(a.answers[i], never);
    ASSERT_LT(std::exchange(last[addresses[i]], a.answers[i]), a.answers[i]) << i;
  }
}

TEST(BankedDram, RefusesTimingsThatCouldStopIt) {
  EXPECT_THROW(DramConfig{.device = {.trefi = 500}}.check(), ConfigConflict);
  EXPECT_THROW(DramConfig{.controller = {.drain_stop_writes = 24}}.check(), ConfigConflict);
}

/// Four channels of 256 B in turn, each with eight banks of 2 KiB rows.
constexpr DramShape shape{2, 8, 3, 11};

TEST(DramMapping, PlacesAnAddressAsItsNameSays) {
  // Row 5, then 3 bits of bank, 3 of column, 2 of channel, and 2 more of column above a line's 6.
  constexpr Address address = 0b101'110'001'10'11'000000;
  const auto place = [&](std::string_view name) {
    const auto [channel, bank, row] = dram_mapping(name).place(address, shape);
    return std::tuple(channel, bank, row);
  };
  EXPECT_EQ(place("row-bank-column"), std::tuple(2, 6, 5));
  EXPECT_EQ(place("row-column-bank"), std::tuple(2, 0b111, 5));
  EXPECT_EQ(place("hashed"), std::tuple(0b1 ^ 0b01 ^ 0b11 ^ 0b00 ^ 0b01 ^ 0b10, 6 ^ 5, 5));
}

TEST(DramMapping, FillsEveryRowExactly) {
  for (const DramMapping& mapping : dram_mappings()) {
    std::map<std::tuple<unsigned, unsigned, std::uint64_t>, unsigned> lines;
    for (Address address = 0; address < 1 << 20; address += line_bytes) {
      const auto [channel, bank, row] = mapping.place(address, shape);
      ++lines[{channel, bank, row}];
    }
    EXPECT_THAT(lines, testing::Each(testing::Pair(testing::_, 2048 / line_bytes))) << mapping.name;
  }
}

}  // namespace
}  // namespace dtexl
