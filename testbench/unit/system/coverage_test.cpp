#include "platform/study/coverage.h"

#include <gmock/gmock.h>

#include "testbench/support/rectangles.h"

namespace dtexl {
namespace {

using testing::FieldsAre;

/// A screen of 70x50 pixels, which ends in partial tiles.
class Coverage : public testing::Test {
protected:
  enum : ResourceId { screen = 1, other, texture, depth };

  Coverage() {
    for (const Step& step : rectangle_setup()) meter.prepare(step);
    for (const ResourceId id : {screen, other, texture})
      meter.prepare(CreateImage{.id = id, .width = 70, .height = 50});
    meter.prepare(CreateImage{.id = depth, .format = DTEXL_FORMAT_Z24X8, .width = 70, .height = 50});
  }

  ScreenCoverage after(const std::vector<Draw>& draws, const Attachment& target = cleared(screen)) {
    meter.play(Pass{70, 50, {target}, cleared(depth, 1), draws});
    return meter.read(screen);
  }

  CoverageMeter meter{Config{}, 1};
};

TEST_F(Coverage, TheLastOpaqueDrawDecidesEachPixel) {
  EXPECT_THAT(after({}), FieldsAre(3500, 0, 0));
  EXPECT_THAT(after({red_square(45, 1), textured_square(35, texture), red_square(3, 1)}),
              FieldsAre(3500, 45 * 45, 35 * 35 - 3 * 3));
}

TEST_F(Coverage, ATextureShowsThroughABlendedDraw) {
  Draw glass = red_square(9, 1);
  blend_over(glass.state, DTEXL_FACTOR_SRC_ALPHA);
  EXPECT_THAT(after({textured_square(5, texture), glass}), FieldsAre(3500, 81, 25));
}

TEST_F(Coverage, HiddenAndColourlessFragmentsDoNotCount) {
  Draw mask = red_square(5, 1), behind = textured_square(9, texture);
  mask.state.blend.targets[0].write_mask = 0;
  for (Draw* draw : {&mask, &behind}) test_depth(draw->state, DTEXL_COMPARE_LESS, true);
  EXPECT_THAT(after({mask, behind}), FieldsAre(3500, 81 - 25, 81 - 25));
}

TEST_F(Coverage, OnlyTheScreenCountsAndOnlyUntilItIsCleared) {
  meter.prepare(Pass{70, 50, {{screen}}, {}, {red_square(20, 1)}});
  EXPECT_THAT(after({red_square(40, 1)}, cleared(other)), FieldsAre(3500, 0, 0));
  EXPECT_THAT(after({textured_square(9, other)}, {screen}), FieldsAre(3500, 81, 81));
  Draw clear = red_square(5, 0);
  clear.assembly.flags = DTEXL_DRAW_UTILITY;
  EXPECT_THAT(after({clear}, {screen}), FieldsAre(3500, 81 - 25, 81 - 25));
  EXPECT_THAT(after({}), FieldsAre(3500, 0, 0));
}

}  // namespace
}  // namespace dtexl
