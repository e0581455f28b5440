#include "platform/driver/driver.h"

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "models/base/error.h"
#include "models/base/memory_image.h"
#include "testbench/support/rectangles.h"

namespace dtexl {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr ResourceId target = 1, texture = 2, buffer = 3;
constexpr DriverOptions small{.parameter_buffer_bytes = 4096};

bool covers(const std::vector<dtexl_range>& ranges, Address address, std::uint64_t bytes = 1) {
  return std::ranges::any_of(ranges, [&](const dtexl_range& range) {
    return range.address <= address && address + bytes <= range.address + range.bytes;
  });
}

struct SeenJob {
  std::vector<dtexl_range> used, changed;
  std::vector<dtexl_pass> passes;
  std::vector<dtexl_draw> draws;
  std::vector<dtexl_texture> textures;
};

/// Keeps each job, reading it through its `used` ranges alone.
class Spy : public Device {
public:
  explicit Spy(std::span<const std::uint8_t> memory) { all_.add(0, memory); }

  void run(Address address) override {
    if (on_run) on_run();
    const auto header = all_.read<dtexl_job>(address, "job");
    SeenJob& job = jobs.emplace_back(
        SeenJob{all_.read_array<dtexl_range>(header.used, header.used_count, "used"),
                all_.read_array<dtexl_range>(header.changed, header.changed_count, "changed")});
    MemoryView used;
    for (const auto [start, bytes] : job.used) used.add(start, all_.bytes({start, bytes}, "range"));
    job.passes = used.read_array<dtexl_pass>(header.passes, header.pass_count, "passes");
    for (const dtexl_pass& pass : job.passes) {
      for (const dtexl_draw& draw : used.read_array<dtexl_draw>(pass.draws, pass.draw_count, "draws")) {
        job.draws.push_back(draw);
        if (draw.fragment.texture_count != 0)
          job.textures.push_back(used.read<dtexl_texture>(draw.fragment.textures, "texture"));
      }
    }
  }

  std::vector<SeenJob> jobs;
  std::function<void()> on_run;

private:
  MemoryView all_;
};

Pass pass_of(std::vector<Draw> draws) { return {8, 8, {cleared(target)}, {}, std::move(draws)}; }

std::vector<Step> setup() {
  std::vector<Step> steps = rectangle_setup();
  steps.insert(steps.end(), {CreateImage{.id = target, .width = 8, .height = 8, .display = true},
                             CreateImage{.id = texture, .width = 16, .height = 16, .levels = 3},
                             CreateBuffer{buffer, 256}});
  return steps;
}

class DriverBench : public testing::Test {
protected:
  DriverBench() { apply(setup()); }

  void apply(const std::vector<Step>& steps) {
    for (const Step& step : steps) driver.apply(step);
  }

  const SeenJob& run(std::vector<Draw> draws) {
    driver.apply(pass_of(std::move(draws)));
    driver.finish();
    return spy.jobs.back();
  }

  Address address_of_image(ResourceId id) { return run({textured_square(8, id)}).textures[0].image.address; }

  void expect_refused(const Step& step, const std::string& complaint) {
    EXPECT_THAT([&] { driver.apply(step); }, testing::ThrowsMessage<InputError>(HasSubstr(complaint)));
  }

