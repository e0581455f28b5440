// Random textures, samplers and requests.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "testbench/unit/texture/reference.h"

namespace dtexl::test {
namespace {

class Dice {
public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  float real(float low, float high) { return low + (high - low) * std::ldexp(between(0, 1 << 24), -24); }

  float wild() {
    const float extremes[] = {NAN,     -NAN,     INFINITY, -INFINITY, 3e38F, -3e38F,
                              0x1p31F, -0x1p31F, 0,        -0.0F,     1,     -1e-9F};
    return one_in(2) ? extremes[between(0, std::size(extremes) - 1)]
                     : std::bit_cast<float, std::uint32_t>(engine_());
  }

private:
  std::mt19937 engine_;
};

dtexl_texture random_description(Dice& dice, dtexl_image_kind kind) {
  const auto side = [&] { return dice.one_in(2) ? 1 << dice.between(0, 5) : dice.between(1, 40); };
  const bool flat = kind == DTEXL_IMAGE_1D || kind == DTEXL_IMAGE_1D_ARRAY, cube = kind == DTEXL_IMAGE_CUBE;
  const bool array = kind == DTEXL_IMAGE_1D_ARRAY || kind == DTEXL_IMAGE_2D_ARRAY;
  const unsigned width = flat && dice.one_in(3) ? dice.between(256, 600) : side();
  const unsigned height = flat ? 1 : cube ? width : side();
  const int layers = cube ? 6 : array || kind == DTEXL_IMAGE_3D ? dice.between(1, 5) : 1;
  const int levels = std::bit_width(std::max(width, height));
  dtexl_texture texture =
      describe(formats()[dice.between(0, formats().size() - 1)].id, width, height, levels, kind, layers);
  auto& [image, view, sampler] = texture;
  image.layout = dice.between(0, 1);
  image.compression = dice.one_in(2) ? dice.between(1, 4) : 0;
  image.address = dice.one_in(2) ? 0 : address_limit - dtexl_image_bytes(&image);
  if (dice.one_in(3)) {
    for (std::uint8_t& swizzle : view.swizzle) swizzle = dice.between(0, 5);
    view.first_level = dice.between(0, levels - 1);
    view.last_level = dice.between(view.first_level, levels - 1);
    if (array) view.first_layer = dice.between(0, layers - 1);
    if (array) view.last_layer = dice.between(view.first_layer, layers - 1);
  }
  for (std::uint8_t& wrap : sampler.wrap) wrap = dice.between(0, 7);
  for (float& border : sampler.border) border = dice.real(-0.1F, 1.1F);
  sampler.max_anisotropy = dice.one_in(2) ? dice.between(2, 16) : 0;
  sampler.min_filter = dice.between(0, 1);
  sampler.mag_filter = dice.between(0, 1);
  sampler.mip_filter = dice.between(0, 2);
  sampler.seamless_cube = dice.between(0, 1);
  sampler.compare_enable = dice.between(0, 1);
  sampler.compare = dice.between(0, 7);
  sampler.lod_bias = dice.real(-1, 1);
  if (dice.one_in(4)) {
    sampler.min_lod = dice.real(-1, 2);
    sampler.max_lod = dice.real(sampler.min_lod, 4);
  }
  return texture;
}

struct Case {
  Dice dice;
  StoredTexture texture;
  Batch batch;

  Case(std::uint32_t seed, dtexl_image_kind kind, unsigned max_quads)
      : dice(seed), texture(random_description(dice, kind)) {
    fill_texels();
    SampleRequest& request = batch.request;
    request.quads = dice.between(1, max_quads);
    request.mode = dice.one_in(3) ? LodMode::implicit : static_cast<LodMode>(dice.between(0, 3));
    request.normalized = kind != DTEXL_IMAGE_2D || !dice.one_in(4);
    if (kind != DTEXL_IMAGE_CUBE && dice.one_in(3)) {
      for (int& offset : request.offset) offset = dice.between(-8, 7);
    }
    for (unsigned quad = 0; quad < request.quads; ++quad) {
      batch.active[quad] = dice.one_in(4) ? dice.between(0, 15) : 15;
      request.mode == LodMode::fetch ? place_fetches(quad) : place_quad(quad);
    }
  }

