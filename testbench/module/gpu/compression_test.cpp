#include <gtest/gtest.h>

#include "platform/workload/drawing.h"
#include "testbench/module/gpu/rig.h"
#include "testbench/support/scene.h"

namespace dtexl {
namespace {

using enum TextureCompression;

constexpr unsigned side = 96;  // a whole number of lines in every format

/// One core whose L1 holds any of these images, so that each line misses once.
Config machine(TextureCompression compression, dtexl_layout layout = DTEXL_LAYOUT_MORTON) {
  Config config;
  config.gpu.gpu.cores = 1;
  config.gpu.l1 = {{.size_kib = 256, .ways = 16}};
  config.gpu.texture.compression = compression;
  config.gpu.texture.layout = layout;
  return config;
}

SharedBytes rgba_texels(unsigned count, std::uint8_t alpha) {
  Bytes texels(4 * count);
  for (unsigned i = 0; i < texels.size(); ++i) texels[i] = i % 4 == 3 ? alpha : i * 37 % 251;
  return share_bytes(texels);
}

class Compression : public testing::Test, public scene::Scene {
protected:
  Compression() : Scene(side, side) {}

  ResourceId uploaded(std::uint8_t alpha, unsigned size = side, unsigned levels = 1) {
    return image({.width = size, .height = size, .levels = levels}, rgba_texels(size * size, alpha));
  }

  Draw showing(ResourceId texture, std::uint16_t level = 0) {
    Draw result = textured(screen(), texture);
    result.fragment.textures[0].view.first_level = result.fragment.textures[0].view.last_level = level;
    return result;
  }

  void blit(ResourceId from, ResourceId to, unsigned to_level = 0) {
    Draw copy = showing(from);
    copy.assembly.flags = DTEXL_DRAW_UTILITY;
    pass(to, 0, {copy}).color[0].use = {.level = to_level, .load = DTEXL_LOAD_DISCARD, .store = 1};
  }

