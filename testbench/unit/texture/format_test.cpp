#include <gmock/gmock.h>

#include <cmath>

#include "testbench/unit/texture/reference.h"

namespace dtexl::test {
namespace {

struct Planes {
  std::array<std::vector<float>, 4> rgba;

  Planes(const Format& format, std::span<const std::uint8_t> texels) {
    for (auto& plane : rgba) plane.resize(texels.size() / dtexl_texel_bytes(format.id));
    unpack_texels(format, texels.data(), rgba[0].size(),
                  {rgba[0].data(), rgba[1].data(), rgba[2].data(), rgba[3].data()});
  }

  void pack(const Format& format, std::span<std::uint8_t> texels) const {
    pack_texels(format, {rgba[0].data(), rgba[1].data(), rgba[2].data(), rgba[3].data()}, rgba[0].size(),
                texels.data());
  }
};

std::uint64_t packed(dtexl_format format, const std::array<float, 4>& rgba, std::uint64_t texel = 0) {
  pack_texels(format_of(format), {&rgba[0], &rgba[1], &rgba[2], &rgba[3]}, 1,
              reinterpret_cast<std::uint8_t*>(&texel));
  return texel;
}

/// Every 16 bits of a texel take each value in turn, if there are enough texels.
std::vector<std::uint8_t> varied_texels(const Format& format, std::size_t count) {
  const std::size_t texel_bytes = dtexl_texel_bytes(format.id);
  std::vector<std::uint8_t> bytes(count * texel_bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = i / texel_bytes * (40503 + i % texel_bytes / 2 * 9002) >> i % texel_bytes % 2 * 8;
  }
  return bytes;
}

TEST(Format, ChannelsLieWhereTheNameSays) {
  const std::array<float, 4> color{0.2F, 0.4F, 0.6F, 0.8F};
  const std::pair<dtexl_format, std::uint64_t> cases[] = {
      {DTEXL_FORMAT_R8, 0x33},
      {DTEXL_FORMAT_A8, 0xcc},
      {DTEXL_FORMAT_L8, 0x33},
      {DTEXL_FORMAT_RG8, 0x6633},
      {DTEXL_FORMAT_L8A8, 0xcc33},
      {DTEXL_FORMAT_B5G6R5, 6 << 11 | 25 << 5 | 19},
      {DTEXL_FORMAT_B5G5R5A1, 1 << 15 | 6 << 10 | 12 << 5 | 19},
      {DTEXL_FORMAT_B4G4R4A4, 0xc369},
      {DTEXL_FORMAT_Z16, 0x3333},
      {DTEXL_FORMAT_RGBA8, 0xcc996633},
      {DTEXL_FORMAT_RGBX8, 0xff996633},
      {DTEXL_FORMAT_BGRA8, 0xcc336699},
      {DTEXL_FORMAT_BGRX8, 0xff336699},
      {DTEXL_FORMAT_RGBA8_SRGB, 0xcccbaa7c},
      {DTEXL_FORMAT_RGBX8_SRGB, 0xffcbaa7c},
      {DTEXL_FORMAT_BGRA8_SRGB, 0xcc7caacb},
      {DTEXL_FORMAT_BGRX8_SRGB, 0xff7caacb},
      {DTEXL_FORMAT_Z24X8, 0x333333},
      {DTEXL_FORMAT_Z24S8, 0x333333},
      {DTEXL_FORMAT_S8Z24, 0x33333300},
      {DTEXL_FORMAT_Z32F, 0x3e4ccccd},
      {DTEXL_FORMAT_RGBA16, 0xcccc999966663333},
      {DTEXL_FORMAT_RGBA16F, 0x3a6638cd36663266},
      {DTEXL_FORMAT_B5G5R5X1, 6 << 10 | 12 << 5 | 19},
      {DTEXL_FORMAT_B4G4R4X4, 0x369},
      {DTEXL_FORMAT_R16, 0x3333},
      {DTEXL_FORMAT_RG16, 0x66663333},
      {DTEXL_FORMAT_RGBX16, 0x999966663333},
      {DTEXL_FORMAT_R16F, 0x3266},
      {DTEXL_FORMAT_RG16F, 0x36663266},
      {DTEXL_FORMAT_RGBX16F, 0x38cd36663266},
      {DTEXL_FORMAT_R32F, 0x3e4ccccd},
      {DTEXL_FORMAT_RG32F, 0x3ecccccd3e4ccccd},
      {DTEXL_FORMAT_RGBA8_SNORM, 102 << 24 | 76 << 16 | 51 << 8 | 25},
      {DTEXL_FORMAT_RG16_SNORM, 13107 << 16 | 6553},
      {DTEXL_FORMAT_RGB10A2, 2U << 30 | 614 << 20 | 409 << 10 | 205},
      {DTEXL_FORMAT_RGB10X2, 614 << 20 | 409 << 10 | 205},
      {DTEXL_FORMAT_R11G11B10F, (14 << 5 | 6) << 22 | (13 << 6 | 38) << 11 | (12 << 6 | 38)},
      {DTEXL_FORMAT_Z32F_S8X24, 0x3e4ccccd},
      {DTEXL_FORMAT_L8A8_SRGB, 0xcc7c},
      {DTEXL_FORMAT_A16, 0xcccc},
      {DTEXL_FORMAT_L16A16F, 0x3a663266},
      {DTEXL_FORMAT_L32A32F, 0x3f4ccccd3e4ccccd},
  };
  for (const auto& [format, texel] : cases) EXPECT_EQ(packed(format, color), texel) << format_of(format).name;
}

TEST(Format, PackingClampsAndKeepsStencil) {
  on_each_target([] {
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA8, {-1, INFINITY, NAN, 2}), 0xff00ff00);
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA8_SRGB, {-1, INFINITY, NAN, 2}), 0xff00ff00);
    EXPECT_EQ(packed(DTEXL_FORMAT_S8Z24, {1}, 0x12345678), 0xffffff78);
    EXPECT_EQ(packed(DTEXL_FORMAT_Z24S8, {0}, 0x92345678), 0x92000000);
    EXPECT_EQ(packed(DTEXL_FORMAT_Z32F_S8X24, {1}, 0x9212345678), 0x923f800000);
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA8_SNORM, {-2, INFINITY, NAN, -0.25F}), 0xe0007f81);
  });
}

