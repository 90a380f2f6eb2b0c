#include "analysis/compare/diff.hpp"

#include <gmock/gmock.h>

#include "sample_results.hpp"

namespace dogcat {
namespace {

using sample::passing;
using sample::with_status;

TestResult changed(TestResult test, void (*change)(TestResult&)) {
  change(test);
  return test;
}

std::vector<ChangeKind> kinds_of(const Diff& diff) {
  std::vector<ChangeKind> kinds;
  kinds.reserve(diff.changes.size());
  for (const Change& change : diff.changes) kinds.push_back(change.kind);
  return kinds;
}

Results replay_of(const TestResult& test) {
  Results results = sample::results({test});
  results.tests.front().replayed = true;
  return results;
}

TEST(Diff, EachChangeHasItsKindAndVerdict) {
  using enum ChangeKind;
  struct Row {
    TestResult before;
    TestResult after;
    std::vector<ChangeKind> kinds;
    Overall verdict;
    std::string_view why;
  };
  const auto retune = [](TestResult& test) { test.stress["stride"] = 8; };
  const TestResult failing = with_status(Status::fail);
  const TestResult intact = changed(passing(), [](TestResult& test) { test.audit = {Audit::State::intact}; });
  for (const Row& row :
       {Row{passing(), passing("MP", 2'000'000), {}, Overall::pass, "twice the rate is noise"},
        Row{passing(), passing("MP", 50'000'000), {rate}, Overall::pass, "fifty times, under the same settings"},
        Row{passing(), changed(passing("MP", 50'000'000), retune), {by_chance}, Overall::pass, "the tuner's doing"},
        Row{passing("MP", 0), passing(), {newly_seen}, Overall::pass, "common now, and never before"},
        Row{passing(), passing("MP", 0), {no_longer_seen}, Overall::pass, "the reverse"},
        Row{passing("MP", 0), passing("MP", 64), {by_chance}, Overall::pass, "two warps' worth"},
        Row{passing("MP", 7), failing, {new_failure}, Overall::fail, "a failure needs no statistics"},
        Row{failing, failing, {still_failing}, Overall::pass, "known already"},
        Row{changed(failing, [](TestResult& test) { test.failure = FailureKind::claim; }),
            failing,
            {new_failure},
            Overall::fail,
            "worse than known"},
        Row{failing, passing("MP", 7), {fixed}, Overall::pass, "mended"},
        Row{failing, with_status(Status::skipped), {status}, Overall::could_not_run, "a skip mends nothing"},
        Row{passing(), with_status(Status::error), {status}, Overall::could_not_run, "an error may hide a failure"},
        Row{passing("MP", 0), with_status(Status::inconclusive), {status}, Overall::inconclusive, "for --strict"},
        Row{passing(),
            changed(passing(), [](TestResult& test) { test.complete = false; }),
            {status},
            Overall::incomplete,
            "stopped"},
        Row{passing(),
            changed(passing(), [](TestResult& test) { test.name = "renamed"; }),
            {},
            Overall::pass,
            "matched by hash"},
        Row{passing(),
            changed(passing(), [](TestResult& test) { test.hash = "new"; }),
            {edited},
            Overall::could_not_run,
            "nothing in common"},
        Row{passing(), with_status(Status::fail, "SB"), {new_failure, removed}, Overall::fail, "a new test that fails"},
        Row{intact,
            changed(intact, [](TestResult& test) { test.audit->state = Audit::State::changed; }),
            {machine_code},
            Overall::pass,
            "a new compiler"},
        Row{intact, passing(), {}, Overall::pass, "no disassembler is no change"}}) {
    const Diff diff = diff_results(replay_of(row.before), replay_of(row.after));
    EXPECT_EQ(kinds_of(diff), row.kinds) << row.why;
    EXPECT_EQ(verdict_of(diff), row.verdict) << row.why;
  }
}

TEST(Diff, EqualSettingsSharpenItOnlyBetweenTwoReplays) {
  struct Row {
    Results before;
    Results after;
    std::size_t differences;
    std::string_view why;
  };
  const TestResult common = passing("MP", 50'000'000);
  Results named = sample::results({common});
  named.command = {"dogcat", "run", "--replay", "other-tests.json"};
  for (const Row& row : {Row{replay_of(passing()), replay_of(common), 1, "both kept to their settings"},
                         Row{sample::results({passing()}), replay_of(common), 0, "OLD's counts include its search"},
                         Row{sample::results({passing()}), sample::results({common}), 0, "two searches ended alike"},
                         Row{replay_of(passing()), named, 0, "the replayed file did not hold this test"},
                         Row{sample::results({common}), sample::results({passing("MP", 0)}), 1, "gone altogether"}}) {
    EXPECT_EQ(diff_results(row.before, row.after).differences(), row.differences) << row.why;
  }
}

TEST(Diff, AControlThatBarelyFiredMayFallSilentByChance) {
  Results before = sample::results({passing("MP", 0)});
  Results after = sample::results({with_status(Status::inconclusive)});
  before.tests[0].control = {.iterations = 100'000'000, .count = 32};
  after.tests[0].control = {.iterations = 100'000'000, .count = 0};
  EXPECT_EQ(diff_results(before, after).differences(), 0);
  before.tests[0].control->count = 10'000'000;
  EXPECT_EQ(diff_results(before, after).differences(), 1);
}

TEST(Diff, AnIncompleteSideNeverReadsAsNoDifference) {
  const Results whole = sample::results({passing()});
  Results stopped = whole;
  stopped.complete = false;
  EXPECT_THAT(render_diff(diff_results(whole, whole), false),
              ::testing::EndsWith("No difference beyond noise in 1 test compared\n"));
  EXPECT_THAT(render_diff(diff_results(whole, stopped), false),
              ::testing::EndsWith("INCOMPLETE: NEW is not a whole run\n"));
  EXPECT_THAT(render_diff(diff_results(stopped, whole), false),
              ::testing::EndsWith("INCOMPLETE: OLD is not a whole run\n"));
}

TEST(Diff, AShardIsComparedOnlyWithItsLike) {
  const Results whole = sample::results({passing("MP"), passing("SB")});
  Results part = sample::results({passing("MP")});
  EXPECT_THAT(render_diff(diff_results(whole, part), false), ::testing::EndsWith("1 test missing from NEW\n"));
  part.runs[0].shard = "1/2";
  EXPECT_EQ(verdict_of(diff_results(whole, part)), Overall::incomplete);
  EXPECT_EQ(verdict_of(diff_results(part, part)), Overall::pass);
}

TEST(Diff, OneCardUnderTwoCompilersIsComparedCompilerByCompiler) {
  Results before = sample::results({with_status(Status::fail), passing()});
  before.devices.push_back(before.devices[0]);
  before.devices[1].compiler = "NVRTC 12.1";
  before.tests[1].device = 1;
  Results after = before;
  for (DeviceInfo& device : after.devices) device.driver = "590";
  EXPECT_EQ(kinds_of(diff_results(before, after)), std::vector{ChangeKind::still_failing});

  after.tests[1].status = Status::fail;
  const Diff diff = diff_results(before, after);
  EXPECT_EQ(diff.changes.at(0).kind, ChangeKind::new_failure);
  EXPECT_THAT(diff.changes[0].device, ::testing::HasSubstr("NVRTC 12.1"));

  before.tests.pop_back();
  EXPECT_EQ(diff_results(before, after).count(ChangeKind::new_failure), 1U) << "the other compiler's is no excuse";
}

TEST(Diff, ANoteThatOnlyANewerDogcatMakesIsNoChangeOfTheCode) {
  Results before = sample::results({passing()});
  before.tests[0].audit = {Audit::State::intact};
  Results after = before;
  after.tests[0].audit = {Audit::State::intact, {"an extra wait"}};
  EXPECT_EQ(kinds_of(diff_results(before, after)), std::vector{ChangeKind::machine_code});
  after.tool.revision = "newer";
  EXPECT_TRUE(diff_results(before, after).changes.empty());
  after.devices[0].compiler = "NVRTC 14.0";
  EXPECT_EQ(kinds_of(diff_results(before, after)), std::vector{ChangeKind::machine_code});
}

TEST(Diff, CardsOfAFleetAreMatchedByUuid) {
  Results before = sample::results({with_status(Status::fail), passing("MP", 7)});
  before.devices.push_back(sample::gpu("GPU-b"));
  before.tests[1].device = 1;
  Results after = before;
  std::swap(after.devices[0], after.devices[1]);
  after.devices[0].driver = "590";
  const Diff diff = diff_results(before, after);
  ASSERT_EQ(kinds_of(diff), (std::vector{ChangeKind::new_failure, ChangeKind::fixed}));
  EXPECT_THAT(diff.changes[0].device, ::testing::HasSubstr("GPU-b"));
  EXPECT_THAT(diff.setup, ::testing::ElementsAre(::testing::EndsWith("driver: 580.1 -> 590")));
}

}  // namespace
}  // namespace dogcat
