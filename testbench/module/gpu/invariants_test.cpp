#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>
#include <set>

#include "testbench/module/gpu/rig.h"
#include "testbench/support/identities.h"
#include "testbench/support/scene.h"

namespace dtexl {
namespace {

void expect_identities(const Counts& counts, const Config& config) {
  const auto counter = [&](const std::string& name) { return static_cast<double>(counts.at(name)); };
  EXPECT_EQ(Identities(counter, config).broken(), "");
  EXPECT_GT(counts.at("l1.accesses"), 0);
}

class Builtin : public testing::TestWithParam<const char*> {};

TEST_P(Builtin, EverySchedulerKeepsTheIdentitiesThePictureAndTheFlushTraffic) {
  const BuiltinFrame frame(GetParam(), {.screen = {250, 130}});
  std::deque<Rig> rigs;
  rigs.emplace_back(Config{});
  rigs.emplace_back(coarse(Barriers::coupled));
  rigs.emplace_back(coarse(Barriers::decoupled));
  const Bytes expected = untimed_picture(frame.steps, frame.image);
  std::set<std::uint64_t> stored;
  for (Rig& rig : rigs) {
    const Counts counts = rig.play(frame.steps);
    expect_identities(counts, rig.config);
    EXPECT_TRUE(rig.driver.read_picture(frame.image).rgb == expected);
    stored.insert(counts.at("flush.stored_bytes"));
  }
  EXPECT_EQ(stored.size(), 1);
}

TEST_P(Builtin, CountersAndPixelsAreTheSameOnAnyThreadsAndAtEveryVectorWidth) {
  std::deque<Rig> rigs;
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    for (const unsigned threads : {1, 2, 5}) rigs.emplace_back(coarse(Barriers::decoupled), threads);
  }
  std::vector<std::pair<Counts, Bytes>> outcomes;
  for (const std::int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    const BuiltinFrame frame(GetParam(),
                             {.screen = {250, 130}});  // Making its mip levels is vector code too.
    for (unsigned i = 0; i < 3; ++i) {
      Rig& rig = rigs[outcomes.size()];
      const Counts counts = rig.play(frame.steps);
      outcomes.emplace_back(counts, rig.driver.read_picture(frame.image).rgb);
      EXPECT_EQ(counts, outcomes.front().first) << hwy::TargetName(target) << ", run " << i;
      EXPECT_TRUE(outcomes.back().second == outcomes.front().second)
          << hwy::TargetName(target) << ", run " << i;
    }
  }
  EXPECT_GT(outcomes.front().first.at("l1.accesses"), 0);
}

TEST_P(Builtin, ImmediateModeKeepsTheIdentitiesThePictureAndTheWorkOnAnyNumberOfThreads) {
  const BuiltinFrame frame(GetParam(), {.screen = {250, 130}});
  Rig tiled({}), one(immediate(coarse(Barriers::decoupled)), 1), three(one.config, 3);
  const Counts by_tiles = tiled.play(frame.steps), counts = one.play(frame.steps);
  expect_identities(counts, one.config);
  EXPECT_TRUE(one.driver.read_picture(frame.image).rgb == untimed_picture(frame.steps, frame.image));
  for (const char* name : {"raster.quads", "shader.instructions", "l1.accesses", "blend.fragments"}) {
    EXPECT_EQ(counts.at(name), by_tiles.at(name)) << name;
  }
  EXPECT_EQ(three.play(frame.steps), counts);
}

TEST_P(Builtin, BankedDramCountsTheSameWheneverTheGpuLearnsOfItsAnswers) {
  // Rigs start at different times, so their answers are collected on different beats. Nothing else depends on
  // the start if the two clocks are equal and there is no refresh.
  Config config = coarse(Barriers::decoupled);
  config.dram = {.model = DramModel::banked,
                 .controller = {.channel_queue_requests = 8},
                 .device = {.data_rate_mtps = 1200, .trefi = 0}};
  const BuiltinFrame frame(GetParam(), {.screen = {250, 130}});
  Rig first(config), second(config), third(config);
  const Counts counts = first.play(frame.steps);
  EXPECT_EQ(second.play(frame.steps), counts);
  EXPECT_EQ(third.play(frame.steps), counts);
}

INSTANTIATE_TEST_SUITE_P(Games, Builtin, testing::Values("builtin:city", "builtin:sprites"));

/// Small values are the likeliest, because short queues and tiny caches are where a stall can turn into a
/// deadlock.
class RandomConfig : public ParameterVisitor {
public:
  explicit RandomConfig(unsigned seed) : random_(seed) {}

  Config next(Architecture architecture) {
    while (true) {
      Config config;
      config.gpu.describe(*this);
      config.gpu.gpu.timing = TimingMode::approximate;
      config.gpu.gpu.architecture = architecture;
      // To BlendOrder, an immediate-mode pass is one tile, so all its blocks must be shared out alike.
      if (!config.gpu.is_tiled()) config.gpu.scheduler.assignment = "const";
      group("dram", config.dram);
      try {
        config.check();
        return config;
      } catch (const ConfigConflict&) {
        continue;
      }
    }
  }

  void field(unsigned& value, const Parameter& parameter) override {
    if (parameter.name.ends_with("_mib")) return;
    const unsigned small = static_cast<unsigned>(parameter.min) << random_() % 5;
    const std::array<unsigned, 4> choices{static_cast<unsigned>(parameter.min), small, value,
                                          parameter.power_of_two ? small : 3};
    value = std::min<unsigned>(choices[random_() % 4], parameter.max);
  }

