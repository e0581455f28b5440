#include <cstring>

#include "testbench/unit/shader/shader_bench.h"

namespace dtexl {
namespace {

/// Textures of side 8 whose texels hold their own (x, y, layer, level), read without filtering.
class Sampling : public testing::Test {
protected:
  void bind(dtexl_image_kind kind, bool shadow = false) {
    const bool line = kind == DTEXL_IMAGE_1D || kind == DTEXL_IMAGE_1D_ARRAY;
    const bool array = kind == DTEXL_IMAGE_1D_ARRAY || kind == DTEXL_IMAGE_2D_ARRAY;
    dtexl_texture t{};
    t.image = {.width = 8,
               .height = line ? 1U : 8U,
               .layers = array                      ? 5U
                         : kind == DTEXL_IMAGE_CUBE ? 6U
                         : kind == DTEXL_IMAGE_3D   ? 8U
                                                    : 1U,
               .format = static_cast<std::uint16_t>(shadow ? DTEXL_FORMAT_Z32F : DTEXL_FORMAT_RGBA32F),
               .kind = static_cast<std::uint8_t>(kind),
               .layout = DTEXL_LAYOUT_LINEAR,
               .levels = 4};
    t.view = {.swizzle = {0, 1, 2, 3}, .last_level = 3, .last_layer = t.image.layers - 1};
    t.sampler = {.mip_filter = DTEXL_MIP_NEAREST,
                 .compare_enable = shadow,
                 .compare = DTEXL_COMPARE_LESS,
                 .max_lod = 9};
    bytes_.assign(dtexl_image_bytes(&t.image), 0);
    for (unsigned i = 0; i < 4; ++i) fill(dtexl_image_level(&t.image, i), i, shadow);
    described_ = t;
    memory_ = {};
    memory_.add(0, bytes_);
    textures_.clear();
    textures_.emplace_back(t, memory_);
  }

  /// Runs `instruction` on one quad, after declaring `immediates` from IMM[2] on.
  Floats read(const std::string& immediates, const std::string& instruction) {
    ShaderBench bench{fragment(immediates + instruction), textures_};
    bench.run();
    return bench.first_lane();
  }
  Floats at(const std::string& coordinates, const std::string& opcode, const std::string& target) {
    return read("IMM FLT32 {" + coordinates + "}", opcode + " OUT[0], IMM[2], SAMP[0], " + target);
  }

  void SetUp() override { bind(DTEXL_IMAGE_2D); }

  dtexl_texture described_{};
  MemoryView memory_;
  std::vector<Texture> textures_;

private:
  /// Every depth is 0.5.
  void fill(const dtexl_level& level, float number, bool shadow) {
    for (unsigned i = 0; i < level.width * level.height * level.layers; ++i) {
      const unsigned x = i % level.width, y = i / level.width % level.height,
                     z = i / level.width / level.height;
      const float texel[] = {shadow ? 0.5F : static_cast<float>(x), static_cast<float>(y),
                             static_cast<float>(z), number};
      std::memcpy(
          &bytes_[level.address + z * level.layer_bytes + y * level.pitch_bytes + x * level.texel_bytes],
          texel, level.texel_bytes);
    }
  }

