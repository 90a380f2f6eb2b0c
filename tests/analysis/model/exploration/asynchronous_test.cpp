// Each hazard of mbarriers and copies, beside its cure. The outcome asked for is the stale or overwritten read.
#include <gtest/gtest.h>

#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/verdicts.hpp"
#include "sketch.hpp"

namespace dogcat::exploration {
namespace {

struct Hazard {
  std::string first;   // "?" stands where the cure goes
  std::string second;  // likewise
  std::string broken;
  std::string cure;
  std::string_view asked;
  std::string_view why;
};

model::Verdicts check_with(const Hazard& hazard, const std::string& text) {
  Sketch sketch{.init = "u32 g[4] = 1; u32 y = 0; u32 f = 0; shared u32 t[4] = 0; shared b64 b;",
                .threads = {"cta 0>" + hazard.first, "cta 0>" + hazard.second},
                .condition = "exists (" + std::string{hazard.asked} + ")"};
  for (std::string& thread : sketch.threads) {
    if (const std::size_t at = thread.find('?'); at != std::string::npos) thread.replace(at, 1, text);
  }
  return model::Verdicts{sketch.parse()};
}

TEST(Exploration, FindsEachAsynchronousHazardAndNoneOnceItIsCured) {
  const std::string init = "mbarrier.init.shared.b64 [b], 1; bar.sync 0;";
  const std::string wait = "W:; mbarrier.try_wait.parity.shared.b64 p, [b], 0; @!p bra W;";
  const std::string copy = "cp.async.ca.shared.global [t], [g], 4;";
  const std::string load = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [t], [g], 16, [b];";
  const std::string send = "cp.async.bulk.global.shared::cta.bulk_group [g], [t], 16; cp.async.bulk.commit_group;";
  const std::string expect = "mbarrier.arrive.expect_tx.shared.b64 _, [b], 16;";
  const std::string arrive = "mbarrier.arrive.shared.b64 _, [b];";
  const std::string acquire = "L:; ld.acquire.gpu r1, f; beq r1, 0, L;";
  const std::vector<Hazard> rows{
      {init + "st.weak y, 1; ?", "bar.sync 0;" + wait + "ld.weak r0, y;",
       "mbarrier.arrive.relaxed.cta.shared.b64 _, [b];", arrive, "P1:r0 == 0", "a relaxed arrival orders nothing"},
      {copy + "cp.async.commit_group; ? ld.weak r0, t[0];", "ld.weak r0, y;", "cp.async.wait_group 1;",
       "cp.async.wait_group 0;", "P0:r0 == 0", "the newest group is left pending"},
      {copy + "? bar.sync 0;", "bar.sync 0; ld.weak r0, t[0];", "fence.sc.sys;", "cp.async.wait_all;", "P1:r0 == 0",
       "neither a fence nor a barrier completes a copy"},
      {"mbarrier.init.shared.b64 [b], 2; bar.sync 0; st.weak y, 1;" + copy +
           "cp.async.mbarrier.arrive.noinc.shared.b64 [b]; ?",
       "bar.sync 0;" + wait + "ld.weak r0, y; ld.weak r1, t[0];", "mbarrier.arrive.relaxed.cta.shared.b64 _, [b];",
       arrive, "P1:r0 == 0 \\/ P1:r1 == 0", "the copies' arrival publishes only them"},
      {init + load + "?", "bar.sync 0;" + wait + "ld.weak r0, t[0];", arrive, expect, "P1:r0 == 0",
       "bytes that nobody expects hold no phase open"},
      {"st.weak t[0], 5; ? bar.sync 0;", "bar.sync 0;" + send + "cp.async.bulk.wait_group 0;",
       "fence.proxy.async.global;", "fence.proxy.async.shared::cta;", "g[0] == 0",
       "a bulk copy sees a generic store only through a proxy fence for its space"},
      {"st.weak g[0], 5; st.release.gpu f, 1; bar.sync 0;",
       init + acquire + "?" + expect + load + wait + "ld.weak r0, t[0];", "", "fence.proxy.async.global;", "P1:r0 == 1",
       "the fence may stand at either end"},
      {"ld.weak r0, t[0]; ? bar.sync 0;", init + expect + load + wait, "", "fence.proxy.async;", "P0:r0 == 1",
       "a bulk load can overtake an earlier read"},
      {send + "? st.weak t[0], 5;", "ld.weak r0, y;", "", "cp.async.bulk.wait_group.read 0;", "g[0] == 5",
       "the source is in use until it has been read"},
      {send + "? st.release.gpu f, 1;", acquire + "ld.weak r0, g[0];", "cp.async.bulk.wait_group.read 0;",
       "cp.async.bulk.wait_group 0;", "P1:r0 == 1", "and having been read is not having been written"},
  };
  for (const Hazard& row : rows) {
    SCOPED_TRACE(row.why);
    const model::Verdicts broken = check_with(row, row.broken);
    EXPECT_EQ(broken.condition_holds(), true);
    EXPECT_FALSE(broken.findings().exploration->races.empty());
    const model::Verdicts cured = check_with(row, row.cure);
    EXPECT_EQ(cured.condition_holds(), false);
    EXPECT_TRUE(cured.findings().exploration->races.empty());
    EXPECT_EQ(cured.findings().liveness, model::Liveness::terminates);
  }
}

TEST(Exploration, AnMbarrierHangsOrFaultsWhenItIsMisused) {
  Hazard waiting{.first = "? bar.sync 0; mbarrier.arrive.shared.b64 _, [b];",
                 .second = "bar.sync 0; W:; mbarrier.try_wait.parity.shared.b64 p, [b], 0; @!p bra W;",
                 .asked = "y == 1"};
  EXPECT_EQ(check_with(waiting, "mbarrier.init.shared.b64 [b], 1;").findings().liveness, model::Liveness::terminates);
  EXPECT_EQ(check_with(waiting, "mbarrier.init.shared.b64 [b], 2;").findings().liveness, model::Liveness::may_hang);
  EXPECT_FALSE(check_with(waiting, "").findings().exploration->faults.empty());
}

}  // namespace
}  // namespace dogcat::exploration
