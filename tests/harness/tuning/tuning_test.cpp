#include <gtest/gtest.h>

#include "harness/campaign/budget.hpp"
#include "harness/tuning/shape.hpp"
#include "harness/tuning/tuner.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

auto built_in(const std::string& name) { return select_tests(std::vector{name}).at(0); }

TEST(Shape, IgnoresNamesAndOrderingsButNotPlacement) {
  const std::string relaxed = shape_of(built_in("classic/MP-relaxed-gpu-two_blocks"));
  const std::string one_block = shape_of(built_in("classic/MP-relaxed-gpu-one_block"));
  EXPECT_EQ(relaxed, "b0:W0,W1 b1:R1,R0") << "released profiles are keyed by this";
  EXPECT_EQ(shape_of(built_in("classic/MP-fence_sc-cta-two_blocks")), relaxed);
  EXPECT_NE(one_block, relaxed);
  EXPECT_TRUE(same_accesses(one_block, relaxed));
  EXPECT_FALSE(same_accesses(shape_of(built_in("classic/SB-relaxed-gpu-two_blocks")), relaxed));
}

TEST(Tuner, ClimbsToASettingThatRandomDrawsWouldMiss) {
  std::vector<Knob> knobs;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h"}) knobs.push_back({name, {0, 1, 2, 3, 4, 5, 6, 7}});
  const Profile nothing;
  Tuner tuner{knobs, nothing, "shape", 1};
  for (int trial = 0; trial < 3000; ++trial) {
    const StressSettings stress = tuner.explore();
    std::uint64_t sightings = 1;
    for (const auto& [name, value] : stress) sightings *= value == 5 ? 4 : 1;
    tuner.record(stress, {sightings, 1'000'000, 1, 1});
  }
  for (const auto& [name, value] : tuner.best()->stress) EXPECT_EQ(value, 5) << name;
}

TEST(Tuner, CountsAWarpOnce) {
  const Profile nothing;
  Tuner tuner{{{"stride", {1, 8}}}, nothing, "shape", 1};
  tuner.record({{"stride", 1}}, {.sightings = 3200, .seconds = 1, .launches = 1, .warps = 100});
  tuner.record({{"stride", 8}}, {.sightings = 1200, .seconds = 1, .launches = 1, .warps = 300});
  EXPECT_EQ(tuner.best()->stress.at("stride"), 8);
}

TEST(Tuner, SettlesOnlyOnACommonOutcomeAndUntilSomethingBetterTurnsUp) {
  const Profile nothing;
  for (const std::uint64_t sightings : {10, 1'000'000}) {
    Tuner tuner{{{"stride", {1, 2, 8}}}, nothing, "shape", 1};
    tuner.record({{"stride", 1}}, {.sightings = sightings, .seconds = 1, .launches = 1});
    EXPECT_FALSE(tuner.has_settled());
    for (int trial = 0; trial < 1000; ++trial) tuner.record({{"stride", 2}}, {.seconds = 1, .launches = 1});
    EXPECT_EQ(tuner.has_settled(), sightings > 10);
    tuner.record({{"stride", 8}}, {.sightings = 2 * sightings, .seconds = 1, .launches = 1});
    EXPECT_FALSE(tuner.has_settled());
  }
}

TEST(Tuner, OpensWithWhatWorkedForTheShapeAndDropsIdleKnobs) {
  const Profile profile{"sm_90", {{"shape", {{{{"period", 9}, {"unknown", 1}}, 1}}}}};
  Tuner tuner{{{"steps", {1, 2}}, {"period", {0, 9}, {"steps"}}}, profile, "shape", 1};
  const StressSettings opening = tuner.explore();
  EXPECT_EQ(opening, (StressSettings{{"period", 9}, {"steps", 1}}));
  EXPECT_TRUE(tuner.abridge(opening).empty());
}

TEST(Profile, KeepsTheCommonestAndTheRarest) {
  Profile profile;
  for (const int rate : {1000, 1, 990, 30, 995}) profile.add("shape", {{{"knob", rate}}, static_cast<double>(rate)}, 3);
  std::vector<double> rates;
  for (const ProfileEntry& entry : profile.entries("shape")) rates.push_back(entry.rate);
  EXPECT_EQ(rates, (std::vector<double>{1000, 30, 1}));
}

TEST(Profile, TheBuiltInOneRoundTripsAndAnotherGpuStartsEmpty) {
  const Profile built = choose_profile("", "sm_90");
  EXPECT_FALSE(built.shapes.empty());
  EXPECT_EQ(parse_profile(write_profile(built), "p.json"), built);
  EXPECT_TRUE(choose_profile("", "sm_75").shapes.empty());
  EXPECT_TRUE(choose_profile("none", "sm_90").shapes.empty());
}

TEST(Profile, AnythingElseIsRefused) {
  for (const std::string& text :
       {std::string{}, std::string{"[]"}, std::string(100000, '['),
        std::string{R"({"schema": "dogcat.profile/2", "arch": "", "shapes": {}})"},
        std::string{R"({"schema": "dogcat.profile/1", "arch": "", "shapes": {"s": [{}]}})"}}) {
    EXPECT_THROW(static_cast<void>(parse_profile(text, "p.json")), InputError) << text.substr(0, 80);
  }
}

TEST(Budget, GoesMostlyToTheSilentTestAndIsNeverOverspent) {
  const std::array standings{Standing::shown, Standing::silent, Standing::guarded};
  BudgetPlanner planner;
  for (std::size_t job = 0; job < standings.size(); ++job) {
    planner.add(job, built_in("classic/MP-relaxed-gpu-two_blocks"));
    planner.record(job, standings.at(job), Seconds{0.01});
  }
  std::array<double, 3> spent{};
  for (Seconds left{100}; left > Seconds{0};) {
    const Slice slice = planner.next(left).value();
    ASSERT_LE(slice.time, left);
    planner.record(slice.job, standings.at(slice.job), slice.time);
    spent.at(slice.job) += slice.time.count();
    left -= slice.time;
  }
  EXPECT_GT(spent[1], 70);
  EXPECT_GT(spent[2], spent[0]);
  EXPECT_EQ(spent[0], 0) << "its answer is clear";
}

}  // namespace
}  // namespace dogcat