  void fill_texels() {
    const Format& format = format_of(texture.image.format);
    const auto bytes = texture.storage.bytes();
    if (format.is_integer() || !format.is_drawable()) {
      // A shared exponent below 16 keeps the values below 1.
      for (std::uint8_t& byte : bytes) byte = dice.between(0, format.is_integer() ? 255 : 127);
      return;
    }
    std::vector<float> values(bytes.size() / dtexl_texel_bytes(format.id) + 3);
    for (float& value : values) value = dice.real(format.encoding == Encoding::snorm ? -0.1F : 0, 1);
    pack_texels(format, {&values[0], &values[1], &values[2], &values[3]}, values.size() - 3, bytes.data());
  }

  void place_quad(unsigned quad) {
    const float scale = batch.request.normalized ? 1 : texture.image.width;
    const float x_step = scale * std::exp2(dice.real(-7, 0)), y_step = scale * std::exp2(dice.real(-7, 0));
    for (unsigned axis = 0; axis < 3; ++axis) {
      const float corner = scale * (dice.one_in(2) ? dice.real(0, 1) : dice.real(-2.5F, 3));
      const float dx = dice.real(-x_step, x_step), dy = dice.real(-y_step, y_step);
      for (unsigned i = 0, lane = 4 * quad; i < 4; ++i, ++lane) {
        batch.coord[axis].lane[lane] = corner + ((i & 1) != 0 ? dx : 0) + ((i & 2) != 0 ? dy : 0);
        batch.ddx[axis].lane[lane] = dice.real(-x_step, x_step);
        batch.ddy[axis].lane[lane] = dice.real(-y_step, y_step);
        batch.lod.lane[lane] = dice.real(-1, batch.request.mode == LodMode::given ? 9 : 1);
        batch.reference.lane[lane] = dice.real(-0.2F, 1.2F);
      }
    }
  }

  void place_fetches(unsigned quad) {
    const std::array size{texture.image.width, texture.image.height, texture.image.layers};
    for (unsigned lane = 4 * quad; lane < 4 * quad + 4; ++lane) {
      const int level = dice.one_in(2) ? 0 : dice.between(-1, texture.image.levels);
      batch.lod.lane[lane] = std::bit_cast<float>(level);
      for (unsigned axis = 0; axis < 3; ++axis) {
        batch.coord[axis].lane[lane] =
            std::bit_cast<float>(dice.between(-1, (size[axis] >> std::max(level, 0)) + 1));
      }
    }
  }

  /// Also spoils the lanes past the last quad.
  void spoil(int one_in) {
    for (auto* vector : {&batch.coord, &batch.ddx, &batch.ddy}) {
      for (Lanes& lanes : *vector) spoil(lanes, one_in);
    }
    spoil(batch.lod, one_in);
    spoil(batch.reference, one_in);
  }

  void spoil(Lanes& lanes, int one_in) {
    for (float& value : lanes.lane) value = dice.one_in(one_in) ? dice.wild() : value;
  }

  /// All that a quad yields: its steps and density, the bits of its active lanes, and its lines.
  std::vector<std::uint32_t> outcome(unsigned quad) const {
    std::vector<std::uint32_t> words = batch.lines_of(quad);
    words.push_back(batch.footprints[quad].filter_steps);
    words.push_back(batch.footprints[quad].density);
    for (unsigned lane = 4 * quad; lane < 4 * quad + 4; ++lane) {
      if (!batch.is_active(lane)) continue;
      for (const float value : batch.color(lane)) words.push_back(std::bit_cast<std::uint32_t>(value));
    }
    return words;
  }

  std::vector<std::vector<std::uint32_t>> outcomes() {
    batch.sample(texture);
    std::vector<std::vector<std::uint32_t>> all(batch.request.quads);
    for (unsigned quad = 0; quad < all.size(); ++quad) all[quad] = outcome(quad);
    return all;
  }
};

std::uint32_t any_seed() {
  return *rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint32_t>()));
}

class AnyTexture : public testing::TestWithParam<dtexl_image_kind> {};

