#include "harness/gpu/patience.hpp"

#include <gmock/gmock.h>

namespace dogcat {
namespace {

TEST(Patience, AWaitIsAHangOnlyIfItFarOutlastsEveryThreadsWork) {
  constexpr engine::u32 polls = 65536;
  struct Row {
    double busy_ms, wait_ms, launch_ms;
    bool hangs, waits_longer;
    const char* why;
  };
  for (const Row& row : {
           Row{0, 30, 31, true, false, "everybody else was done at once"},
           Row{0, 1.3, 2, false, true, "polls of L1 are so quick that they prove nothing yet"},
           Row{40, 30, 41, false, false, "a partner was still at work, or held up by another instance"},
           Row{8, 30, 31, false, true, "two threads' work, one after the other, could fill much of the wait"},
           Row{30, 0, 31, false, false, "the loop that ran out was counting"},
           Row{0, 1.3, 500, false, false, "another thread's polls are so slow that the launch would take seconds"},
       }) {
    const auto nanoseconds = [](double milliseconds) { return static_cast<engine::u32>(milliseconds * 1e6); };
    const std::vector<engine::WaitRecord> records{
        {.busy = nanoseconds(5)},
        {nanoseconds(row.busy_ms), ~nanoseconds(row.wait_ms), nanoseconds(row.launch_ms), 0b10}};
    const WaitVerdict verdict = judge_waits(records, 2, polls);
    EXPECT_EQ(verdict.hang, row.hangs ? std::optional(HangResult{{"P1"}, 1, polls}) : std::nullopt) << row.why;
    EXPECT_EQ(verdict.more_polls.value_or(0) > polls, row.waits_longer) << row.why;
  }
}

}  // namespace
}  // namespace dogcat
