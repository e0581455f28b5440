// Blocks built by hand from the Khronos Data Format Specification. The system tests compare random ones with
// Mesa.
#include "models/texture/codecs/codecs.h"

#include <gmock/gmock.h>

namespace dtexl {
namespace {

using testing::Each;
using testing::ElementsAre;

using Texels = std::vector<std::uint32_t>;

Texels decode(dtexl_format format, const std::vector<std::uint8_t>& block) {
  Texels texels(std::size_t{dtexl_block_texels(format, 0)} * dtexl_block_texels(format, 1));
  make_decoder(format)(block, texels.data());
  return texels;
}

constexpr std::uint32_t rgba(unsigned r, unsigned g, unsigned b, unsigned a = 255) {
  return r | g << 8 | b << 16 | a << 24;
}

Texels first(const Texels& texels, int count) { return {texels.begin(), texels.begin() + count}; }
Texels column(const Texels& texels, unsigned x) {
  return {texels[x], texels[4 + x], texels[8 + x], texels[12 + x]};
}

/// Every column has the indices 0 to 3, from the top.
Texels etc(dtexl_format format, std::uint8_t a, std::uint8_t b, std::uint8_t c, std::uint8_t d) {
  return decode(format, {a, b, c, d, 0xcc, 0xcc, 0xaa, 0xaa});
}

TEST(Codecs, AFormatsNameGivesTheShapeOfItsBlocks) {
  EXPECT_EQ(compressed_formats().size(), 11 + 8 + 4 + 2 * 14);
  for (const Format& format : compressed_formats()) {
    const std::string shape = std::to_string(dtexl_block_texels(format.id, 0)) + "X" +
                              std::to_string(dtexl_block_texels(format.id, 1));
    EXPECT_TRUE(format.name.starts_with("ASTC") ? format.name.starts_with("ASTC_" + shape) : shape == "4X4")
        << format.name;
    EXPECT_EQ(format.name.ends_with("SRGB"), format.encoding == Encoding::srgb) << format.name;
    EXPECT_EQ(format.name.ends_with("SNORM"), format.encoding == Encoding::snorm) << format.name;
  }
}

TEST(Codecs, EtcIndividualModeHasABaseAndATableForEachHalf) {
  // Left: (14, 3, 8) and table 2. Right: (1, 1, 1) and table 0.
  const Texels texels = etc(DTEXL_FORMAT_ETC1, 0xe1, 0x31, 0x81, 0b010'000'0'0);
  EXPECT_THAT(column(texels, 1),
              ElementsAre(rgba(247, 60, 145), rgba(255, 80, 165), rgba(229, 42, 127), rgba(209, 22, 107)));
  EXPECT_THAT(column(texels, 2),
              ElementsAre(rgba(19, 19, 19), rgba(25, 25, 25), rgba(15, 15, 15), rgba(9, 9, 9)));
}

TEST(Codecs, EtcDifferentialModeFlipsItsHalves) {
  // Top: (28, 4, 3), or (231, 33, 24). Bottom: that plus (-4, 2, 0), or (198, 49, 24).
  EXPECT_THAT(column(etc(DTEXL_FORMAT_ETC2_RGB8, 0b11100'100, 0b00100'010, 0b00011'000, 0b000'000'1'1), 3),
              ElementsAre(rgba(233, 35, 26), rgba(239, 41, 32), rgba(196, 47, 22), rgba(190, 41, 16)));
}

TEST(Codecs, Etc2TModeSpreadsItsSecondColour) {
  // (13, 1, 8) and (4, 12, 13), with a distance of 32.
  EXPECT_THAT(column(etc(DTEXL_FORMAT_ETC2_RGB8, 0b111'11'0'01, 0x18, 0x4c, 0b1101'10'1'1), 0),
              ElementsAre(rgba(221, 17, 136), rgba(100, 236, 253), rgba(68, 204, 221), rgba(36, 172, 189)));
}

TEST(Codecs, Etc2HModeTakesABitOfItsDistanceFromTheOrderOfItsColours) {
  // (13, 1, 8) is not below (4, 12, 13), so the distance is number 0b101.
  EXPECT_THAT(
      column(etc(DTEXL_FORMAT_ETC2_RGB8, 0b0'1101'000, 0b000'1'1'1'00, 0b0'0100'110, 0b0'1101'1'1'0), 0),
      ElementsAre(rgba(253, 49, 168), rgba(189, 0, 104), rgba(100, 236, 253), rgba(36, 172, 189)));
}

TEST(Codecs, Etc2PlanarModeIsTwoRamps) {
  // Black at the origin, red to the right and green below.
  const Texels texels = decode(DTEXL_FORMAT_ETC2_RGB8, {0, 0, 0x04, 0x7f, 0, 0, 0x1f, 0xc0});
  const unsigned ramp[] = {0, 64, 128, 191};
  for (unsigned i = 0; i < 16; ++i) EXPECT_EQ(texels[i], rgba(ramp[i % 4], ramp[i / 4], 0));
}

TEST(Codecs, PunchThroughLosesItsSmallModifiersToAHole) {
  EXPECT_THAT(column(etc(DTEXL_FORMAT_ETC2_RGB8A1, 0b11100'000, 0b00100'000, 0b00011'000, 0), 0),
              ElementsAre(rgba(231, 33, 24), rgba(239, 41, 32), 0, rgba(223, 25, 16)));
}

TEST(Codecs, EacScalesAModifierAndWidensTo16Bits) {
  // A multiplier of 2, and table 13's modifier 3, which is -10.
  const auto block = [](std::uint8_t base, std::uint8_t multiplier = 2) {
    return std::vector<std::uint8_t>{
        base, static_cast<std::uint8_t>(multiplier << 4 | 13), 0x6d, 0xb6, 0xdb, 0x6d, 0xb6, 0xdb};
  };
  std::vector<std::uint8_t> with_color = block(103);
  with_color.resize(16);
  EXPECT_THAT(decode(DTEXL_FORMAT_ETC2_RGBA8, with_color), Each(rgba(2, 2, 2, 83)));
  EXPECT_THAT(decode(DTEXL_FORMAT_EAC_R11, block(103)), Each(668 * 32 + 668 / 64));
  EXPECT_THAT(decode(DTEXL_FORMAT_EAC_R11, block(103, 0)), Each(818 * 32 + 818 / 64));
  EXPECT_THAT(decode(DTEXL_FORMAT_EAC_R11_SNORM, block(60)), Each(320 * 32 + 320 / 32));
  EXPECT_THAT(decode(DTEXL_FORMAT_EAC_R11_SNORM, block(128)), Each(65536 - 32767));
}

TEST(Codecs, Dxt1HasThirdsOrAHalfAndAHole) {
  EXPECT_THAT(first(decode(DTEXL_FORMAT_DXT1_RGBA, {0, 0xf8, 0x1f, 0, 0xe4, 0, 0, 0}), 4),
              ElementsAre(rgba(255, 0, 0), rgba(0, 0, 255), rgba(170, 0, 85), rgba(85, 0, 170)));
  EXPECT_THAT(first(decode(DTEXL_FORMAT_DXT1_RGBA, {0x1f, 0, 0, 0xf8, 0xe4, 0, 0, 0}), 4),
              ElementsAre(rgba(0, 0, 255), rgba(255, 0, 0), rgba(127, 0, 127), 0));
}

TEST(Codecs, RgtcRoundsToTheNearestCode) {
  const auto values = [](dtexl_format format, std::uint8_t a, std::uint8_t b) {
    return first(decode(format, {a, b, 0x88, 0xc6, 0xfa, 0, 0, 0}), 8);  // the indices 0 to 7
  };
  EXPECT_THAT(values(DTEXL_FORMAT_RGTC1, 200, 10), ElementsAre(200, 10, 173, 146, 119, 91, 64, 37));
  EXPECT_THAT(values(DTEXL_FORMAT_RGTC1, 10, 14), ElementsAre(10, 14, 11, 12, 12, 13, 0, 255));
  // -128 counts as -127.
  EXPECT_THAT(values(DTEXL_FORMAT_RGTC1_SNORM, 128, 127),
              ElementsAre(256 - 127, 127, 256 - 76, 256 - 25, 25, 76, 256 - 127, 127));
}

TEST(Codecs, AnAstcBlockOfOneColourFillsEveryShapeAndABadOneIsMagenta) {
  for (const dtexl_format format : {DTEXL_FORMAT_ASTC_5X4, DTEXL_FORMAT_ASTC_12X10_SRGB}) {
    EXPECT_THAT(decode(format, {0xfc, 0xfd, 255, 255, 255, 255, 255, 255, 10, 10, 20, 20, 30, 30, 40, 40}),
                Each(rgba(10, 20, 30, 40)));
    EXPECT_THAT(decode(format, std::vector<std::uint8_t>(16)), Each(rgba(255, 0, 255)));
  }
}

}  // namespace
}  // namespace dtexl