  MemoryImage memory{64 << 20};
  Spy spy{memory.bytes()};
  Driver driver{memory.bytes(), small, spy};
};

TEST_F(DriverBench, PassesShareAJobAcrossStepsThatLeaveTheirResourcesAlone) {
  apply({pass_of({red_square(8, 1)}), WriteBuffer{buffer, 0, share_bytes(Bytes{1})}, Release{texture},
         CreateBuffer{9, 64}, pass_of({})});
  EXPECT_EQ(spy.jobs.size(), 0);
  driver.finish();
  driver.finish();
  ASSERT_EQ(spy.jobs.size(), 1);
  EXPECT_EQ(spy.jobs[0].passes.size(), 2);
}

TEST_F(DriverBench, AWaitingPassRunsBeforeItsResourceIsWrittenOrReleased) {
  const Address texels = address_of_image(texture);
  Bytes seen;
  spy.on_run = [&] { seen.push_back(memory.bytes()[texels]); };
  const Pass pass = pass_of({textured_square(8, texture)});
  apply({pass, WriteImage{texture, {}, share_bytes(Bytes{7, 0, 0, 0})}, pass, Release{texture}});
  EXPECT_THAT(seen, ElementsAre(0, 7));
}

TEST_F(DriverBench, UsedRangesAreInOrderAndHoldOnlyWhatTheJobUses) {
  const Address texels = address_of_image(texture);
  EXPECT_TRUE(covers(spy.jobs[0].used, texels, (256 + 64 + 16) * 4));
  const SeenJob& job = run({red_square(8, 1)});
  EXPECT_FALSE(covers(job.used, texels));
  EXPECT_TRUE(covers(job.used, job.passes[0].color[0].image.address, 8 * 64));
  for (std::size_t i = 1; i < job.used.size(); ++i) {
    EXPECT_GT(job.used[i].address, job.used[i - 1].address + job.used[i - 1].bytes);
  }
}

TEST_F(DriverBench, ChangedRangesCoverEveryByteThatDiffersFromTheLastJob) {
  const auto low_memory = memory.bytes().first(2 << 20);
  std::vector<Bytes> snapshots;
  spy.on_run = [&] { snapshots.emplace_back(low_memory.begin(), low_memory.end()); };
  apply({WriteBuffer{buffer, 100, share_bytes(Bytes(90, 1))}});
  run({red_square(8, 1), red_square(4, 2)});
  apply({WriteImage{texture, {1, 3, 2, 0, 4, 5}, share_bytes(Bytes(80, 2))}, Release{buffer},
         CreateProgram{9, "x"}});
  const SeenJob& job = run({red_square(8, 3)});
  std::size_t differences = 0;
  for (Address line = 0; line < low_memory.size(); line += line_bytes) {
    if (std::equal(&snapshots[0][line], &snapshots[0][line] + line_bytes, &snapshots[1][line])) continue;
    ++differences;
    EXPECT_TRUE(covers(job.changed, line, line_bytes)) << line;
  }
  EXPECT_GT(differences, 8);
}

TEST_F(DriverBench, OnlyWhatWasWrittenOrReleasedCountsAsChanged) {
  const Address texels = address_of_image(texture);
  apply({WriteImage{texture, {.x = 4, .width = 4, .height = 4}, share_bytes(Bytes(64))}});
  const SeenJob& job = run({});
  EXPECT_FALSE(covers(job.changed, texels));
  EXPECT_TRUE(covers(job.changed, texels + 64, 64));
  EXPECT_FALSE(covers(job.changed, texels + 128));
  EXPECT_FALSE(covers(run({}).changed, texels + 64));
  apply({Release{texture}});
  EXPECT_TRUE(covers(run({}).changed, texels, 1024));
}

TEST_F(DriverBench, ConsecutiveDrawsShareWhatIsTheSame) {
  const auto draws = run({red_square(8, 1), red_square(8, 1), red_square(8, 2), red_square(4, 2)}).draws;
  EXPECT_EQ(draws[1].fragment.constant_buffers, draws[0].fragment.constant_buffers);
  EXPECT_NE(draws[2].fragment.constant_buffers, draws[1].fragment.constant_buffers);
  EXPECT_EQ(draws[2].state, draws[0].state);
  EXPECT_NE(draws[3].state, draws[2].state);
  EXPECT_EQ(draws[3].attributes, draws[0].attributes);
}

TEST_F(DriverBench, AProgramStartsOnALineAndItsRangeIsItsText) {
  const dtexl_range program = run({red_square(8, 1)}).draws[0].vertex.program;
  const auto text = memory.bytes().subspan(program.address, program.bytes);
  EXPECT_EQ(program.address % line_bytes, 0);
  EXPECT_EQ(std::string(text.begin(), text.end()), std::get<CreateProgram>(rectangle_setup()[2]).tgsi);
}

TEST_F(DriverBench, ViewsAreCutToTheImageAndOnlyDisplaysIgnoreTheLayout) {
  const SeenJob& job = run({textured_square(8, texture)});
  EXPECT_EQ(job.textures[0].view.last_level, 2);
  EXPECT_EQ(job.textures[0].view.last_layer, 0);
  EXPECT_EQ(job.textures[0].image.layout, DTEXL_LAYOUT_MORTON);
  EXPECT_EQ(job.passes[0].color[0].image.layout, DTEXL_LAYOUT_LINEAR);
}

TEST(Driver, OptionsSetTheLayoutAndTheParameterBuffer) {
  const MemoryImage memory(8 << 20);
  Spy spy(memory.bytes());
  Driver driver(memory.bytes(), {.texture_layout = DTEXL_LAYOUT_LINEAR, .parameter_buffer_bytes = 6400}, spy);
  driver.apply(CreateImage{.id = target, .width = 8, .height = 8});
  driver.apply(pass_of({}));
  driver.finish();
  EXPECT_EQ(spy.jobs[0].passes[0].color[0].image.layout, DTEXL_LAYOUT_LINEAR);
  EXPECT_EQ(spy.jobs[0].passes[0].color[0].image.address, 64 + 6400);
}

TEST_F(DriverBench, ReleasedMemoryIsUsedAgainAndHoldsZeros) {
  const Address texels = address_of_image(texture);
  apply({WriteImage{texture, {.width = 16, .height = 16}, share_bytes(Bytes(1024, 9))}, Release{texture},
         CreateImage{.id = 9, .width = 16, .height = 16}});
  EXPECT_THAT(driver.read_image(9, {.width = 16, .height = 16}), Each(0));
  EXPECT_EQ(address_of_image(9), texels);
}

TEST_F(DriverBench, AThousandFramesFitWhereOneDoes) {
  for (unsigned frame = 0; frame < 1000; ++frame) {
    apply({CreateBuffer{9, (20 << 20) + frame}, CreateProgram{10, "x"}, Release{9}, Release{10}});
    run({red_square(8, frame)});
    EXPECT_EQ(spy.jobs.back().passes[0].draws, spy.jobs[0].passes[0].draws);
  }
}

TEST_F(DriverBench, ALargeResourceCostsOnlyThePagesThatAreWritten) {
  const auto bytes = memory.bytes();
  madvise(bytes.data(), bytes.size(), MADV_NOHUGEPAGE);
  apply({CreateBuffer{9, 60 << 20}, Release{9}, CreateBuffer{9, 60 << 20},
         WriteBuffer{9, 30 << 20, share_bytes(Bytes{1})}});
  std::vector<unsigned char> resident(bytes.size() / getpagesize());
  ASSERT_EQ(mincore(bytes.data(), bytes.size(), resident.data()), 0);
  EXPECT_LT(std::ranges::count(resident, 1), resident.size() / 16);
}

TEST_F(DriverBench, WhereJobsEndDoesNotMoveResources) {
  const MemoryImage other_memory(128 << 20);
  Spy other_spy(other_memory.bytes());
  Driver other(other_memory.bytes(), small, other_spy);
  for (const Step& step : setup()) other.apply(step);
  for (ResourceId id = 10; id < 20; ++id) {
    for (const Step& step : std::vector<Step>{CreateImage{.id = id, .width = id},
                                              pass_of(std::vector(200, textured_square(8, id)))}) {
      driver.apply(step);
      other.apply(step);
      other.finish();
    }
  }
  driver.finish();
  EXPECT_LT(spy.jobs.size(), other_spy.jobs.size());
  EXPECT_EQ(spy.jobs.back().textures.back().image.address,
            other_spy.jobs.back().textures.back().image.address);
}

TEST_F(DriverBench, LongRunsOfLargePassesLoseNoDraw) {
  std::vector<Draw> draws;
  draws.reserve(3000);
  for (unsigned i = 0; i < 3000; ++i) draws.push_back(red_square(1 + i % 8, i));
  apply({pass_of({draws[0]})});
  apply(std::vector<Step>(6, pass_of(draws)));
  driver.finish();
  std::size_t seen = 0;
  for (const SeenJob& job : spy.jobs)
    seen += std::ranges::count_if(job.draws, [](const dtexl_draw& draw) { return draw.state != 0; });
  EXPECT_EQ(seen, 18001);
}

TEST_F(DriverBench, SwitchingFinishesOnTheOldDevice) {
  Spy second(memory.bytes());
  apply({pass_of({})});
  driver.switch_to(second);
  apply({pass_of({}), pass_of({})});
  driver.finish();
  EXPECT_EQ(spy.jobs.at(0).passes.size(), 1);
  EXPECT_EQ(second.jobs.at(0).passes.size(), 2);
}

TEST_F(DriverBench, ARegionComesBackAsRowsThenLayers) {
  Bytes texels(3 * 2 * 2);
  std::iota(texels.begin(), texels.end(), 1);
  apply({CreateImage{9, DTEXL_IMAGE_3D, DTEXL_FORMAT_R8, 20, 20, 8, 2},
         WriteImage{9, {1, 7, 7, 2, 3, 2, 2}, share_bytes(texels)}});
  EXPECT_THAT(driver.read_image(9, {1, 6, 8, 1, 3, 1, 3}), ElementsAre(0, 0, 0, 0, 4, 5, 0, 10, 11));
  EXPECT_THAT(driver.read_image(9, {0, 0, 0, 0, 20, 20, 8}), Each(0));
}

TEST_F(DriverBench, APictureIsRgbAsStored) {
  apply({CreateImage{.id = 9, .format = DTEXL_FORMAT_BGRX8_SRGB, .height = 2},
         WriteImage{9, {.height = 2}, share_bytes(Bytes{1, 2, 3, 4, 100, 150, 200, 0})},
         CreateImage{.id = 10, .format = DTEXL_FORMAT_B5G6R5},
         WriteImage{10, {}, share_bytes(Bytes{0x10, 0xf8})},
         CreateImage{.id = 11, .format = DTEXL_FORMAT_Z16}});
  EXPECT_THAT(driver.read_picture(9), testing::FieldsAre(1, 2, ElementsAre(3, 2, 1, 200, 150, 100)));
  EXPECT_THAT(driver.read_picture(10).rgb, ElementsAre(255, 0, 132));  // 16 / 31
  EXPECT_THROW(driver.read_picture(11), InputError);
}

TEST_F(DriverBench, MalformedResourceStepsAreRefused) {
  const SharedBytes four = share_bytes(Bytes(4));
  expect_refused(CreateBuffer{0, 1}, "number 0");
  expect_refused(CreateBuffer{buffer, 1}, "already exists");
  expect_refused(CreateBuffer{9, UINT64_MAX}, "dram.size_mib");
  expect_refused(CreateImage{.id = 9, .width = 0}, "image 9");
  expect_refused(CreateImage{.id = 9, .levels = UINT32_MAX}, "image 9");
  expect_refused(CreateProgram{9, ""}, "no text");
  expect_refused(Release{9}, "does not exist");
  expect_refused(WriteBuffer{texture, 0, four}, "is an image");
  expect_refused(WriteBuffer{buffer, 253, four}, "outside buffer 3");
  expect_refused(WriteBuffer{buffer, UINT64_MAX - 1, four}, "outside buffer 3");
  expect_refused(WriteBuffer{buffer, 0, nullptr}, "no data");
  expect_refused(WriteImage{texture, {.level = 3}, four}, "no level 3");
  expect_refused(WriteImage{texture, {.level = 1, .x = 8}, four}, "outside level 1");
  expect_refused(WriteImage{texture, {.y = UINT32_MAX}, four}, "outside level 0");
  expect_refused(WriteImage{texture, {.width = 2}, four}, "need 8");
  EXPECT_THROW(driver.read_buffer(buffer, 1, 256), InputError);
  EXPECT_THROW(driver.read_image(texture, {.layer = 1}), InputError);
}

TEST_F(DriverBench, MalformedPassesAreRefusedAndLeaveNoTrace) {
  const auto expect_draw_refused = [&](const std::function<void(Draw&)>& spoil,
                                       const std::string& complaint) {
    Pass pass = pass_of({red_square(8, 1), textured_square(8, texture)});
    spoil(pass.draws[1]);
    expect_refused(pass, "draw 1 of a pass: " + complaint);
  };
  expect_refused(Pass{}, "0x0");
  expect_refused(Pass{9, 8, {cleared(target)}}, "its 8x8 attachment");
  expect_refused(Pass{8, 8, std::vector(9, cleared(target))}, "9 colour targets");
  expect_refused(Pass{8, 8, {}, {target, DTEXL_FORMAT_Z16}}, "another size");
  expect_draw_refused([](Draw& d) { d.vertex.program = buffer; }, "resource 3 is a buffer");
  expect_draw_refused([](Draw& d) { d.attributes.resize(33); }, "33 attributes");
  expect_draw_refused([](Draw& d) { d.vertex.textures.resize(33); }, "33 textures");
  expect_draw_refused([](Draw& d) { d.fragment.textures[0].view.first_level = 3; }, "the view");
  expect_draw_refused([](Draw& d) { d.query = {buffer, 4}; }, "the query");
  expect_draw_refused([](Draw& d) { d.query = {buffer, 256}; }, "8 bytes");
  expect_draw_refused([](Draw& d) { d.assembly.index_bytes = 2, d.indices = {buffer, 250}; }, "8 bytes");
  expect_draw_refused([](Draw& d) { d.state.raster.cull = 4; }, "raster.cull is 4");
  expect_draw_refused([](Draw& d) { d.attributes[0].format.components = 5; }, "attribute.components is 5");
  expect_draw_refused([](Draw& d) { d.assembly.topology = 14; }, "assembly.topology is 14");
  EXPECT_EQ(run({red_square(8, 1)}).draws.size(), 1);
}

class Rendering : public DriverBench {
protected:
  Rendering() { driver.switch_to(device); }
  RenderDevice device{memory.bytes(), 8, 2};
};

TEST_F(Rendering, APassSamplesWhatTheOneBeforeDrew) {
  apply(
      {Pass{16, 16, {cleared(texture)}, {}, {red_square(12, 200)}}, pass_of({textured_square(3, texture)})});
  EXPECT_THAT(driver.read_image(target, {.x = 2, .y = 2, .width = 2}),
              ElementsAre(200, 0, 0, 255, 0, 0, 0, 0));
}

TEST_F(Rendering, DepthAndQueriesReachMemoryAndAreZeroedOnRelease) {
  Draw draw = red_square(5, 1);
  draw.query = {buffer, 8};
  test_depth(draw.state, DTEXL_COMPARE_LEQUAL, true);
  const CreateImage depth{.id = 9, .format = DTEXL_FORMAT_Z32F, .width = 8, .height = 8};
  apply({depth, Pass{8, 8, {}, cleared(9, 1), {draw}}, Pass{8, 8, {}, {9}, {draw}}});
  EXPECT_EQ(driver.read_buffer(buffer, 8, 8), *share_bytes(std::array<std::uint64_t, 1>{50}));
  EXPECT_EQ(driver.read_image(9, {.x = 4, .width = 2}), *share_bytes(std::array{0.5F, 1.0F}));
  apply({Release{9}, depth, Release{buffer}, CreateBuffer{buffer, 256}});
  EXPECT_THAT(driver.read_image(9, {.width = 8, .height = 8}), Each(0));
  EXPECT_THAT(driver.read_buffer(buffer, 0, 256), Each(0));
}

TEST_F(Rendering, TheJobAfterAFaultRuns) {
  Draw draw = red_square(8, 1);
  draw.fragment.program = 9;
  apply({CreateProgram{9, "nonsense"}, pass_of({draw})});
  EXPECT_THROW(driver.finish(), JobFault);
  apply({pass_of({red_square(8, 77)})});
  EXPECT_EQ(driver.read_picture(target).rgb[0], 77);
}

}  // namespace
}  // namespace dtexl
