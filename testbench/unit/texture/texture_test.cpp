// Cases worked out by hand.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "models/base/error.h"
#include "testbench/unit/texture/support.h"

namespace dtexl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Sampling : public testing::Test, public Batch {
protected:
  /// Quad 0, with s growing across it and t down it.
  void place(float s, float t, float ds = 0, float dt = 0, float r = 0) {
    for (unsigned lane = 0; lane < 4; ++lane) {
      coord[0].lane[lane] = s + (lane % 2 == 1 ? ds : 0);
      coord[1].lane[lane] = t + (lane >= 2 ? dt : 0);
      coord[2].lane[lane] = r;
    }
  }

  float red(const StoredTexture& texture) {
    sample(texture);
    return out[0].lane[0];
  }

  unsigned steps() const { return footprints[0].filter_steps; }
};

dtexl_texture filtered(dtexl_texture texture, dtexl_mip_filter mip_filter = DTEXL_MIP_NONE) {
  texture.sampler.min_filter = texture.sampler.mag_filter = DTEXL_FILTER_LINEAR;
  texture.sampler.mip_filter = mip_filter;
  return texture;
}

/// 64x64, with every texel holding the number of its level.
struct NumberedLevels : StoredTexture {
  explicit NumberedLevels(dtexl_mip_filter mip_filter)
      : StoredTexture(filtered(describe(DTEXL_FORMAT_Z32F, 64, 64, 7), mip_filter)) {
    for (unsigned level = 0; level < 7; ++level) {
      std::fill(reinterpret_cast<float*>(at(address(0, 0, 0, level))),
                reinterpret_cast<float*>(std::to_address(storage.bytes().end())), level);
    }
  }
};

TEST_F(Sampling, BilinearWeighsFourTexels) {
  const StoredTexture texture(filtered(describe(DTEXL_FORMAT_L8, 2, 2)));
  *texture.at(texture.address(1, 0)) = 40;
  *texture.at(texture.address(0, 1)) = 80;
  *texture.at(texture.address(1, 1)) = 200;
  place(0.375F, 0.5F);  // A quarter of the way across and half way down: the mean of 10 and 110.
  sample(texture);
  EXPECT_THAT(color(0), ElementsAre(60.0F / 255, 60.0F / 255, 60.0F / 255, 1));
}

TEST_F(Sampling, OneTexelAPixelCopiesAnImageOfAnySize) {
  const StoredTexture texture(filtered(describe(DTEXL_FORMAT_R8, 255, 3, 8), DTEXL_MIP_LINEAR));
  for (unsigned x = 0; x < 255; ++x) *texture.at(texture.address(x, 1)) = x * 7;
  for (unsigned x = 0; x < 255; ++x) {
    place((x + 0.5F) / 255, 0.5F, 1.0F / 255, 1.0F / 3);
    ASSERT_EQ(red(texture), (x * 7 % 256) / 255.0F);
    ASSERT_EQ(steps(), 1);
  }
}

TEST_F(Sampling, SrgbIsDecodedBeforeFiltering) {
  const StoredTexture texture(filtered(describe(DTEXL_FORMAT_RGBA8_SRGB, 2, 1)));
  *texture.at(texture.address(1, 0)) = 255;
  place(0.5F, 0.5F);
  EXPECT_EQ(red(texture), 0.5F);
}

TEST_F(Sampling, EachWrapModeReadsItsTexels) {
  StoredTexture texture(describe(DTEXL_FORMAT_R8, 3, 1));
  for (unsigned x = 0; x < 3; ++x) *texture.at(texture.address(x, 0)) = 'a' + x;
  texture.sampler.border[0] = '.' / 255.0F;
  const char* const expected[] = {"cabcabcabca", "aaaaabccccc", "aaaaabccccc", "....abc....",
                                  "ccbaabccbaa", "ccbaabccccc", "ccbaabccccc", ".cbaabc...."};
  for (unsigned mode = 0; mode < 8; ++mode) {
    texture.sampler.wrap[0] = mode;
    std::string seen;
    for (int x = -4; x < 7; ++x) {
      place((x + 0.5F) / 3, 0);
      seen += static_cast<char>(std::lround(red(texture) * 255));
    }
    EXPECT_EQ(seen, expected[mode]) << mode;
  }
}

