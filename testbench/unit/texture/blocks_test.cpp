// Sampling images of compressed formats.
#include <gmock/gmock.h>

#include <cstring>
#include <random>
#include <thread>

#include "models/base/error.h"
#include "models/texture/codecs/codecs.h"
#include "models/texture/decode_cache.h"
#include "testbench/unit/texture/support.h"

namespace dtexl::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void fill_randomly(const StoredTexture& texture, std::mt19937& random) {
  std::ranges::generate(texture.storage.bytes(), std::ref(random));
}

/// The same texels in the format that they decode to, put there one at a time.
struct Unpacked : StoredTexture {
  explicit Unpacked(const StoredTexture& blocks)
      : StoredTexture([&] {
          dtexl_texture description = blocks;
          description.image.format = decoded_format(blocks.image.format);
          return description;
        }()) {
    const BlockDecoder decoder = make_decoder(blocks.image.format);
    const unsigned across = dtexl_block_texels(blocks.image.format, 0),
                   down = dtexl_block_texels(blocks.image.format, 1);
    std::vector<std::uint32_t> texels(std::size_t{across} * down);
    for (unsigned i = 0; i < image.levels; ++i) {
      const dtexl_level level = dtexl_image_level(&image, i);
      for (unsigned n = 0; n < level.width * level.height * level.layers; ++n) {
        const unsigned x = n % level.width, y = n / level.width % level.height,
                       layer = n / level.width / level.height;
        if (x % across == 0) {
          decoder({blocks.at(blocks.address(x / across, y / down, layer, i)),
                   dtexl_texel_bytes(blocks.image.format)},
                  texels.data());
        }
        std::memcpy(at(address(x, y, layer, i)), &texels[y % down * across + x % across], level.texel_bytes);
      }
    }
  }
};

void scatter(Batch& batch, std::mt19937& random) {
  std::uniform_real_distribution<float> between(-1.5F, 2.5F);
  batch.request.quads = batch_quads;
  batch.request.mode = LodMode::given;
  for (unsigned lane = 0; lane < 4 * batch_quads; ++lane) {
    for (Lanes& coord : batch.coord) coord.lane[lane] = between(random);
    batch.lod.lane[lane] = 3 * between(random);
  }
}

void expect_same_colors(const Batch& batch, const Batch& expected) {
  for (unsigned lane = 0; lane < 4 * batch_quads; ++lane) ASSERT_EQ(batch.color(lane), expected.color(lane));
}

Texture bind(const StoredTexture& texture, DecodeCache& cache) {
  MemoryView memory;
  memory.add(texture.image.address, texture.storage.bytes());
  return {texture, memory, &cache};
}

class EachFormat : public testing::TestWithParam<dtexl_format> {};

