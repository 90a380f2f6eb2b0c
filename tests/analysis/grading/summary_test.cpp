#include "analysis/grading/summary.hpp"

#include <gtest/gtest.h>

#include "sample_results.hpp"

namespace dogcat {
namespace {

TEST(Summary, TheWorstStatusDecides) {
  using enum Status;
  struct Row {
    std::vector<Status> statuses;
    bool complete;
    Overall overall;
    int exit_status;
    std::string_view why;
  };
  for (const Row& row : {Row{{pass, skipped}, true, Overall::pass, 0, "a skip beside a pass is fine"},
                         Row{{pass, inconclusive}, true, Overall::inconclusive, 0, "only --strict minds"},
                         Row{{inconclusive, error}, true, Overall::could_not_run, 3, "an error is no pass"},
                         Row{{skipped}, true, Overall::could_not_run, 3, "nothing but skips"},
                         Row{{}, true, Overall::could_not_run, 3, "nothing at all"},
                         Row{{pass}, false, Overall::incomplete, 3, "the rest might have failed"},
                         Row{{error, fail}, false, Overall::fail, 1, "a failure stands, whatever else happened"}}) {
    Results results = sample::results({});
    results.complete = row.complete;
    for (const Status status : row.statuses) results.tests.push_back(sample::with_status(status));
    EXPECT_EQ(summarize(results).overall, row.overall) << row.why;
    EXPECT_EQ(exit_code(row.overall, false), row.exit_status) << row.why;
  }
  EXPECT_EQ(exit_code(Overall::inconclusive, true), 4);
}

TEST(Summary, AnUnfinishedTestIsNoPassEvenInAFileMarkedComplete) {
  Results results = sample::results({sample::passing("a"), sample::passing("b")});
  results.tests[1].complete = false;
  EXPECT_EQ(headline(summarize(results)), "INCOMPLETE: 1 unfinished, 1 passed; the run stopped before its end");
}

TEST(Summary, ADeviceThatRanNothingDoesNotHideInAFleet) {
  Results results = sample::results({sample::passing(), sample::with_status(Status::skipped)});
  results.devices.push_back(sample::gpu("GPU-b"));
  results.tests[1].device = 1;
  EXPECT_EQ(headline(summarize(results)),
            "COULD NOT RUN: 1 passed, 1 skipped; every test was skipped on Sample GPU GPU-b");
}

}  // namespace
}  // namespace dogcat
