#include "models/display/scan_out.h"

#include <gmock/gmock.h>

#include <optional>

#include "models/base/memory_image.h"
#include "models/memory/dram.h"
#include "platform/system/display_load.h"
#include "platform/system/host.h"
#include "platform/system/run.h"
#include "platform/system/settings.h"
#include "testbench/support/mock_memory.h"
#include "testbench/support/plain_link.h"

namespace dtexl {
namespace {

using sc_core::SC_MS;
using sc_core::SC_US;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr double mhz = 1000;

/// 1000 Hz, so that a frame takes a million cycles.
class ScanOutBench : public testing::Test {
protected:
  ScanOutBench() {
    for (std::size_t i = 0; i < contents.size(); ++i) contents[i] = 1 + i % 251;
  }

  ScanOut& build() {
    display.emplace("display", config, mhz, counters, [this](Address address, auto pixels) {
      addresses.push_back(address);
      frames.emplace_back(pixels.begin(), pixels.end());
    });
    display->memory.bind(memory.socket);
    return *display;
  }

  Bytes rows(Address address, unsigned row_bytes, unsigned pitch, unsigned count) const {
    Bytes packed;
    for (unsigned y = 0; y < count; ++y) {
      packed.insert(packed.end(), contents.data() + address + y * pitch,
                    contents.data() + address + y * pitch + row_bytes);
    }
    return packed;
  }

  DisplayConfig config{.refresh_hz = 1000, .fifo_kib = 1};
  Bytes contents = Bytes(1 << 17);
  CounterRegistry counters;
  MockMemory memory{"memory", contents, mhz};
  std::optional<ScanOut> display;
  std::vector<Address> addresses;
  std::vector<Bytes> frames;
};

TEST(ScanOut, Takes576MegabytesASecondAt1600By1200And75Hz) {
  const MemoryImage contents(8 << 20);
  CounterRegistry counters;
  ScanOut display("display", {.refresh_hz = 75}, mhz, counters);
  Dram dram("dram", contents.bytes(), {}, mhz, counters);
  ProtocolWatch watch;
  display.memory.bind(watch.before(dram.socket));
  display.start({0, 1600, 1200});

  sc_core::sc_start(1, SC_MS);  // the FIFO fills
  const std::uint64_t before = counters.read("dram.read_bytes");
  sc_core::sc_start(40, SC_MS);
  EXPECT_EQ((counters.read("dram.read_bytes") - before) * 25, 576'000'000);
  EXPECT_EQ(counters.read("display.read_bytes"), counters.read("dram.read_bytes"));
  EXPECT_EQ(counters.read("display.underruns"), 0);
}

// An integrator's bus can arbitrate only if it sees its target stall.
TEST(ScanOut, IsStalledByAFullDramInSightOfAForeignBus) {
  Bytes contents(1 << 16);
  CounterRegistry counters;
  ScanOut display("display", {.refresh_hz = 60, .fifo_kib = 1}, mhz, counters);
  PlainLink bus("bus");
  Dram dram("dram", contents, {.queue_requests = 1}, mhz, counters);
  ProtocolWatch watch;
  display.memory.bind(bus.in);
  bus.out.bind(watch.before(dram.socket));
  display.start({0, 160, 100});
  sc_core::sc_start(10, SC_US);
  EXPECT_EQ(bus.stalls, 16 - 1);  // all but the first of the FIFO's lines
}

TEST_F(ScanOutBench, FillsItsFifoAndThenKeepsPaceWithTheBeam) {
  build().start({0x1000, 160, 100});  // 1000 lines, so one in 1000 cycles
  sc_core::sc_start(18.5, SC_US);
  ASSERT_EQ(memory.requests.size(), 16 + 3);
  for (unsigned i = 0; i < memory.requests.size(); ++i) {
    EXPECT_EQ(memory.requests[i], (MockMemory::Request{i < 16 ? 1 + i : 1000 * i, false, 0x1000 + 64 * i}));
  }
}

TEST_F(ScanOutBench, HandsOverEachFrameWithoutThePaddingOfItsRows) {
  config.pixel_bits = 16;
  build().start({0x400, 50, 100});
  sc_core::sc_start(2.501, SC_MS);
  EXPECT_THAT(frames, ElementsAre(rows(0x400, 100, 128, 100), rows(0x400, 100, 128, 100)));
  EXPECT_EQ(counters.read("display.read_bytes"), 2.5 * 100 * 100 + 64);  // and the line that is due now
}

TEST_F(ScanOutBench, ShowsASurfaceThatIsSmallerThanItsFifo) {
  build().start({0x40, 1, 1});
  sc_core::sc_start(2.5, SC_MS);
  EXPECT_THAT(frames, ElementsAre(rows(0x40, 4, 64, 1), rows(0x40, 4, 64, 1)));
}

TEST_F(ScanOutBench, FlipWaitsForTheNextFrame) {
  build().start({0, 160, 100});
  sc_core::sc_start(0.5, SC_MS);
  display->flip(0x10000);
  sc_core::sc_start(2, SC_MS);
  EXPECT_THAT(addresses, ElementsAre(0, 0x10000));
  EXPECT_THAT(frames, ElementsAre(rows(0, 640, 640, 100), rows(0x10000, 640, 640, 100)));
}

/// One line takes 20,000 cycles to come, and 1 KiB of FIFO lasts 16,000.
class SlowLine : public ScanOutBench {
protected:
  void scan() {
    memory.latency = [](const MockMemory::Request& request) {
      return request.address == 0x8000 ? 20000 : 20;
    };
    build().start({0, 160, 100});
    sc_core::sc_start(1.1, SC_MS);
  }