  void field(double& value, const Parameter&) override { value *= (1 + random_() % 20) / 10.0; }

  void field(std::string& value, const Parameter&, const std::vector<Choice>& choices) override {
    value = choices[random_() % choices.size()].name;
  }

private:
  std::mt19937 random_;
};

/// Overlapping triangles of every kind, in two passes, the second of which loads what the first stored.
struct Clutter : scene::Scene {
  explicit Clutter(unsigned seed) : Scene(150, 70) {
    std::mt19937 random(seed);
    const auto unit = [&] { return static_cast<float>(random() % 1024) / 1024; };
    Bytes texels(64 * 64 * 4);
    for (std::uint8_t& byte : texels) byte = random();
    const ResourceId texture = image({.width = 64, .height = 64}, share_bytes(texels));
    color = target(DTEXL_FORMAT_RGBA8, seed % 2 == 0);
    const ResourceId depth = target(DTEXL_FORMAT_Z24S8);

    for (int index = 0; index < 2; ++index) {
      std::vector<Draw> draws;
      for (int i = 0; i < 8; ++i) {
        std::vector<scene::Vertex> vertices(12);
        for (scene::Vertex& v : vertices)
          v = {unit() * 170 - 10, unit() * 90 - 10, unit(), 1, {unit(), unit(), 0, unit()}};
        Draw next = draw(DTEXL_TRIANGLES, vertices, i % 3 == 0 ? scene::show_value : scene::show_texture);
        next.fragment.textures = {{.image = texture}};
        next.state.tests.alpha_enable = i % 4 == 1;
        next.state.tests.alpha_compare = DTEXL_COMPARE_GREATER;
        next.state.tests.alpha_reference = 0.5F;
        draws.push_back(scene::with_blend(scene::with_depth_test(next, DTEXL_COMPARE_LESS, i % 2 == 1)));
      }
      Pass& added = pass(color, depth, draws);
      if (index == 1) added.color[0].use.load = added.depth.use.load = DTEXL_LOAD_KEEP;
    }
  }

  ResourceId color;
};

/// Follows the quads that reach the blenders, against the tile records that list them in API order.
class BlendOrder : public GpuObserver {
public:
  explicit BlendOrder(Gpu& gpu) { gpu.observe(*this, {.blended_quads = true}); }

  /// Quads that were listed and have not been blended.
  std::size_t missing() const { return expected_.size(); }
  std::uint64_t out_of_order = 0, seen = 0, texture_lines = 0;

private:
  using Position = std::tuple<std::uint32_t, unsigned, unsigned>;

  void quad_blended(unsigned, const QuadItem& quad, Cycle) override {
    const TileRecord& record = *quad.tile->record;
    if (left_[record.tile] == 0) {
      for (const QuadRecord& listed : record.quads) {
        if (listed.shaded == 0) continue;
        expected_.emplace(Position{record.tile, listed.x, listed.y}, &listed);
        ++left_[record.tile];
      }
    }
    ++seen;
    for (const dtexl::Run& run :
         std::span(record.log.runs).subspan(quad.record->work.first_run, quad.record->work.run_count)) {
      texture_lines += run.texture.line_count;
    }
    --left_[record.tile];
    const auto next = expected_.lower_bound({record.tile, quad.record->x, quad.record->y});
    if (next == expected_.end() || next->second != quad.record) {
      ++out_of_order;
    } else {
      expected_.erase(next);
    }
  }

  std::multimap<Position, const QuadRecord*> expected_;
  std::map<std::uint32_t, std::size_t> left_;
};

class RandomMachines : public testing::TestWithParam<unsigned> {};

TEST_P(RandomMachines, HandleEachQuadOnceAndKeepEachPixelsBlendOrder) {
  const Clutter clutter(GetParam());
  const Bytes expected = untimed_picture(clutter.steps, clutter.color);
  RandomConfig configs(GetParam());
  std::deque<Rig> rigs;
  rigs.emplace_back(Config{});
  for (int i = 0; i < 25; ++i) rigs.emplace_back(configs.next(Architecture::tiled));
  for (int i = 0; i < 10; ++i) rigs.emplace_back(configs.next(Architecture::immediate));

  std::set<std::uint64_t> quads;
  for (Rig& rig : rigs) {
    SCOPED_TRACE(rig.name());
    BlendOrder order(rig.gpu);
    const Counts counts = rig.play(clutter.steps);
    expect_identities(counts, rig.config);
    EXPECT_EQ(order.out_of_order, 0);
    EXPECT_EQ(order.missing(), 0);
    EXPECT_EQ(counts.at("l1.accesses"), order.texture_lines);
    if (rig.config.gpu.core.instructions_per_cycle == 1) {
      std::uint64_t busy = 0;
      for (const auto& [name, value] : counts)
        busy += name.starts_with("core") && name.ends_with(".busy_cycles") ? value : 0;
      EXPECT_EQ(busy, counts.at("shader.instructions"));
    }
    EXPECT_GT(counts.at("early_z.late_quads"), 0);
    EXPECT_TRUE(rig.driver.read_picture(clutter.color).rgb == expected);
    quads.insert(order.seen);
  }
  EXPECT_EQ(quads.size(), 1);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomMachines, testing::Range(1U, 9U));

}  // namespace
}  // namespace dtexl
