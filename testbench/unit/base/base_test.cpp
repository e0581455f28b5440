#include <gmock/gmock.h>

#include <array>

#include "models/base/counters.h"
#include "models/base/error.h"
#include "models/base/memory_image.h"
#include "models/base/memory_view.h"
#include "models/base/suggest.h"

namespace dtexl {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Nearest, CountsEachInsertionDeletionAndReplacementAsOneEdit) {
  // From "kitten": two edits to "mittens", three to "sitting", four to "ki".
  EXPECT_EQ(nearest("kitten", {"ki", "sitting", "mittens"}), "mittens");
  EXPECT_EQ(nearest("kitten", {"ki", "sitting"}), "sitting");
}

TEST(Nearest, IgnoresLetterCase) { EXPECT_EQ(nearest("HILBERT", {"HILBERTS", "hilbert"}), "hilbert"); }

TEST(Nearest, TakesTheFirstOfEquals) { EXPECT_EQ(nearest("l3", {"l2", "l1"}), "l2"); }

TEST(Nearest, IsEmptyWithoutCandidates) { EXPECT_EQ(nearest("word", {}), ""); }

TEST(Counters, OfOneNameAreSummedAndListedWhereTheFirstAppeared) {
  CounterRegistry registry;
  Counter first({registry, "l1"}, "hits", "");
  Counter cycles({registry, ""}, "cycles", "");
  Counter second({registry, "l1"}, "hits", "");
  first += 5;
  ++second;
  cycles += 9;
  const std::vector<CounterValue> values = registry.read();
  ASSERT_EQ(values.size(), 2);
  EXPECT_EQ(values[0].name, "l1.hits");
  EXPECT_EQ(values[0].value, 6);
  EXPECT_EQ(registry.read("cycles"), 9);
  EXPECT_THROW(registry.read("hits"), std::out_of_range);
}

TEST(MemoryImage, HoldsZerosToTheEndOfAnAddressSpaceLargerThanTheHost) {
  const MemoryImage memory(address_limit);
  ASSERT_EQ(memory.bytes().size(), address_limit);
  EXPECT_EQ(memory.bytes().back(), 0);
}

class MemoryViewTest : public testing::Test {
protected:
  MemoryViewTest() { view.add(100, low); }

  const std::array<std::uint8_t, 4> low{1, 2, 3, 4};
  MemoryView view;
};

TEST_F(MemoryViewTest, ReadsUpToTheLastByteOfAPart) {
  EXPECT_THAT(view.read_array<std::uint8_t>(101, 3, "data"), ElementsAre(2, 3, 4));
  EXPECT_EQ(view.read<std::uint16_t>(102, "data"), 0x0403);
}

TEST_F(MemoryViewTest, FaultsOneBytePastEitherEnd) {
  EXPECT_THAT([&] { view.bytes({101, 4}, "the indices"); },
              ThrowsMessage<JobFault>(HasSubstr("the indices")));
  EXPECT_THROW(view.bytes({99, 2}, "data"), JobFault);
}

TEST_F(MemoryViewTest, FaultsOnARangeWhoseEndWrapsAround) {
  EXPECT_THROW(view.bytes({102, ~std::uint64_t{0}}, "data"), JobFault);
}

TEST_F(MemoryViewTest, PrefersThePartAddedLast) {
  const std::array<std::uint8_t, 1> patch{9};
  view.add(101, patch);
  EXPECT_EQ(view.read<std::uint8_t>(101, "data"), 9);
}

TEST(AddressRange, OverlapsOnlyIfAByteIsShared) {
  constexpr AddressRange line{64, 64};
  EXPECT_TRUE(line.overlaps({127, 1}));
  EXPECT_FALSE(line.overlaps({128, 1}));
  EXPECT_FALSE(line.overlaps({0, 64}));
}

}  // namespace
}  // namespace dtexl
