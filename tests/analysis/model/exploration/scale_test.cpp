// Tables far past the enumeration. Work is counted in executions, which are the same on every machine.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "analysis/model/exploration/exploration.hpp"
#include "litmus/workload/table_workload.hpp"
#include "sketch.hpp"

namespace dogcat::exploration {
namespace {

// `code` is a format string, in which {} is the thread's number.
Exploration explore_copies(int threads, std::string_view code) {
  Sketch sketch{.init = "c = 0; m = 0; next = 0;", .condition = "forall (c == 0)"};
  for (int thread = 0; thread < threads; ++thread) {
    sketch.threads.push_back(fmt::format("cta {}>", thread) + fmt::format(fmt::runtime(code), thread));
  }
  return explore(std::make_shared<const Workload>(table_workload(sketch.parse())), {.tears = false});
}

std::set<int> final_counts(const Exploration& found) {
  std::set<int> counts;
  for (const Outcome& outcome : found.outcomes) counts.insert(static_cast<int>(outcome.values.front()));
  return counts;
}

TEST(Exploration, DecidesLocksAndCountersInFewExecutions) {
  struct Case {
    int threads;
    std::string code;
    std::set<int> counts;
    bool races;
    bool hangs;
    int most_executions;
    std::string_view why;
  };
  const std::string take = "L:; atom.acquire.gpu.cas r0, m, 0, 1; bne r0, 0, L;";
  const std::string count = "ld.weak r1, c; add r1, r1, 1; st.weak c, r1;";
  const std::string count_own = "ld.weak r1, c; add r1, r1, {}; st.weak c, r1;";
  const std::string ticket = "atom.relaxed.gpu.add r2, next, 1; L:; ld.acquire.gpu r0, m; bne r0, r2, L;";
  const std::string serve = "add r2, r2, 1; st.release.gpu m, r2;";
  const std::vector<Case> rows{
      {16, take + count + "st.release.gpu m, 0;", {16}, false, false, 40, "like threads take a lock in one order"},
      {16, ticket + count + serve, {16}, false, false, 40, "and their tickets too"},
      {5, take + count_own + "st.release.gpu m, 0;", {10}, false, false, 400, "unlike ones, in each of 120"},
      {5, ticket + count_own + serve, {10}, false, false, 400, "likewise"},
      {32, "atom.relaxed.gpu.add r0, c, {};", {496}, false, false, 1, "sums commute, and no result is used"},
      {3, "atom.relaxed.gpu.exch r0, c, {};", {0, 1, 2}, false, false, 80, "exchanges do not"},
      {32,
       "red.release.gpu.add c, 1; L:; ld.acquire.gpu r0, c; blt r0, 32, L;",
       {32},
       false,
       false,
       5,
       "a spin that waits for every update cannot tell their order"},
      {3, take + count + "st.relaxed.gpu m, 0;", {1, 2, 3}, true, false, 5000, "the unlock releases nothing"},
      {8, take + count, {}, false, true, 10, "nobody unlocks"},
      {12,
       "L:; atom.relaxed.gpu.exch r0, m, 1; bne r0, 0, L; fence.sc.gpu;" + count +
           "fence.sc.gpu; atom.relaxed.gpu.exch r0, m, 0;",
       {12},
       false,
       false,
       40,
       "the classic lock, whose fences are never put in every order"},
  };
  for (const Case& row : rows) {
    SCOPED_TRACE(row.why);
    const Exploration found = explore_copies(row.threads, row.code);
    EXPECT_TRUE(found.saw_every_outcome);
    EXPECT_EQ(final_counts(found), row.counts);
    EXPECT_EQ(!found.races.empty(), row.races);
    EXPECT_EQ(found.hang.has_value(), row.hangs);
    EXPECT_LE(found.executions, row.most_executions);
  }
}

// The grid barrier of cooperative groups: thread 0 adds what the others leave to flip the counter's sign.
Exploration explore_sign_barrier(int threads, int short_of_the_sign, bool takes_shortcuts) {
  Sketch sketch{.init = "c = 0; m = 0;", .condition = "forall (c == 1)"};
  for (int thread = 0; thread < threads; ++thread) {
    sketch.threads.push_back(fmt::format(
        "cta {}>{} atom.release.gpu.add r0, m, {}; L:; ld.acquire.gpu r1, m; xor r1, r1, r0; and r3, r1, {};"
        "beq r3, 0, L; {}",
        thread, thread == threads - 1 ? "st.weak c, 1;" : "", thread == 0 ? INT32_MAX - short_of_the_sign + 1 : 1,
        INT32_MIN, thread == 1 ? "ld.weak r2, c;" : ""));
  }
  return explore(std::make_shared<const Workload>(table_workload(sketch.parse())),
                 {.tears = false, .takes_shortcuts = takes_shortcuts});
}

TEST(Exploration, FindsTheHangOfASpinThatAlsoReadsChangingData) {
  const Sketch sketch{"data = 0; flag = 0;",
                      {"cta 0>L:; ld.volatile r0, flag; ld.volatile r1, data; beq r0, 0, L;",
                       "cta 1>st.volatile data, 1; st.volatile data, 2;"},
                      "exists (P0:r1 == 1)"};
  EXPECT_TRUE(explore(std::make_shared<const Workload>(table_workload(sketch.parse())), {}).hang);
}

TEST(Exploration, KeepsTheOrderOfACounterFixedOnlyIfItsSignFlipsLast) {
  const Exploration whole = explore_sign_barrier(16, 15, true);
  EXPECT_TRUE(whole.saw_every_violation);
  EXPECT_TRUE(whole.races.empty());
  EXPECT_FALSE(whole.hang);
  EXPECT_LE(whole.executions, 40);
  for (const bool takes_shortcuts : {true, false}) {
    const Exploration early = explore_sign_barrier(3, 1, takes_shortcuts);
    EXPECT_FALSE(early.races.empty()) << "the sign flips before the writer has come";
    EXPECT_TRUE(early.hang) << "and the last to come waits for another flip";
  }
}

}  // namespace
}  // namespace dogcat::exploration