TEST(Format, HalfFloatsRoundToEvenAndOverflowToInfinity) {
  on_each_target([] {
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA16F, {2049, 2051, 65519, 65520}), 0x7c007bff68026800);
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA16F, {0x1p-25F, -0x3p-25F, NAN, -1e30F}), 0xfc007e0080020000);
  });
}

TEST(Format, IntegersClampToTheirChannels) {
  const auto bits = std::bit_cast<std::array<float, 4>>(std::array{-200, 200, -1, 3});
  on_each_target([&] {
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA8_SINT, bits), 0x03ff7f80);
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA8_UINT, bits), 0x03ffc8ff);
    EXPECT_EQ(packed(DTEXL_FORMAT_RGBA16_SINT, bits), 0x0003ffff00c8ff38);
    EXPECT_EQ(packed(DTEXL_FORMAT_RGB10A2_UINT, bits), 3U << 30 | 1023 << 20 | 200 << 10 | 1023);
    EXPECT_EQ(packed(DTEXL_FORMAT_RG32_UINT, bits), 0xc8ffffff38);
    EXPECT_EQ(packed(DTEXL_FORMAT_RG32_SINT, bits), 0xc8ffffff38);
  });
}

TEST(Format, UnsignedFloatsRoundToEvenAndStayFiniteAndPositive) {
  const auto texel = [](unsigned red, unsigned green, unsigned blue) {
    return red | green << 11 | blue << 22;
  };
  on_each_target([&] {
    EXPECT_EQ(packed(DTEXL_FORMAT_R11G11B10F, {129, 131, 67}), texel(22 << 6, 22 << 6 | 2, 21 << 5 | 2));
    EXPECT_EQ(packed(DTEXL_FORMAT_R11G11B10F, {1e9F, INFINITY, 65000}), texel(0x7bf, 0x7c0, 0x3df));
    EXPECT_EQ(packed(DTEXL_FORMAT_R11G11B10F, {-INFINITY, -NAN, 0x3p-19F}), texel(0, 0x7e0, 3));
  });
}

