#include "harness/campaign/fault_search.hpp"

#include <gtest/gtest.h>

#include "litmus/catalog/selection.hpp"

namespace dogcat {
namespace {

TEST(FaultSearch, StopsAtACatchAndSeeksOpenlyWhatNoTestCaught) {
  const std::vector<Fault> faults{{Opcode::fence, Drop{}}};
  const auto tests = select_tests(
      std::vector<std::string>{"classic/SB-fence_sc-gpu-two_blocks", "classic/MP-fence_sc-gpu-two_blocks"});
  const TestResult pass{.status = Status::pass};
  const TestResult fail{.status = Status::fail};
  const TestResult error{.status = Status::error};
  const TestResult unsupported{.status = Status::skipped, .reason = "it needs sm_90"};
  const TestResult same{.status = Status::skipped, .reason = std::string{same_machine_code}};
  struct Row {
    std::vector<std::size_t> likeliest;
    std::vector<TestResult> results;  // in the order in which they are asked for
    std::string runs;                 // 'b' for blind and 'o' for open, after the test's initial
    FaultOutcome outcome;
    std::string why;
  };
  for (const Row& row : std::vector<Row>{
           {{}, {}, "", FaultOutcome::untested, "nothing to run"},
           {{1, 0}, {fail}, "Mb", FaultOutcome::caught, "one catch is enough"},
           {{0, 1}, {pass, fail}, "SbMb", FaultOutcome::caught, "the second test gets its turn"},
           {{0, 1}, {pass, pass, fail}, "SbMbSo", FaultOutcome::missed, "only the open run shows it"},
           {{0, 1}, {unsupported, pass, pass}, "SbMbMo", FaultOutcome::unseen, "the open run takes a test that runs"},
           {{0, 1}, {same, same}, "SbMb", FaultOutcome::same_code, "there is nothing to seek"},
           {{0, 1}, {same, pass, pass}, "SbMbMo", FaultOutcome::unseen, "it changed one test's code"},
           {{0}, {unsupported}, "Sb", FaultOutcome::untested, "a skipped test tests nothing"},
           {{0, 1}, {error, pass, pass}, "SbMbMo", FaultOutcome::error, "the broken run might have caught it"},
       }) {
    const std::vector<Exposure> exposures{{tests.size(), row.likeliest}};
    FaultSearch search{faults, tests, exposures};
    std::string runs;
    for (std::vector<Job> jobs; !(jobs = search.next_round()).empty();) {
      for (std::size_t job = 0; job < jobs.size(); ++job) {
        search.record(job, row.results.at(runs.size() / 2));
        runs += {jobs[job].test.name.at(sizeof "classic"), jobs[job].fault ? 'b' : 'o'};
      }
    }
    EXPECT_EQ(runs, row.runs) << row.why;
    EXPECT_EQ(search.findings().front().outcome, row.outcome) << row.why;
  }
}

}  // namespace
}  // namespace dogcat
