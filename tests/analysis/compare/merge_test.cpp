#include "analysis/compare/merge.hpp"

#include <gtest/gtest.h>

#include "analysis/grading/statistics.hpp"
#include "analysis/grading/summary.hpp"
#include "litmus/support/error.hpp"
#include "results/consistency.hpp"
#include "sample_results.hpp"

namespace dogcat {
namespace {

Results merged(const std::vector<Results>& files) {
  Merger merger;
  for (const Results& results : files) merger.add(results, "file");
  return std::move(merger).finish();
}

Results shard(const std::string& which, const std::string& selection = "core") {
  Results results = sample::results({sample::passing(selection + which)}, selection + which);
  results.runs[0].shard = which;
  results.runs[0].selection = selection;
  return results;
}

TEST(Merge, CountsOfOneTestOnOneDeviceAddUp) {
  const Results sum =
      merged({sample::results({sample::passing("MP", 0)}, "a"), sample::results({sample::passing("MP", 5)}, "b")});
  ASSERT_EQ(sum.tests.size(), 1);
  const TestResult& test = sum.tests[0];
  EXPECT_EQ(test.iterations, 2'000'000'000);
  EXPECT_EQ(test.target.count, 5);
  EXPECT_EQ(test.outcomes.at(0).count, 1'999'999'995);
  EXPECT_TRUE(test.unseen.empty() && !test.target.rate_upper_bound);
  EXPECT_EQ(find_contradiction(test), std::nullopt);
}

TEST(Merge, TheSoonestSightingIsKept) {
  std::vector<Results> files;
  for (const std::optional<double> first : {std::optional<double>{}, {0.5}, {0.25}, {}, {2}}) {
    TestResult test = sample::passing("MP", first ? 5 : 0);
    test.target.first_seconds = first;
    files.push_back(sample::results({test}, std::to_string(files.size())));
  }
  EXPECT_EQ(merged(files).tests.at(0).target.first_seconds, 0.25);
}

TEST(Merge, TheBoundOnAnUnseenOutcomeTightens) {
  const TestResult test = sample::passing("MP", 0);
  const Results sum = merged({sample::results({test}, "a"), sample::results({test}, "b")});
  EXPECT_EQ(sum.tests.at(0).target.rate_upper_bound, unseen_rate_upper_bound(2 * test.rounds));
}

TEST(Merge, OtherDevicesDriversAndHashesStayApart) {
  DeviceInfo upgraded = sample::gpu();
  upgraded.driver = "590";
  TestResult edited = sample::passing();
  edited.hash = "other";
  const Results sum = merged({sample::results({sample::passing()}, "a"),
                              sample::results({sample::passing()}, "b", sample::gpu("GPU-b")),
                              sample::results({sample::passing()}, "c", upgraded), sample::results({edited}, "d")});
  std::vector<int> devices;
  devices.reserve(sum.tests.size());
  for (const TestResult& test : sum.tests) devices.push_back(test.device);
  EXPECT_EQ(devices, (std::vector{0, 1, 2, 0}));
}

TEST(Merge, NoStatusHidesAWorseOne) {
  using enum Status;
  for (const auto& [first, second, expected] : {std::tuple{pass, fail, fail},
                                                {error, fail, fail},
                                                {pass, error, error},
                                                {inconclusive, pass, pass},
                                                {skipped, inconclusive, inconclusive}}) {
    const Results one = sample::results({sample::with_status(first)}, "a");
    const Results other = sample::results({sample::with_status(second)}, "b");
    for (const Results& sum : {merged({one, other}), merged({other, one})}) {
      EXPECT_EQ(sum.tests.at(0).status, expected);
      EXPECT_EQ(find_contradiction(sum.tests[0]), std::nullopt);
    }
  }
}

TEST(Merge, AnUnauditedPassDoesNotCoverAlteredMachineCode) {
  TestResult altered = sample::with_status(Status::inconclusive);
  altered.audit = {Audit::State::changed, {"a load was removed"}};
  const Results sum = merged({sample::results({sample::passing()}, "a"), sample::results({altered}, "b")});
  EXPECT_EQ(sum.tests.at(0).status, Status::inconclusive);
}

TEST(Merge, ARunIsNeverCountedTwice) {
  const Results run = sample::results({sample::passing()});
  Results anonymous = run;
  anonymous.runs.clear();
  EXPECT_THROW(merged({run, run}), InputError);
  EXPECT_THROW(merged({merged({shard("1/1"), run}), run}), InputError);
  EXPECT_THROW(merged({anonymous, anonymous}), InputError);
}

TEST(Merge, CountsDoNotWrap) {
  TestResult test = sample::passing("MP", 0);
  test.iterations = test.outcomes[0].count = std::uint64_t{1} << 63U;
  EXPECT_THROW(merged({sample::results({test}, "a"), sample::results({test}, "b")}), InputError);
}

TEST(Merge, OnlyAllShardsOfWholeRunsPass) {
  Results stopped = shard("2/2");
  stopped.complete = false;
  const std::vector<std::pair<std::vector<Results>, std::string>> rows{
      {{shard("2/2"), shard("1/2")}, "PASS: 2 passed"},
      {{shard("1/2")}, "INCOMPLETE: 1 passed; shard 2/2 is missing"},
      {{shard("1/2"), shard("2/2", "flags")}, "INCOMPLETE: 2 passed; shards 2/2, 1/2 are missing"},
      {{shard("1/2"), stopped}, "INCOMPLETE: 2 passed; the run stopped before its end"},
      {{merged({stopped}), shard("1/2")}, "INCOMPLETE: 2 passed; the run stopped before its end"},
      {{merged({shard("1/3"), shard("3/3")}), shard("2/3")}, "PASS: 3 passed"}};
  for (const auto& [files, expected] : rows) EXPECT_EQ(headline(summarize(merged(files))), expected);
}

}  // namespace
}  // namespace dogcat