TEST_P(EachFormat, FiltersAsItsDecodedTexelsDoInEveryKindAndLayout) {
  std::mt19937 random(GetParam());
  for (const auto kind : {DTEXL_IMAGE_2D, DTEXL_IMAGE_CUBE, DTEXL_IMAGE_2D_ARRAY, DTEXL_IMAGE_3D}) {
    const bool cube = kind == DTEXL_IMAGE_CUBE;
    dtexl_texture description =
        describe(GetParam(), cube ? 37 : 83, 37, 6, kind, kind == DTEXL_IMAGE_2D ? 1 : 6);
    description.image.layout = random() % 2;
    description.view.first_level = description.view.first_layer = kind == DTEXL_IMAGE_2D_ARRAY ? 1 : 0;
    description.sampler = {.wrap = {DTEXL_WRAP_REPEAT, DTEXL_WRAP_CLAMP_TO_BORDER},
                           .min_filter = DTEXL_FILTER_LINEAR,
                           .mip_filter = DTEXL_MIP_LINEAR,
                           .seamless_cube = 1,
                           .max_lod = 1000};
    const StoredTexture blocks(description);
    fill_randomly(blocks, random);
    Batch batch, expected;
    std::mt19937 same = random;
    scatter(batch, random);
    scatter(expected, same);
    expected.sample(Unpacked(blocks));
    on_each_target([&] {
      batch.sample(blocks);
      expect_same_colors(batch, expected);
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Blocks, EachFormat,
                         testing::Values(DTEXL_FORMAT_DXT1_RGB, DTEXL_FORMAT_ETC2_RGBA8_SRGB,
                                         DTEXL_FORMAT_RGTC1, DTEXL_FORMAT_RGTC2_SNORM, DTEXL_FORMAT_EAC_RG11,
                                         DTEXL_FORMAT_ASTC_10X6),
                         [](const auto& row) { return std::string(format_of(row.param).name); });

/// Counted from the image's first.
Line line_at(const Texture& texture, int x, int y, int level = 0) {
  Batch batch;
  batch.request.mode = LodMode::fetch;
  batch.active[0] = 1;
  batch.coord[0].lane[0] = std::bit_cast<float>(x);
  batch.coord[1].lane[0] = std::bit_cast<float>(y);
  batch.lod.lane[0] = std::bit_cast<float>(level);
  texture.sample(batch.request, batch.footprints.data(), batch.lines);
  return batch.lines.at(0) - line_of(0x40000);
}

TEST(Blocks, ALineHoldsEightSmallBlocksOrFourLargeOnes) {
  struct Row {
    dtexl_format format;
    dtexl_layout layout;
    int width, height;  // of the texels in a line
  };
  for (const auto [format, layout, width, height] : {Row{DTEXL_FORMAT_ETC2_RGB8, DTEXL_LAYOUT_MORTON, 16, 8},
                                                     {DTEXL_FORMAT_DXT5, DTEXL_LAYOUT_MORTON, 8, 8},
                                                     {DTEXL_FORMAT_ASTC_10X6, DTEXL_LAYOUT_MORTON, 20, 12},
                                                     {DTEXL_FORMAT_ETC2_RGB8, DTEXL_LAYOUT_LINEAR, 32, 4},
                                                     {DTEXL_FORMAT_ASTC_10X6, DTEXL_LAYOUT_LINEAR, 40, 6}}) {
    dtexl_texture description = describe(format, 128, 128);
    description.image.layout = layout;
    description.image.compression = DTEXL_BLOCKS_8X8_128_BITS;  // The what-if does not apply.
    const StoredTexture stored(description);
    const Texture texture = stored.bind();
    EXPECT_EQ(line_at(texture, width - 1, height - 1), 0);
    EXPECT_EQ(std::min(line_at(texture, width, 0), line_at(texture, 0, height)), 1);
  }
}

TEST(Blocks, EachLevelStartsWhereTheBlocksOfTheLastEnd) {
  // Blocks a side: 16, 8, 4, 2, then 1 for levels that fit in one.
  const StoredTexture stored(describe(DTEXL_FORMAT_DXT5, 64, 64, 7));
  const Line starts[] = {0, 64, 80, 84, 85, 86, 87};
  for (int level = 0; level < 7; ++level) EXPECT_EQ(line_at(stored.bind(), 0, 0, level), starts[level]);
  EXPECT_EQ(stored.storage.bytes().size(), 88 * line_bytes);
}

TEST(Blocks, EveryColumnOfTheWidestImageFindsItsBlock) {
  for (const auto& [format, width] :
       {std::pair{DTEXL_FORMAT_ASTC_5X5, 5}, {DTEXL_FORMAT_ASTC_10X5, 10}, {DTEXL_FORMAT_ASTC_12X10, 12}}) {
    dtexl_texture description = describe(format, DTEXL_MAX_IMAGE_SIZE, 1);
    description.image.layout = DTEXL_LAYOUT_LINEAR;
    const StoredTexture stored(description);
    const Texture texture = stored.bind();
    for (int x = 4 * width; x < DTEXL_MAX_IMAGE_SIZE; x += 4 * width) {
      ASSERT_EQ(line_at(texture, x - 1, 0) + 1, x / (4 * width));
      ASSERT_EQ(line_at(texture, x, 0), x / (4 * width));
    }
  }
}

TEST(Blocks, ThreadsThatShareACacheSeeTheBlocksOfEachPass) {
  std::mt19937 random(1);
  const StoredTexture stored(describe(DTEXL_FORMAT_ASTC_12X12, 500, 500));
  DecodeCache cache;
  for (int pass = 0; pass < 3; ++pass) {
    fill_randomly(stored, random);
    std::array<Batch, 4> batches;
    for (Batch& batch : batches) scatter(batch, random);
    cache.begin_pass();
    const Texture texture = bind(stored, cache);
    std::vector<std::jthread> threads;
    threads.reserve(batches.size());
    for (Batch& batch : batches) threads.emplace_back([&] { texture.sample(batch.request); });
    threads.clear();
    const Texture fresh = stored.bind();
    for (const Batch& batch : batches) {
      Batch expected;
      expected.coord = batch.coord;
      expected.request.quads = batch_quads;
      fresh.sample(expected.request);
      expect_same_colors(batch, expected);
    }
  }
}

dtexl_image large_image(unsigned number, unsigned side) {
  dtexl_image image = describe(DTEXL_FORMAT_DXT1_RGB, side, side).image;
  image.address = Address{number} << 28;
  return image;
}

TEST(DecodeCache, DropsWhatWasUsedLongestAgoButNothingOfThePresentPass) {
  constexpr std::uint64_t each = 256 * 256 * 4 + 256 * 256 / 2;
  DecodeCache cache(2 * each);
  const auto use = [&](unsigned number) { return std::weak_ptr(cache.find(large_image(number, 256))); };
  const auto first = use(0), second = use(1), third = use(2);
  EXPECT_EQ(cache.bytes(), 3 * each);
  cache.begin_pass();
  EXPECT_EQ(use(0).lock(), first.lock());
  EXPECT_EQ(cache.bytes(), 2 * each);
  EXPECT_THAT((std::array{first.expired(), second.expired(), third.expired()}),
              testing::ElementsAre(false, true, false));
}

TEST(DecodeCache, RefusesAPassOrAnImageThatIsTooLargeOnceDecoded) {
  DecodeCache cache;
  for (unsigned i = 0; i < 7; ++i) cache.find(large_image(i, 16384));  // 1.125 GiB each
  EXPECT_THAT([&] { cache.find(large_image(7, 16384)); }, ThrowsMessage<JobFault>(HasSubstr("split it")));
  EXPECT_THAT(
      [] { check_image(describe(DTEXL_FORMAT_DXT1_RGB, 16384, 16384, 1, DTEXL_IMAGE_2D_ARRAY, 3).image); },
      ThrowsMessage<JobFault>(HasSubstr("3221225472 bytes once decoded")));
}

}  // namespace
}  // namespace dtexl::test