  std::vector<std::uint8_t> bytes_;
};

TEST_F(Sampling, EachTargetTakesItsCoordinates) {
  EXPECT_THAT(at("0.3, 0.8", "TEX", "2D"), ElementsAre(2, 6, 0, 0));
  EXPECT_THAT(at("3.5, 5.5", "TEX", "RECT"), ElementsAre(3, 5, 0, 0));
  EXPECT_THAT(at("0.6, 1.6, 0, 2", "TXP", "2D"), ElementsAre(2, 6, 0, 0));
  EXPECT_THAT(at("0.3, 0.8", "TEX", "2D, IMM[1].wyx"), ElementsAre(5, 7, 0, 0));
  bind(DTEXL_IMAGE_1D);
  EXPECT_THAT(at("0.3, 0.8", "TEX", "1D"), ElementsAre(2, 0, 0, 0));
  bind(DTEXL_IMAGE_3D);
  EXPECT_THAT(at("0.3, 0.8, 0.4", "TEX", "3D"), ElementsAre(2, 6, 3, 0));
  bind(DTEXL_IMAGE_CUBE);
  EXPECT_THAT(at("0.3, -0.8, 1", "TEX", "CUBE"), ElementsAre(5, 7, 4, 0));
  bind(DTEXL_IMAGE_1D_ARRAY);
  EXPECT_THAT(at("0.3, 3, 1", "TEX", "1D_ARRAY"), ElementsAre(2, 0, 3, 0));
  bind(DTEXL_IMAGE_2D_ARRAY);
  EXPECT_THAT(at("0.3, 0.8, 4", "TEX", "2D_ARRAY"), ElementsAre(2, 6, 4, 0));
}

TEST_F(Sampling, EachShadowTargetFindsItsReference) {
  const std::tuple<dtexl_image_kind, const char*, const char*> cases[] = {
      {DTEXL_IMAGE_1D, "SHADOW1D", "1, 1, {}, 1"},
      {DTEXL_IMAGE_2D, "SHADOW2D", "1, 1, {}, 1"},
      {DTEXL_IMAGE_2D, "SHADOWRECT", "1, 1, {}, 1"},
      {DTEXL_IMAGE_CUBE, "SHADOWCUBE", "1, 1, 1, {}"},
      {DTEXL_IMAGE_1D_ARRAY, "SHADOW1D_ARRAY", "1, 1, {}, 1"},
      {DTEXL_IMAGE_2D_ARRAY, "SHADOW2D_ARRAY", "1, 1, 1, {}"}};
  for (const auto& [kind, target, coordinates] : cases) {
    bind(kind, true);
    EXPECT_EQ(at(fmt::format(fmt::runtime(coordinates), 0.4), "TEX", target)[0], 1) << target;
    EXPECT_EQ(at(fmt::format(fmt::runtime(coordinates), 0.6), "TEX", target)[0], 0) << target;
  }
  bind(DTEXL_IMAGE_2D, true);
  EXPECT_EQ(at("0, 0, 0.8, 2", "TXP", "SHADOW2D")[0], 1);
}

TEST_F(Sampling, EachOpcodeChoosesItsLevel) {
  // IN[0] steps two texels a pixel, which is level 1.
  const auto level = [&](const std::string& instruction) {
    ShaderBench bench{fragment("IMM FLT32 {0.5, 0}" + instruction + ", SAMP[0], 2D"), textures_};
    bench.set(0, 3, Floats(4, 2));
    bench.run({0, 0.25, 0, 0.25});
    return bench.first_lane()[3];
  };
  EXPECT_EQ(level("TEX OUT[0], IN[0]"), 1);
  EXPECT_EQ(level("TEX2 OUT[0], IN[0], IMM[0].y"), 1);
  EXPECT_EQ(level("TEX_LZ OUT[0], IN[0]"), 0);
  EXPECT_EQ(level("TXB OUT[0], IN[0]"), 3);
  EXPECT_EQ(level("TXB2 OUT[0], IN[0], IMM[0].y"), 2);
  EXPECT_EQ(level("TXL OUT[0], IN[0]"), 2);
  EXPECT_EQ(level("TXL2 OUT[0], IN[0], IMM[0].w"), 3);
  EXPECT_EQ(level("TXD OUT[0], IN[0], IMM[2].xy, IMM[0].x"), 2);
  EXPECT_EQ(level("TXD OUT[0], IN[0], IMM[0].x, IMM[0].xy"), 3);
}

TEST_F(Sampling, VerticesHaveNoImplicitLevel) {
  ShaderBench bench{"VERT DCL IN[0] DCL OUT[0], POSITION TEX OUT[0], IN[0], SAMP[0], 2D END", textures_};
  EXPECT_THAT(bench.run({0, 0.5, 0, 0.5}), ElementsAre(0, 4, 0, 4));
}

TEST_F(Sampling, FetchesAndQueriesUseIntegers) {
  EXPECT_THAT(read("", "TXF OUT[0], IMM[1].wzxy, SAMP[0], 2D"), ElementsAre(3, 2, 0, 1));
  EXPECT_THAT(read("", "TXF_LZ OUT[0], IMM[1].wzxy, SAMP[0], 2D"), ElementsAre(3, 2, 0, 0));
  EXPECT_THAT(read("", "TXQ TEMP[0].xyw, IMM[1].y, SAMP[0], 2D  I2F OUT[0], TEMP[0]"),
              ElementsAre(4, 4, 0, 4));
  bind(DTEXL_IMAGE_1D_ARRAY);
  EXPECT_THAT(read("", "TXQ TEMP[0].xy, IMM[1].z, SAMP[0], 1D_ARRAY  I2F OUT[0], TEMP[0]"),
              ElementsAre(2, 5, 0, 0));
}

TEST_F(Sampling, EveryReadEndsARunEvenIfItsResultIsUnused) {
  ShaderBench bench{fragment(R"(NOP NOP  TEX_LZ TEMP[0], IN[0].xx, SAMP[0], 2D
    TEX_LZ TEMP[1], IMM[0].x, SAMP[0], 2D  TXQ TEMP[2], IMM[1].x, SAMP[0], 2D  NOP)"),
                    textures_};
  bench.run(Floats(4));  // the log is appended to
  bench.run({0, 0, 0, 0, 0.2, 0.2, 0.7, 0.7});
  EXPECT_EQ(bench.log.runs.size(), 9);
  EXPECT_EQ(bench.run_lengths(0), (Counts{3, 1, 2}));
  EXPECT_EQ(bench.run_lengths(1), (Counts{3, 1, 2}));
  EXPECT_EQ(bench.runs(1)[2].texture.filter_steps, 0);
  // A row is two lines, so texels (1, 1) and (5, 5) are in lines 2 and 11.
  const Footprint footprint = bench.runs(1)[0].texture;
  EXPECT_EQ(footprint.filter_steps, 1);
  EXPECT_THAT(std::span{bench.log.lines}.subspan(footprint.first_line, footprint.line_count),
              ElementsAre(2, 11));
}

TEST_F(Sampling, OnlyRunningLanesRead) {
  ShaderBench bench{fragment("KILL_IF IN[0].x  IF IN[0].x  TEX_LZ OUT[0], IN[0].xx, SAMP[0], 2D  ENDIF"),
                    textures_};
  bench.run({-1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0.7, 0});
  EXPECT_EQ(bench.run_lengths(0), Counts{1});
  EXPECT_EQ(bench.run_lengths(1), Counts{3});
  EXPECT_EQ(bench.run_lengths(2), (Counts{3, 1}));
  const Footprint footprint = bench.runs(2)[0].texture;
  EXPECT_THAT(std::span{bench.log.lines}.subspan(footprint.first_line, footprint.line_count),
              ElementsAre(11));
}

/// Slots 0 and 1 are 8 texels wide and slot 2 is 4, so 0.8 falls in their texels 6, 6 and 3.
class IndexedSamplers : public Sampling {
protected:
  void SetUp() override {
    bind(DTEXL_IMAGE_2D);
    textures_.push_back(textures_[0]);
    dtexl_texture half = described_;
    half.view.first_level = 1;
    textures_.emplace_back(half, memory_);
  }

