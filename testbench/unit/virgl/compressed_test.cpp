#include <numeric>

#include "testbench/unit/virgl/fake_mesa.h"

namespace dtexl::virgl {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::uint32_t dxt1 = 105, dxt1_srgb = 109, rgba16 = 51, astc_8x5 = 284;

Message counting(std::uint32_t first, std::size_t count) {
  Message words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

class CompressedStream : public testing::Test, public FakeMesa {
protected:
  Message get(std::uint32_t handle, const ImageRegion& box, std::uint32_t stride, std::uint32_t bytes) {
    request(4, transfer(handle, box, stride, bytes));
    request(7, {handle, 1});
    const Message reply = replies();
    return {reply.begin(), reply.end() - 3};
  }

  void copy(std::uint32_t to, std::uint32_t to_level, std::uint32_t from, std::uint32_t width,
            std::uint32_t height) {
    command(17, {to, to_level, 0, 0, 0, from, 0, 0, 0, 0, width, height, 1});
  }

  void expect_refusal(const std::function<void()>& action, const std::string& reason) {
    EXPECT_THAT(action, ThrowsMessage<InputError>(HasSubstr(reason)));
  }
};

TEST_F(CompressedStream, BoxesCountTexelsAndStridesCountRowsOfBlocks) {
  const std::uint32_t texture = image(astc_8x5, 19, 12);  // 3x3 blocks, of four words each
  put(texture, {.width = 19, .height = 12}, counting(0, 36), 48);
  put(texture, {.x = 16, .y = 5, .width = 3, .height = 7}, counting(100, 24), 48);
  const Message whole = counting(0, 20) + counting(100, 4) + counting(24, 8) + counting(112, 4);
  EXPECT_EQ(get(texture, {.width = 19, .height = 12}, 48, 144), whole);
  EXPECT_EQ(get(texture, {.x = 8, .y = 10, .width = 8, .height = 2}, 48, 48), counting(28, 4) + Message(8));
  EXPECT_EQ(backend.all<CreateImage>().back().format, DTEXL_FORMAT_ASTC_8X5);
}

TEST_F(CompressedStream, ACopyMovesBlocksEvenIntoALevelSmallerThanOne) {
  const std::uint32_t small = image(dxt1, 2, 1), tree = image(dxt1_srgb, 9, 5, {.last_level = 3});
  put(small, {.width = 2}, {7, 8});
  copy(tree, 2, small, 2, 1);
  EXPECT_THAT(get(tree, {.level = 2, .width = 2}, 8, 8), ElementsAre(7, 8));
  EXPECT_THAT(get(tree, {.level = 3}, 8, 8), Each(0));
}

TEST_F(CompressedStream, ADrawSeesTheBlocksThatWereThereWhenItWasMade) {
  const std::uint32_t texture = image(dxt1, 4, 4);
  sample(window);
  command(10, {1, 0, object(6, {texture, dxt1, 0, 0, 03210})});
  put_rectangle(4, 0, 1);
  put(texture, {.width = 4, .height = 4}, {0xf800, 0});
  draw();
  put(texture, {.width = 4, .height = 4}, {0x001f, 0});
  draw(red, 4);
  EXPECT_THAT(top_row(), ElementsAre(red, red, blue, blue));
}

TEST_F(CompressedStream, ABoxThatSplitsBlocksIsRefused) {
  expect_refusal([&] { put(image(dxt1, 8, 8), {.x = 2, .width = 4, .height = 4}, Message(4)); },
                 "give whole blocks of 4x4");
}

TEST_F(CompressedStream, BlocksCannotBeViewedAsTexelsOfTheirSize) {
  expect_refusal([&] { object(6, {image(dxt1, 8, 8), rgba16, 0, 0, 03210}); },
                 "DXT1_RGB cannot be viewed as RGBA16");
}

TEST_F(CompressedStream, BlocksCannotBeDrawnTo) {
  expect_refusal(
      [&] {
        command(5, {1, 0, object(8, {image(dxt1, 4, 4), dxt1, 0, 0})});
        draw();
        swap();
      },
      "DXT1_RGB");
}

}  // namespace
}  // namespace dtexl::virgl