TEST_F(Sampling, ClampReachesHalfWayIntoABorderLimitedToTheFormat) {
  StoredTexture texture(filtered(describe(DTEXL_FORMAT_RG8, 4, 4)));
  texture.sampler.wrap[0] = DTEXL_WRAP_CLAMP;
  std::ranges::copy(std::array{7.0F, 0.5F, 0.5F, 0.5F}, texture.sampler.border);
  place(9, 0.5F);
  sample(texture);
  EXPECT_THAT(color(0), ElementsAre(0.5F, 0.25F, 0, 1));
}

TEST_F(Sampling, LevelOfDetailFollowsTheLogarithmOfTheScale) {
  const NumberedLevels texture(DTEXL_MIP_LINEAR);
  for (int eighths = 0; eighths <= 48; ++eighths) {
    place(0, 0, std::exp2(eighths / 8.0F) / 64, 1.0F / 64);
    EXPECT_NEAR(red(texture), eighths / 8.0, eighths % 4 == 0 ? 0 : 0.046);
    EXPECT_EQ(steps(), eighths % 8 == 0 ? 1 : 2);
  }
}

TEST_F(Sampling, MagnificationAndTheLastLevelReadOneLevel) {
  const NumberedLevels texture(DTEXL_MIP_LINEAR);
  request.mode = LodMode::given;
  for (const auto& [given, level] : {std::pair{-0.5F, 0}, {6.5F, 6}}) {
    std::fill_n(lod.lane, 4, given);
    EXPECT_EQ(red(texture), level);
    EXPECT_EQ(steps(), 1);
  }
}

TEST_F(Sampling, NearestLevelRoundsAHalfDown) {
  const NumberedLevels texture(DTEXL_MIP_NEAREST);
  request.mode = LodMode::given;
  std::ranges::copy(std::array{0.5F, 0.501F, 1.5F, 99.0F}, lod.lane);
  sample(texture);
  EXPECT_THAT(std::span(out[0].lane, 4), ElementsAre(0, 1, 1, 6));
}

TEST_F(Sampling, AnisotropyTradesLevelsForProbes) {
  NumberedLevels texture(DTEXL_MIP_LINEAR);
  place(0, 0, 16.0F / 64, 2.0F / 64);
  for (const auto& [limit, level, probes] : {std::array{1, 4, 1}, {2, 3, 2}, {8, 1, 8}, {16, 1, 8}}) {
    texture.sampler.max_anisotropy = limit;
    EXPECT_EQ(red(texture), level);
    EXPECT_EQ(steps(), probes);
  }
}

TEST_F(Sampling, DepthIsComparedBeforeFiltering) {
  StoredTexture texture(filtered(describe(DTEXL_FORMAT_Z16, 2, 1)));
  std::memset(texture.at(texture.address(1, 0)), 0xff, 2);
  texture.sampler.compare_enable = 1;
  texture.sampler.compare = DTEXL_COMPARE_LEQUAL;
  place(0.375F, 0.5F);
  std::ranges::copy(std::array{0.0F, 0.1F, 1.0F, 5.0F}, reference.lane);
  sample(texture);
  EXPECT_THAT(std::span(out[0].lane, 4), ElementsAre(1, 0.25F, 0.25F, 0.25F));
}

TEST_F(Sampling, ASeamlessCubeBlendsTheFacesAtAnEdgeAndACorner) {
  StoredTexture texture(filtered(describe(DTEXL_FORMAT_R8, 1, 1, 1, DTEXL_IMAGE_CUBE, 6)));
  *texture.at(texture.address(0, 0, 0)) = 255;  // +X
  place(1, 0, 0, 0, 1);
  EXPECT_EQ(red(texture), 0);
  texture.sampler.seamless_cube = 1;
  EXPECT_EQ(red(texture), 0.5F);
  place(1, -1, 0, 0, 1);
  EXPECT_EQ(red(texture), 1.0F / 3);
}

TEST_F(Sampling, AFootprintHasEachLineOnce) {
  const StoredTexture texture(filtered(describe(DTEXL_FORMAT_RGBA8, 16, 16)));
  const Line first = line_of(texture.image.address);
  place(0.5F / 16, 0.5F / 16, 1.0F / 16, 1.0F / 16);  // Texels 0 to 2.
  sample(texture);
  EXPECT_THAT(lines_of(0), ElementsAre(first));
  place(6.5F / 16, 2.5F / 16, 1.0F / 16, 1.0F / 16);  // Column 8 and row 4 have no weight, but count.
  sample(texture);
  EXPECT_THAT(lines, ElementsAre(first, first + 1, first + 3, first + 4, first + 6));
  EXPECT_EQ(footprints[0].first_line, 1);
}