  /// Plays the steps so far, then counts the misses of showing a level at one texel a pixel.
  std::uint64_t misses(Rig& rig, ResourceId texture, std::uint16_t level = 0) {
    rig.play(std::exchange(steps, {}));
    pass(target(), 0, {showing(texture, level)});
    return rig.play(std::exchange(steps, {})).at("l1.misses");
  }
};

TEST_F(Compression, APlaneMissesOnceForEachLineOfBlocksAndKeepsItsPixels) {
  const std::map<TextureCompression, unsigned> pixels_in_a_line{
      {none, 16}, {etc2, 128}, {astc_4x4, 64}, {astc_6x6, 144}, {astc_8x8, 256}};
  std::deque<Rig> rigs;
  for (const auto& [compression, pixels] : pixels_in_a_line) {
    for (const auto layout : {DTEXL_LAYOUT_MORTON, DTEXL_LAYOUT_LINEAR})
      rigs.emplace_back(machine(compression, layout));
  }
  const ResourceId frame = target();
  pass(frame, 0, {showing(uploaded(255))});
  for (Rig& rig : rigs) {
    EXPECT_EQ(rig.play(steps).at("l1.misses"),
              side * side / pixels_in_a_line.at(rig.config.gpu.texture.compression));
    EXPECT_EQ(rig.driver.read_picture(frame).rgb, untimed_picture(steps, frame));
  }
}

TEST_F(Compression, Etc2DoublesOnceATexelIsTranslucent) {
  Rig rig(machine(etc2));
  const ResourceId texture = uploaded(255);
  EXPECT_EQ(misses(rig, texture), side * side / 128);
  steps.emplace_back(WriteImage{texture, {.x = 50, .y = 50}, rgba_texels(1, 254)});
  EXPECT_EQ(misses(rig, texture), side * side / 64);
}

TEST_F(Compression, AnUploadDropsItsBlocksFromTheCaches) {
  Rig rig(machine(astc_8x8));
  const ResourceId texture = uploaded(255);
  misses(rig, texture);
  EXPECT_EQ(misses(rig, texture), 0);
  steps.emplace_back(WriteImage{texture, {.x = 90, .y = 90}, rgba_texels(1, 255)});
  EXPECT_EQ(misses(rig, texture), 1);
}

TEST_F(Compression, ALevelMadeByABlitIsCompressedAndIsDroppedWhenMadeAgain) {
  Rig rig(machine(etc2));
  const ResourceId texture = uploaded(255, 2 * side, 2);
  for (int round = 0; round < 2; ++round) {
    blit(texture, texture, 1);
    EXPECT_EQ(misses(rig, texture, 1), side * side / 128);
  }
  const ResourceId copy = target();
  blit(uploaded(100), copy);
  EXPECT_EQ(misses(rig, copy), side * side / 64);
}

TEST_F(Compression, WhatTheGpuDrewIsLeftAloneAndSoIsACopyOfIt) {
  Rig rig(machine(etc2));
  const ResourceId drawn = uploaded(255), copy = target();
  pass(drawn, 0, {rectangle(screen(), scene::red)}).color[0].use.load = DTEXL_LOAD_KEEP;
  EXPECT_EQ(misses(rig, drawn), side * side / 16);
  blit(drawn, copy);
  EXPECT_EQ(misses(rig, copy), side * side / 16);
}

TEST_F(Compression, DrawingToOneLevelDropsTheBlocksOfTheOthers) {
  Rig rig(machine(etc2));
  const ResourceId texture = uploaded(255, 2 * side, 2);
  misses(rig, texture, 1);
  pass(texture, 0, {});
  EXPECT_EQ(misses(rig, texture, 1), side * side / 16);
}

TEST_F(Compression, DepthAndWhatWouldNotShrinkAreLeftAlone) {
  Rig rig(machine(astc_4x4, DTEXL_LAYOUT_LINEAR));
  EXPECT_EQ(misses(rig, target(DTEXL_FORMAT_Z24X8)), side * side / 16);
  EXPECT_EQ(misses(rig, target(DTEXL_FORMAT_L8)), side * 2);  // a row is a line and a half
}

TEST_F(Compression, ACompressedFormatIsReadAtItsOwnSizeWhateverTheWhatIf) {
  std::deque<Rig> rigs;
  rigs.emplace_back(machine(none));
  rigs.emplace_back(machine(astc_8x8, DTEXL_LAYOUT_LINEAR));
  const std::map<dtexl_format, unsigned> bytes_of{{DTEXL_FORMAT_ETC2_RGB8, 24 * 24 * 8},
                                                  {DTEXL_FORMAT_DXT5_SRGB, 24 * 24 * 16},
                                                  {DTEXL_FORMAT_ASTC_8X6, 12 * 16 * 16},
                                                  {DTEXL_FORMAT_ASTC_12X12, 8 * 8 * 16}};
  const ResourceId frame = target();
  for (const auto& [format, bytes] : bytes_of) {
    const ResourceId texture = image({.format = format, .width = side, .height = side});
    pass(frame, 0, {showing(texture)});
    const std::vector<Step> first = std::exchange(steps, {});
    const std::vector<Step> rewritten{
        WriteImage{texture, {.width = side, .height = side}, rgba_texels(bytes / 4, 0)}, first.back()};
    for (Rig& rig : rigs) {
      SCOPED_TRACE(format);
      EXPECT_EQ(rig.play(first).at("l1.misses"), bytes / 64);
      // The same pass again reads only its own description from DRAM, and the blocks too if they have
      // changed.
      const std::uint64_t without_blocks = rig.play({first.back()}).at("dram.read_bytes");
      const Counts counts = rig.play(rewritten);
      EXPECT_EQ(counts.at("l1.misses"), bytes / 64);
      // The job may list one more changed range.
      EXPECT_NEAR(counts.at("dram.read_bytes"), without_blocks + bytes, sizeof(dtexl_range));
    }
  }
}

TEST_F(Compression, ARewrittenBlockShowsAtOnceAndCostsOneLine) {
  Rig rig(machine(none), 2);
  const ResourceId frame = target(),
                   texture = image({.format = DTEXL_FORMAT_DXT1_RGB, .width = side, .height = side});
  const Step shown = pass(frame, 0, {showing(texture)});
  rig.play(steps);
  const Bytes red_block{0, 0xf8, 0, 0, 0, 0, 0, 0};
  const WriteImage write{texture, {.x = 52, .y = 20, .width = 4, .height = 4}, share_bytes(red_block)};
  EXPECT_EQ(rig.play({write, shown}).at("l1.misses"), 1);
  const Bytes rgb = rig.driver.read_picture(frame).rgb;
  EXPECT_EQ(std::ranges::count(rgb, 255), 16);
  EXPECT_EQ(rgb[3 * (20 * side + 52)], 255);
}

}  // namespace
}  // namespace dtexl
