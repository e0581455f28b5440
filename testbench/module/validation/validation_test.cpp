#include "platform/study/validation.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace dtexl::validation {
namespace {

Check check_named(std::string_view name, const Settings& machine = {}) {
  const std::vector<Check> checks = checks_for(machine);
  return checks.at(std::ranges::find_if(checks, [&](const Check& c) { return c.name.starts_with(name); }) -
                   checks.begin());
}

bool holds(const Check& check) {
  return check.holds(simulate({check}, 1, [] {}).front());
}

TEST(Validation, ALatencyThatIsOneCycleOutIsAMiss) {
  Check check = check_named("L2 hit");
  EXPECT_EQ(check.expected, 1 + 1 + 12 + 16);
  EXPECT_TRUE(holds(check));
  ++check.expected;
  EXPECT_FALSE(holds(check));
}

TEST(Validation, APeakThatIsFourPercentOutEitherWayIsAMiss) {
  Check check = check_named("DRAM peak");
  for (const double bytes_per_cycle : {32 * 0.96, 32.0, 32 * 1.04}) {
    check.config.dram.bytes_per_cycle = bytes_per_cycle;
    EXPECT_EQ(holds(check), bytes_per_cycle == 32) << bytes_per_cycle;
  }
}

TEST(Validation, ACheckNamesTheOverridesThatChangeTheMachine) {
  EXPECT_THAT(check_named("L1 hit").overrides, testing::ElementsAre("gpu.cores=1", "core.resident_quads=1"));
  EXPECT_THAT(check_named("L1 hit", {parse_setting("texture.filter_cycles=3")}).overrides,
              testing::ElementsAre("gpu.cores=1", "core.resident_quads=1", "texture.filter_cycles=1"));
}

}  // namespace
}  // namespace dtexl::validation