/// False if the reference cannot judge the whole quad.
bool check_against_reference(const Case& c, unsigned quad) {
  // Each of three axes and the level has its weight rounded by up to 1/512, between values up to 1.2 apart.
  const double tolerance = 4 * 1.2 / 512;
  const Format& format = format_of(c.texture.image.format);
  std::set<Line> lines;
  unsigned steps = 0;
  for (unsigned lane = 4 * quad; lane < 4 * quad + 4; ++lane) {
    if (!c.batch.is_active(lane)) continue;
    const ReferenceSample expected = reference_sample(c.texture, c.batch, lane);
    if (expected.on_a_threshold) return false;
    for (unsigned i = 0; i < 4; ++i)
      RC_ASSERT(std::abs(number_in(format, c.batch.color(lane)[i]) - expected.color[i]) < tolerance);
    lines.insert(expected.lines.begin(), expected.lines.end());
    steps = std::max(steps, expected.steps);
  }
  RC_ASSERT(c.batch.lines_of(quad) == std::vector(lines.begin(), lines.end()));
  RC_ASSERT(c.batch.footprints[quad].filter_steps == steps);
  return true;
}

TEST_P(AnyTexture, ColoursAndFootprintsMatchAPlainSampler) {
  unsigned quads = 0, judged = 0;
  EXPECT_TRUE(rc::check([&] {
    Case c(any_seed(), GetParam(), 20);
    c.batch.sample(c.texture);
    for (unsigned quad = 0; quad < c.batch.request.quads; ++quad, ++quads) {
      judged += check_against_reference(c, quad) ? 1 : 0;
    }
  }));
  EXPECT_GT(judged, quads * 2 / 3);
}

TEST_P(AnyTexture, WildInputsStayInTheImageAndGiveTheSameBitsOnEveryTarget) {
  EXPECT_TRUE(rc::check([&] {
    Case c(any_seed(), GetParam(), batch_quads);
    c.spoil(c.dice.between(1, 30));
    if (c.dice.one_in(2)) {
      for (std::uint8_t& byte : c.texture.storage.bytes()) byte = c.dice.between(0, 255);
    }
    const auto expected = c.outcomes();
    const dtexl_image& image = c.texture.image;
    RC_ASSERT(std::ranges::all_of(c.batch.lines, [&](Line line) {
      return address_of(line) - image.address < dtexl_image_bytes(&image);
    }));
    on_each_target([&] { RC_ASSERT(c.outcomes() == expected); });
  }));
}

TEST_P(AnyTexture, AQuadDoesNotDependOnItsNeighbours) {
  EXPECT_TRUE(rc::check([&] {
    Case c(any_seed(), GetParam(), 20);
    const auto together = c.outcomes();
    const auto active = c.batch.active;
    for (unsigned quad = 0; quad < together.size(); ++quad) {
      c.batch.active.fill(0);
      c.batch.active[quad] = active[quad];
      c.batch.request.quads = quad + 1;
      c.batch.sample(c.texture);
      RC_ASSERT(c.outcome(quad) == together[quad]);
    }
  }));
}

TEST_P(AnyTexture, ResultsMayOverwriteTheInputsAndNeedNoFootprints) {
  EXPECT_TRUE(rc::check([&] {
    Case c(any_seed(), GetParam(), batch_quads);
    const auto expected = c.outcomes();
    Batch& batch = c.batch;
    batch.request.out = {&batch.coord[1], nullptr, &batch.coord[0], &batch.lod};
    c.texture.bind().sample(batch.request);
    batch.out = {batch.coord[1], batch.out[1], batch.coord[0], batch.lod};
    for (unsigned quad = 0; quad < expected.size(); ++quad) RC_ASSERT(c.outcome(quad) == expected[quad]);
  }));
}

INSTANTIATE_TEST_SUITE_P(Kinds, AnyTexture,
                         testing::Values(DTEXL_IMAGE_2D, DTEXL_IMAGE_1D, DTEXL_IMAGE_3D, DTEXL_IMAGE_CUBE,
                                         DTEXL_IMAGE_1D_ARRAY, DTEXL_IMAGE_2D_ARRAY));

}  // namespace
}  // namespace dtexl::test