  Bytes expected = rows(0, 640, 640, 100);
};

TEST_F(SlowLine, IsAnUnderrunThatShowsAsZerosAndDelaysNothing) {
  scan();
  std::fill_n(&expected[0x8000], 64, 0);
  EXPECT_THAT(frames, ElementsAre(expected));
  EXPECT_EQ(counters.read("display.underruns"), 1);
}

TEST_F(SlowLine, IsHiddenByALargerFifo) {
  config.fifo_kib = 2;
  scan();
  EXPECT_THAT(frames, ElementsAre(expected));
  EXPECT_EQ(counters.read("display.underruns"), 0);
}

TEST_F(ScanOutBench, SkipsWhatAStarvedMemoryCannotBring) {
  memory.accept_cycles = 2000;
  build().start({0, 160, 100});
  sc_core::sc_start(1.016, SC_MS);  // one frame
  EXPECT_EQ(memory.requests.size(), 1016 / 2);
  EXPECT_GE(counters.read("display.underruns"), 1000 - memory.requests.size());
  EXPECT_GT(memory.requests.at(490).address, 64 * 960) << "it has fallen behind the beam";
}

TEST_F(ScanOutBench, ShowsZerosWhereThereIsNoMemory) {
  build().start({contents.size() - 640 * 99, 160, 100});
  sc_core::sc_start(1.1, SC_MS);
  Bytes expected = rows(contents.size() - 640 * 99, 640, 640, 99);
  expected.resize(640 * 100);
  EXPECT_THAT(frames, ElementsAre(expected));
}

TEST_F(ScanOutBench, SchedulesNothingWhenOff) {
  config.refresh_hz = 0;
  build().start({0, 160, 100});
  display->resume();
  sc_core::sc_start();
  EXPECT_EQ(sc_core::sc_time_stamp(), sc_core::SC_ZERO_TIME);
  EXPECT_TRUE(memory.requests.empty());
}

TEST_F(ScanOutBench, GoesOnFromWhereItWasStopped) {
  build().start({0, 160, 100});
  sc_core::sc_start(0.5, SC_MS);
  display->stop();
  sc_core::sc_start(5, SC_MS);
  EXPECT_FALSE(sc_core::sc_pending_activity());
  display->resume();
  sc_core::sc_start(0.5, SC_MS);
  EXPECT_TRUE(frames.empty());
  sc_core::sc_start(0.02, SC_MS);
  EXPECT_THAT(frames, ElementsAre(rows(0, 640, 640, 100)));
}

TEST_F(ScanOutBench, RefusesWhatItCannotShow) {
  build();
  EXPECT_THAT([&] { display->start({0x20, 16, 16}); }, ThrowsMessage<InputError>(HasSubstr("at 0x20")));
  EXPECT_THAT([&] { display->start({0, 0, 16}); }, ThrowsMessage<InputError>(HasSubstr("0x16")));
  EXPECT_THAT([&] { display->start({0, 4096, 4096}); },
              ThrowsMessage<InputError>(HasSubstr("refresh_hz = 1000")));
  EXPECT_THROW(resolve({parse_setting("display.refresh_hz=1e-9")}), InputError);
}

/// Three frames of untextured fill, which waits on nothing but its writes to a narrow DRAM.
Measures simulate_fill(double refresh_hz) {
  Config config = resolve({parse_setting("workload.texel_bits=0"), parse_setting("workload.layers=1")});
  config.screen = {256, 128};
  config.dram.bytes_per_cycle = 0.5;
  config.display.refresh_hz = refresh_hz;
  WorkloadRun run({.workload = "builtin:fill", .frames = FrameRange{0, 3}, .images = Images::none}, config);
  return run.play(Timing::timed, 1, [](unsigned, const auto&) {}).totals;
}

class DisplayInARun : public testing::TestWithParam<double> {};

TEST_P(DisplayInARun, TakesItsShareOfTheBandwidthFromTheGpu) {
  const Measures totals = simulate_fill(GetParam());
  const double display_bytes_per_cycle = 256 * 128 * 4 * GetParam() / 600e6;
  const double cycles = measure_of(totals, "cycles");
  const double display_bytes = measure_of(totals, "display.read_bytes");
  const double gpu_bytes =
      measure_of(totals, "dram.read_bytes") + measure_of(totals, "dram.write_bytes") - display_bytes;
  EXPECT_NEAR(display_bytes, cycles * display_bytes_per_cycle, 0.002 * display_bytes);
  EXPECT_NEAR(cycles, gpu_bytes / (0.5 - display_bytes_per_cycle), 0.02 * cycles);
  EXPECT_EQ(measure_of(totals, "display.underruns"), 0);
}

INSTANTIATE_TEST_SUITE_P(RefreshHz, DisplayInARun, testing::Values(0, 1000));

TEST(DisplayLoad, LetsAStallBeReported) {
  Bytes contents(1 << 12);
  CounterRegistry counters;
  Gpu gpu("gpu", {}, counters);
  MockMemory memory("memory", contents, mhz);
  memory.latency = [](const MockMemory::Request& request) { return request.address == 0x40 ? never : 20; };
  Host host("host", gpu);
  DisplayLoad display("display", gpu, memory.socket, {.refresh_hz = 60}, mhz, counters);
  EXPECT_THAT([&] { display.show(64, 64, contents.size()); },
              ThrowsMessage<InputError>(HasSubstr("dram.size_mib")));
  display.show(16, 16, contents.size());
  EXPECT_THAT([&] { host.run(0x40); }, ThrowsMessage<SimulationError>(HasSubstr("stalled")));
}

}  // namespace
}  // namespace dtexl