TEST_F(Sampling, DensityIsTheRootOfAPixelsAreaInTheFinestLevelRead) {
  const auto density = [&](const StoredTexture& texture, float texels_across, float texels_down) {
    place(0.25F, 0.25F, texels_across / 64, texels_down / 64);
    sample(texture);
    return 1.0 * footprints[0].density / Footprint::density_unit;
  };
  const NumberedLevels flat(DTEXL_MIP_NONE), trilinear(DTEXL_MIP_LINEAR);
  EXPECT_EQ(density(flat, 1, 1), 1);
  EXPECT_EQ(density(flat, -0.25F, 1), 0.5);
  EXPECT_EQ(density(flat, 6, 6), 6);
  EXPECT_EQ(density(flat, 9, 9), 255.0 / 32);
  EXPECT_EQ(density(trilinear, 6, 6), 1.5);  // Levels 2 and 3.
  EXPECT_EQ(density(trilinear, 4, 1), 0.5);  // Level 2, for the longer side.
  EXPECT_EQ(density(StoredTexture(describe(DTEXL_FORMAT_R8, 64, 1, 1, DTEXL_IMAGE_1D)), 2, 0), 2);

  place(0, 0, 3.0F / 64, 3.0F / 64);  // Turned, with sides of (3, 4) and (-4, 3) texels.
  coord[1].lane[1] = 4.0F / 64;
  coord[0].lane[2] = -4.0F / 64;
  sample(flat);
  EXPECT_EQ(footprints[0].density, 5 * 32);

  request.mode = LodMode::given;
  std::fill_n(lod.lane, 4, 1.0F);
  EXPECT_EQ(density(trilinear, 6, 6), 3);
  request.mode = LodMode::fetch;
  place(0, 0, std::bit_cast<float>(2), std::bit_cast<float>(2));
  sample(flat);
  EXPECT_EQ(footprints[0].density, 2 * 32);
  active[0] = 0;
  sample(flat);
  EXPECT_EQ(footprints[0].density, 0);
}

TEST_F(Sampling, EveryTexelOfTheWidestImageFindsItsCompressedBlock) {
  StoredTexture texture(describe(DTEXL_FORMAT_RGBA8, 16384, 1));
  texture.image.layout = DTEXL_LAYOUT_LINEAR;
  texture.image.compression = DTEXL_BLOCKS_6X6_128_BITS;
  for (unsigned x = 0; x < 16384; ++x) {
    place((x + 0.5F) / 16384, 0);
    sample(texture);
    ASSERT_THAT(lines_of(0), ElementsAre(line_of(texture.image.address) + x / 24)) << x;
  }
}

TEST_F(Sampling, TheLargestFootprintIsWhole) {
  StoredTexture texture(filtered(describe(DTEXL_FORMAT_RGBA32F, 1024, 1024, 2), DTEXL_MIP_LINEAR));
  texture.sampler.max_anisotropy = 16;
  texture.sampler.min_lod = texture.sampler.max_lod = 0.5F;
  request.mode = LodMode::gradients;
  // A line holds 2x2 of these texels, and every probe falls where four lines meet, in both levels.
  place(0, 0, 0.5F, 0.5F);
  std::fill_n(ddx[0].lane, 4, 0.25F);
  sample(texture);
  EXPECT_EQ(footprints[0].line_count, 4 * 16 * 2 * 4);
  EXPECT_EQ(steps(), 32);
}

TEST_F(Sampling, TheBorderAndInactiveLanesTouchNoLine) {
  StoredTexture texture(filtered(describe(DTEXL_FORMAT_RGBA8, 16, 16)));
  texture.sampler.wrap[0] = DTEXL_WRAP_CLAMP_TO_BORDER;
  place(-1, 0);
  request.quads = 2;
  active[1] = 0;
  sample(texture);
  EXPECT_THAT(lines, ElementsAre());
  EXPECT_EQ(footprints[0].filter_steps, 1);
  EXPECT_EQ(footprints[1].filter_steps, 0);
}

