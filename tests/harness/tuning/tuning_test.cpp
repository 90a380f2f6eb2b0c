#include <gtest/gtest.h>

#include "harness/campaign/budget.hpp"
#include "harness/tuning/shape.hpp"
#include "harness/tuning/tuner.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/parser.hpp"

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

TEST(Tuner, TurnsAFamilyOfKnobsTogether) {
  const auto finds_the_peak = [](const std::string& family, std::uint64_t seed) {
    std::vector<Knob> knobs;
    for (const char* name : {"a", "b", "c", "d"}) knobs.push_back({name, {0, 2, 2}, {}, family});
    for (int other = 0; other < 20; ++other) knobs.push_back({"x" + std::to_string(other), {0, 1, 2, 3}});
    const Profile nothing;
    Tuner tuner{knobs, nothing, "shape", seed};
    const StressSettings peak = tuner.complete({{"a", 2}, {"b", 2}, {"c", 2}, {"d", 2}});
    for (int trial = 0; trial < 1500; ++trial) {
      const StressSettings stress = tuner.explore();
      if (stress == peak) return true;
      tuner.record(stress, {.sightings = tuner.abridge(stress).empty() ? 100U : 0U, .seconds = 1, .launches = 1});
    }
    return false;
  };
  int with_family = 0;
  int without = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    with_family += finds_the_peak("pace", seed) ? 1 : 0;
    without += finds_the_peak("", seed) ? 1 : 0;
  }
  EXPECT_GT(with_family, without);
}

TEST(Tuner, KeepsTryingWhatShowedARareOutcomeUnchanged) {
  std::vector<Knob> knobs;
  for (const char* name : {"a", "b", "c", "d"}) knobs.push_back({name, {0, 1, 2, 3, 4, 5, 6, 7}});
  Profile profile;
  for (int rank = 0; rank < 8; ++rank) profile.add("shape", {{{"a", rank}, {"b", 7}}, 1e8 / (1 << rank)}, 8);
  Tuner tuner{knobs, profile, "shape", 1};
  int rarest = 0;
  for (int trial = 0; trial < 1000; ++trial) rarest += tuner.explore() == tuner.complete({{"a", 7}, {"b", 7}}) ? 1 : 0;
  EXPECT_GT(rarest, 200);
  EXPECT_LT(rarest, 500) << "other settings need their chance too";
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

// Returns the seconds that each test got. After each of its slices, it stands as given.
std::vector<double> spend_100_seconds(BudgetPlanner& planner, const std::vector<Standing>& standings) {
  std::vector<double> spent(standings.size());
  for (Seconds left{100}; left > Seconds{0};) {
    const Slice slice = planner.next(left).value();
    EXPECT_LE(slice.time, left);
    planner.record(slice.job, standings.at(slice.job), slice.time);
    spent.at(slice.job) += slice.time.count();
    left -= slice.time;
  }
  return spent;
}

std::vector<double> spent_on_alike(const std::vector<Standing>& standings) {
  BudgetPlanner planner;
  for (std::size_t job = 0; job < standings.size(); ++job) {
    planner.add(job, built_in("classic/MP-relaxed-gpu-two_blocks"));
    planner.record(job, standings.at(job), Seconds{0.01});
  }
  return spend_100_seconds(planner, standings);
}

TEST(Budget, PrefersTheSilentTestThatSharesALinkWithAShownOne) {
  const auto message = [](const std::string& store, const std::string& load) {
    return parse_test("PTX t { x=0; y=0; } P0@cta 0 | P1@cta 1; st.relaxed.gpu x, 1 | ld." + load + ".gpu r0, y; st." +
                      store + ".gpu y, 1 | ld.relaxed.gpu r1, x; exists (P1:r0 == 1)");
  };
  BudgetPlanner planner;
  planner.add(0, message("relaxed", "relaxed"));
  planner.add(1, message("release", "relaxed"));
  planner.add(2, message("release", "acquire"));
  planner.record(0, Standing::shown, Seconds{0});
  const std::vector spent = spend_100_seconds(planner, {Standing::shown, Standing::silent, Standing::silent});
  EXPECT_GT(spent[1], 2 * spent[2]);
  EXPECT_GT(spent[2], 10);
}

TEST(Budget, PrefersTheSilentTestWhoseShapeHasARareOutcome) {
  BudgetPlanner planner;
  for (std::size_t job = 0; job < 4; ++job)
    planner.add(job, built_in(job < 2 ? "classic/MP-relaxed-gpu-two_blocks" : "classic/LB-relaxed-gpu-two_blocks"));
  planner.record(0, Standing::shown, Seconds{0}, 1e-7);
  planner.record(2, Standing::rare, Seconds{0}, 1e-7);
  planner.record(2, Standing::shown, Seconds{0}, 0.01);  // it was only untuned
  const std::vector spent = spend_100_seconds(planner, std::vector(4, Standing::silent));
  EXPECT_GT(spent[1], 3 * spent[3]);
  EXPECT_GT(spent[3], 10);
}

TEST(Budget, GivesAnUnlikelyTestASecondLookBeforeALikelyOneHasHadMuch) {
  BudgetPlanner planner;
  for (std::size_t job = 0; job < 3; ++job)
    planner.add(job, built_in(job < 2 ? "classic/MP-relaxed-gpu-two_blocks" : "classic/LB-relaxed-gpu-two_blocks"));
  planner.record(0, Standing::shown, Seconds{0}, 1e-7);
  planner.record(1, Standing::silent, Seconds{0.1});
  planner.record(2, Standing::silent, Seconds{0.004});
  EXPECT_EQ(planner.next(Seconds{10}).value().job, 2U);
}

TEST(Budget, GivesNoGuardedTestMoreWhileAnotherLacksItsDue) {
  const std::vector spent = spent_on_alike({Standing::silent, Standing::guarding, Standing::guarded});
  EXPECT_GT(spent[1], 9);
  EXPECT_EQ(spent[2], 0);
}

TEST(Budget, GoesMostlyToTheSilentTestAndIsNeverOverspent) {
  const std::vector spent = spent_on_alike({Standing::shown, Standing::silent, Standing::guarded});
  EXPECT_GT(spent[1], 70);
  EXPECT_GT(spent[2], spent[0]);
  EXPECT_EQ(spent[0], 0) << "its answer is clear";
}

}  // namespace
}  // namespace dogcat