  ShaderBench indexed(const std::string& body) {
    return ShaderBench{fragment("DCL SAMP[0..2] IMM[2] FLT32 {0.8}  ARL ADDR[0].x, IN[0].x  " + body),
                       textures_};
  }
};

TEST_F(IndexedSamplers, EachLaneReadsTheSlotThatItNames) {
  ShaderBench bench = indexed("TEX_LZ OUT[0], IMM[2].x, SAMP[ADDR[0].x+1], 2D  NOP");
  EXPECT_EQ(bench.program.samplers, 0b110);
  EXPECT_THAT(bench.run({0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 2, -1}),
              ElementsAre(6, 6, 6, 6, 3, 3, 3, 3, 3, 6, 0, 0));
  EXPECT_EQ(bench.run_lengths(0), (Counts{2, 1}));
  EXPECT_EQ(bench.run_lengths(1), (Counts{2, 1}));
  EXPECT_EQ(bench.run_lengths(2), (Counts{2, 1, 1}));
}

TEST_F(IndexedSamplers, WorkInsideABranchAndForSizes) {
  ShaderBench branch =
      indexed("IF IN[0].x  TEX_LZ OUT[0], IMM[2].x, SAMP[ADDR[0].x], 2D  ELSE MOV OUT[0], IMM[0].y ENDIF");
  EXPECT_THAT(branch.run({2, 0, 1, 0}), ElementsAre(3, 1, 6, 1));
  ShaderBench size = indexed("TXQ TEMP[0], IMM[1].x, SAMP[ADDR[0].x+1], 2D  I2F OUT[0], TEMP[0]");
  EXPECT_THAT(size.run({0, 1, 2, 0}), ElementsAre(8, 4, 0, 8));
}

TEST_F(Sampling, ResultsAreTheSameWithoutALog) {
  ShaderBench bench{fragment("TEX OUT[0], IN[0].xx, SAMP[0], 2D"), textures_};
  bench.set(0, 0, Floats(8, 0.7));
  bench.interpreter.run(bench.live);
  EXPECT_THAT(bench.output(0, 1), Each(5));
}

TEST_F(Sampling, AnEndlessLoopOfReadsIsAFault) {
  ShaderBench bench{fragment("BGNLOOP  TEX TEMP[0], IN[0], SAMP[0], 2D  ENDLOOP"), textures_};
  EXPECT_THAT([&] { bench.run(Floats(batch_lanes)); },
              ThrowsMessage<JobFault>(HasSubstr("16384 texture reads")));
}

TEST_F(Sampling, AMissingSlotIsAFault) {
  EXPECT_THAT([&] { read("", "TEX OUT[0], IN[0], SAMP[1], 2D"); },
              ThrowsMessage<JobFault>(HasSubstr("slot 1")));
}

}  // namespace
}  // namespace dtexl