TEST(Format, ASharedExponentScalesEachMantissa) {
  const auto texel = std::bit_cast<std::array<std::uint8_t, 4>>(17 << 27 | 511 << 18 | 1 << 9 | 128);
  const Planes planes(format_of(DTEXL_FORMAT_RGB9E5), texel);
  EXPECT_EQ(planes.rgba, (std::array<std::vector<float>, 4>{{{1}, {1.0F / 128}, {511.0F / 128}, {1}}}));
}

TEST(Format, SrgbIsEncodedToTheNearestCode) {
  for (int i = 0; i <= 4000; ++i) {
    const float linear = std::pow(i / 4000.0F, 2.0F);
    const double exact = linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
    ASSERT_NEAR(packed(DTEXL_FORMAT_RGBA8_SRGB, {linear}), 255 * exact, 0.501);
  }
}

TEST(Format, UnpackingMatchesTheFormulas) {
  for (const Format& format : formats()) {
    const auto texels = varied_texels(format, 2051);
    const Planes planes(format, texels);
    for (std::size_t i = 0; i < planes.rgba[0].size(); ++i) {
      const Color expected = reference_texel(format, &texels[i * dtexl_texel_bytes(format.id)]);
      for (unsigned c = 0; c < 4; ++c) {
        const float tolerance = format.encoding == Encoding::srgb ? 4e-6F : 0;
        const double wanted = format.is_integer() ? expected[c] : static_cast<float>(expected[c]);
        ASSERT_THAT(number_in(format, planes.rgba[c][i]), testing::NanSensitiveDoubleNear(wanted, tolerance))
            << format.name;
      }
    }
  }
}

TEST(Format, EveryValueSurvivesARoundTripOnEveryTarget) {
  for (const Format& format : formats()) {
    if (!format.is_drawable()) continue;
    auto texels = varied_texels(format, 65536 + 3);
    const Planes expected(format, texels);
    on_each_target([&] {
      expected.pack(format, texels);
      const Planes again(format, texels);
      for (unsigned c = 0; c < 4; ++c) {
        const float *before = expected.rgba[c].data(), *after = again.rgba[c].data();
        for (std::size_t i = 0, count = again.rgba[c].size(); i < count; ++i) {
          if (std::bit_cast<int>(before[i]) == std::bit_cast<int>(after[i])) continue;
          ASSERT_TRUE(!format.is_integer() && std::isnan(before[i]) && std::isnan(after[i])) << format.name;
        }
      }
    });
  }
}

TEST(Format, ARunTouchesNothingPastItsEnd) {
  const Format& format = format_of(DTEXL_FORMAT_B5G6R5);
  for (std::size_t count = 0; count < 35; ++count) {
    const GuardedBytes texels(2 * count), plane(4 * count);
    auto* const values = reinterpret_cast<float*>(plane.bytes().data());
    std::fill_n(values, count, 2);
    on_each_target([&] {
      pack_texels(format, {values, values, values, nullptr}, count, texels.bytes().data());
      unpack_texels(format, texels.bytes().data(), count, {nullptr, values});
    });
    EXPECT_THAT(std::span(values, count), testing::Each(1));
  }
}

}  // namespace
}  // namespace dtexl::test