TEST_F(Sampling, TheLastTexelOfTheLargestImageIsReached) {
  const StoredTexture texture(describe(DTEXL_FORMAT_RGBA16, 16384, 16384));
  std::ranges::fill(texture.storage.bytes().last(2), 0xff);
  place(-1e-5F, -1e-5F);
  sample(texture);
  EXPECT_THAT(color(0), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(lines, ElementsAre(line_of(texture.image.address + max_image_bytes) - 1));
}

TEST_F(Sampling, AnUnboundSlotIsOpaqueBlack) {
  const Texture texture({}, {});
  texture.sample({.quads = 1, .out = request.out}, footprints.data(), lines);
  EXPECT_THAT(color(3), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(lines, ElementsAre());
  EXPECT_THAT(texture.size(0), ElementsAre(0, 0, 0, 0));
}

TEST_F(Sampling, IntegersKeepEveryBitAndAreNeverFiltered) {
  constexpr std::uint32_t signalling_nan = 0xff800001;
  StoredTexture texture(filtered(describe(DTEXL_FORMAT_RG32_UINT, 2, 1)));
  const std::uint32_t texel[] = {signalling_nan, 3};
  std::memcpy(texture.at(texture.address(0, 0)), texel, sizeof texel);
  texture.sampler.wrap[0] = DTEXL_WRAP_CLAMP_TO_BORDER;
  texture.sampler.border[0] = std::bit_cast<float>(2);
  texture.sampler.border[1] = std::bit_cast<float>(signalling_nan);
  const auto bits = [&](unsigned lane) { return std::bit_cast<std::array<std::uint32_t, 4>>(color(lane)); };
  place(0.49F, 0.5F, 1);
  on_each_target([&] {
    sample(texture);
    EXPECT_THAT(bits(0), ElementsAre(signalling_nan, 3, 0, 1));
    EXPECT_THAT(bits(1), ElementsAre(2, signalling_nan, 0, 1));
  });
}

TEST_F(Sampling, AFetchReachesTheLastTexelOfTheLargestBufferAndNoFurther) {
  dtexl_texture description = describe(DTEXL_FORMAT_R8, DTEXL_MAX_BUFFER_TEXELS, 1, 1, DTEXL_IMAGE_BUFFER);
  description.image.layout = DTEXL_LAYOUT_LINEAR;
  const StoredTexture buffer(description);
  buffer.storage.bytes().back() = 51;
  request.mode = LodMode::fetch;
  coord[1].lane[0] = std::bit_cast<float>(7);  // A buffer has no rows or layers.
  coord[0].lane[0] = std::bit_cast<float>(DTEXL_MAX_BUFFER_TEXELS - 1);
  EXPECT_EQ(red(buffer), 0.2F);
  coord[0].lane[0] = std::bit_cast<float, int>(DTEXL_MAX_BUFFER_TEXELS);
  EXPECT_EQ(red(buffer), 0);
  EXPECT_THAT(buffer.bind().size(0), ElementsAre(1 << 24, 1, 1, 1));
  ++description.image.width;
  EXPECT_THAT([&] { check_image(description.image); }, ThrowsMessage<JobFault>(HasSubstr("is 16777217")));
}

TEST(Texture, SizeIsThatOfTheView) {
  StoredTexture array(describe(DTEXL_FORMAT_R8, 20, 6, 5, DTEXL_IMAGE_2D_ARRAY, 8));
  array.view = {{}, 1, 3, 2, 4};
  EXPECT_THAT(array.bind().size(1), ElementsAre(5, 1, 3, 3));
  EXPECT_THAT(array.bind().size(3), ElementsAre(0, 0, 0, 3));
  const StoredTexture volume(describe(DTEXL_FORMAT_R8, 20, 6, 5, DTEXL_IMAGE_3D, 8));
  EXPECT_THAT(volume.bind().size(1), ElementsAre(10, 3, 4, 5));
}

TEST(Texture, RefusesAMalformedDescriptionByName) {
  using Change = void (*)(dtexl_texture&);
  const std::pair<const char*, Change> cases[] = {
      {"image.format is 0x499", [](dtexl_texture& t) { t.image.format = 0x499; }},
      {"image.kind is 7", [](dtexl_texture& t) { t.image.kind = 7; }},
      {"height of a buffer is 4", [](dtexl_texture& t) { t.image.kind = DTEXL_IMAGE_BUFFER; }},
      {"image.layout is 2", [](dtexl_texture& t) { t.image.layout = 2; }},
      {"image.width is 0", [](dtexl_texture& t) { t.image.width = 0; }},
      {"image.height is 16385", [](dtexl_texture& t) { t.image.height = 16385; }},
      {"image.layers is 2049", [](dtexl_texture& t) { t.image.layers = 2049; }},
      {"image.levels is 5; it must be from 1 to 4", [](dtexl_texture& t) { t.image.levels = 5; }},
      {"height of a 1D image is 4", [](dtexl_texture& t) { t.image.kind = DTEXL_IMAGE_1D_ARRAY; }},
      {"no array is 2", [](dtexl_texture& t) { t.image.kind = DTEXL_IMAGE_2D; }},
      {"height of a cube is 4", [](dtexl_texture& t) { t.image.kind = DTEXL_IMAGE_CUBE; }},
      {"multiple of 64", [](dtexl_texture& t) { t.image.address = 32; }},
      {"must end by", [](dtexl_texture& t) { t.image.address = -64; }},
      {"limit is 2147483648", [](dtexl_texture& t) { t.image.width = t.image.height = 16384; }},
      {"view.swizzle is 6", [](dtexl_texture& t) { t.view.swizzle[3] = 6; }},
      {"view.last_level is 4", [](dtexl_texture& t) { t.view.last_level = 4; }},
      {"view.last_layer is 2", [](dtexl_texture& t) { t.view.last_layer = 2; }},
      {"sampler.wrap is 8", [](dtexl_texture& t) { t.sampler.wrap[2] = 8; }},
      {"sampler.max_anisotropy is 17", [](dtexl_texture& t) { t.sampler.max_anisotropy = 17; }},
      {"sampler.mip_filter is 3", [](dtexl_texture& t) { t.sampler.mip_filter = 3; }},
      {"must be a number", [](dtexl_texture& t) { t.sampler.min_lod = NAN; }},
      {"lies outside", [](dtexl_texture&) {}},
  };
  for (const auto& [message, change] : cases) {
    dtexl_texture description = describe(DTEXL_FORMAT_RGBA8, 8, 4, 4, DTEXL_IMAGE_2D_ARRAY, 2);
    change(description);
    EXPECT_THAT([&] { return Texture(description, {}); }, ThrowsMessage<JobFault>(HasSubstr(message)));
  }
}

TEST(Layout, GivesEveryTexelItsOwnPlace) {
  for (const dtexl_format format : {DTEXL_FORMAT_R8, DTEXL_FORMAT_Z16, DTEXL_FORMAT_RGBA32F}) {
    for (const dtexl_layout layout : {DTEXL_LAYOUT_MORTON, DTEXL_LAYOUT_LINEAR}) {
      dtexl_texture description = describe(format, 70, 19, 7, DTEXL_IMAGE_3D, 3);
      description.image.layout = layout;
      const StoredTexture texture(description);
      for (unsigned level = 0; level < 7; ++level) {
        const unsigned width = dtexl_minify(70, level), height = dtexl_minify(19, level);
        for (unsigned i = 0; i < width * height * dtexl_minify(3, level); ++i) {
          const Address address = texture.address(i % width, i / width % height, i / width / height, level);
          ASSERT_EQ(address % dtexl_texel_bytes(format), 0);
          ASSERT_EQ((*texture.at(address))++, 0);
        }
      }
    }
  }
}

TEST(Layout, ALineHoldsFourByFourTexelsOrSixteenOfARow) {
  StoredTexture texture(describe(DTEXL_FORMAT_RGBA8, 512, 300));
  for (unsigned y = 0; y < 300; y += 7) {
    for (unsigned x = 0; x < 512; x += 5) {
      texture.image.layout = DTEXL_LAYOUT_MORTON;
      ASSERT_EQ(line_of(texture.address(x, y)), line_of(texture.address(x / 4 * 4, y / 4 * 4)));
      texture.image.layout = DTEXL_LAYOUT_LINEAR;
      ASSERT_EQ(line_of(texture.address(x, y) - texture.image.address), y * 32 + x / 16);
    }
  }
}

TEST_F(Sampling, AFetchFindsTexelsInEveryBlockOfALargeImage) {
  const StoredTexture texture(describe(DTEXL_FORMAT_R8, 600, 700));
  request.mode = LodMode::fetch;
  for (int i = 1; i < 256; ++i) {
    const int x = i * 37 % 600, y = i * 91 % 700;
    *texture.at(texture.address(x, y)) = i;
    coord[0].lane[0] = std::bit_cast<float>(x);
    coord[1].lane[0] = std::bit_cast<float>(y);
    ASSERT_EQ(red(texture), i / 255.0F);
  }
}

}  // namespace
}  // namespace dtexl::test
