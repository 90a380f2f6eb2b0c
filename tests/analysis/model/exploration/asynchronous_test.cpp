// The hazards of mbarriers, copies and dependent grids, and what the manual leaves open about them.
#include <gmock/gmock.h>

#include "analysis/diagnose/diagnosis.hpp"
#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/verdicts.hpp"
#include "analysis/repair/cures.hpp"
#include "litmus/catalog/selection.hpp"
#include "sketch.hpp"

namespace dogcat::exploration {
namespace {

model::Verdicts built_in(const std::string& name) {
  return model::Verdicts{select_tests(std::vector{"async/" + name}).at(0)};
}

std::string all_that_is_said(const model::Verdicts& verdicts) {
  return diagnose::diagnostics_text(diagnose::violations_of(verdicts));
}

TEST(AsyncSuite, EachHazardIsGradedExplainedAndCured) {
  struct Row {
    std::string family;
    Verdict verdict;
    std::string missing;
    std::string cure;  // empty if only other counts or operands would do
  };
  using enum Verdict;
  for (const Row& row : std::initializer_list<Row>{
           {"arrive-relaxed", weak, "relaxed arrival", "mbarrier.arrive.release.cta"},
           {"arrive-relaxed-remote", weak, "relaxed arrival", "mbarrier.arrive.release.cluster"},
           {"arrive-remote", weak, "`.release.cluster`", "mbarrier.arrive.release.cluster"},
           {"copy-wait", unspecified, "cp.async.wait_all", "cp.async.wait_all"},
           {"copy-barrier", unspecified, "and then a barrier", "cp.async.wait_all"},
           {"copy-flag", weak, "missing a release", "st.release.cta"},
           {"copy-arrive", weak, "a releasing arrival", ""},
           {"expect-bytes", unspecified, "expect_tx", ""},
           {"bulk-store", weak, "fence.proxy.async.shared::cta", "fence.proxy.async.shared::cta"},
           {"bulk-store-own", weak, "a proxy fence", "fence.proxy.async.shared::cta"},
           {"bulk-load", weak, "fence.proxy.async.global", "fence.proxy.async.global"},
           {"bulk-load-barrier", weak, "fence.proxy.async.global", "fence.proxy.async.global"},
           {"bulk-load-own", weak, "a proxy fence", "fence.proxy.async.global"},
           {"bulk-refill", weak, "after this read", "fence.proxy.async.shared::cta"},
           {"bulk-reuse", unspecified, "wait_group.read 0", "wait_group.read 0"},
           {"bulk-publish", unspecified, "with no `.read`", "wait_group 0"},
           {"bulk-publish-barrier", unspecified, "with no `.read`", "wait_group 0"},
           {"store-async", unspecified, "mbarrier.arrive.release.cluster", ""},
           {"cluster-relaxed", weak, "`.relaxed`", "barrier.cluster.arrive.release"},
           {"shuffle", weak, "bar.warp.sync", ""},
           {"dependent-launch-before", unspecified, "griddepcontrol.wait", "griddepcontrol.wait"},
           {"dependent-launch-after", unspecified, "griddepcontrol.wait", "griddepcontrol.wait"},
           {"packed-add", weak, "", ""}}) {
    SCOPED_TRACE(row.family);
    const model::Verdicts broken = built_in(row.family + "-broken");
    const bool is_open = !broken.findings().open.empty();
    EXPECT_EQ(is_open, row.family == "store-async");
    EXPECT_EQ(broken.condition_holds(), is_open ? std::nullopt : std::optional{true});
    EXPECT_EQ(broken.verdict(is_open ? *broken.findings().open.begin() : broken.target().value()), row.verdict);
    EXPECT_THAT(all_that_is_said(broken), testing::HasSubstr(row.missing));
    EXPECT_TRUE(broken.promises_termination() && broken.findings().exploration->faults.empty()) << "it can be run";
    if (!row.cure.empty()) {
      EXPECT_THAT(repair::find_cures(broken, {}).cures.at(0).diff, testing::HasSubstr(row.cure));
    }

    const model::Verdicts fixed = built_in(row.family + "-fixed");
    EXPECT_EQ(fixed.answer(), Answer::forbidden);
    EXPECT_EQ(all_that_is_said(fixed), "");
  }
}

struct Scenario {
  std::vector<std::string> threads;
  std::string_view asked;
  Answer answer;
  std::string says;  // empty if nothing races, faults or hangs
  std::string_view why;
};

void expect_cases(const std::vector<Scenario>& cases) {
  for (const Scenario& row : cases) {
    SCOPED_TRACE(row.why);
    const model::Verdicts verdicts{
        Sketch{"u32 g[8] = 1; u32 y = 0; u32 f = 0; shared u32 t[8] = 0 @ cta 0; shared b64 b @ cta 0;", row.threads,
               "exists (" + std::string{row.asked} + ")"}
            .parse()};
    EXPECT_EQ(verdicts.answer(), row.answer);
    const std::string said = all_that_is_said(verdicts);
    EXPECT_TRUE(row.says.empty() ? said.empty() : said.find(row.says) != std::string::npos) << said;
  }
}

namespace ptx {
std::string init(int count) { return "mbarrier.init.shared.b64 [b], " + std::to_string(count) + ";"; }
std::string wait(const std::string& manner = "", int parity = 0, const std::string& label = "W") {
  return label + ":; mbarrier.try_wait.parity" + manner + ".shared.b64 p, [b], " + std::to_string(parity) +
         "; @!p bra " + label + ";";
}
std::string expect(int bytes) { return "mbarrier.arrive.expect_tx.shared.b64 _, [b], " + std::to_string(bytes) + ";"; }
std::string load(const std::string& offset = "") {
  return "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [t" + offset + "], [g], 16, [b];";
}
std::string send() { return "cp.async.bulk.global.shared::cta.bulk_group [g], [t], 16; cp.async.bulk.commit_group;"; }
std::string sent() { return send() + "cp.async.bulk.wait_group 0;"; }
std::string arrive() { return "mbarrier.arrive.shared.b64 _, [b];"; }
std::string meet(const std::string& order = "") { return "barrier.cluster.arrive" + order + "; barrier.cluster.wait;"; }
}  // namespace ptx

TEST(Mbarriers, CountPhasesAndReportWhatCouldGoEitherWay) {
  using namespace ptx;
  using enum Answer;
  const std::string own = "cta 0>";
  const std::string start = own + init(1) + "bar.sync 0;";
  const std::string other = own + "bar.sync 0;";
  const std::string read = "ld.weak r0, t[0];";
  expect_cases({
      {{own + init(1) + expect(32) + load() + load("+16") + wait() + read},
       "P0:r0 == 0",
       forbidden,
       "",
       "two copies, one phase"},
      {{own + init(1) + load() + expect(16) + wait() + read},
       "P0:r0 == 0",
       forbidden,
       "",
       "bytes may be expected after the copy"},
      {{own + init(1) + expect(16) + load() + load("+16") + wait() + read},
       "P0:r0 == 0",
       allowed,
       "more bytes than were expected",
       "either copy may end the phase"},
      {{own + init(1) + arrive() + load() + expect(16) + wait("", 1) + read},
       "P0:r0 == 1",
       allowed,
       "nothing has waited for phase 0 to end",
       "on an H100 a copy's bytes overtake the arrival that would have ended the phase before"},
      {{own + init(1) + arrive() + wait("", 0, "V") + load() + expect(16) + wait("", 1) + read},
       "P0:r0 == 0",
       forbidden,
       "",
       "but not a wait that saw it end"},
      {{own + init(1) + load() + arrive() + wait() + read},
       "P0:r0 == 0",
       allowed,
       "16 more bytes",
       "no bytes are expected"},
      {{own + init(1) + expect(32) + load() + wait() + read},
       "P0:r0 == 0",
       vacuous,
       "expects 16 more bytes",
       "too many are"},
      {{own + init(1) + expect(16) + load() + wait("", 1) + read},
       "P0:r0 == 0",
       allowed,
       "the right phase",
       "parity 1 is true until the thread's own copy lands"},
      {{own + init(1) + expect(16) + load() + "mbarrier.test_wait.parity.shared.b64 q, [b], 0; selp.u32 r1, 1, 0, q;" +
        read + wait()},
       "P0:r1 == 1 /\\ P0:r0 == 0",
       forbidden,
       "data race",
       "a read is early only if the test failed"},
      {{start + "mbarrier.expect_tx.shared.b64 [b], 16;" + load(), other + arrive() + wait() + read},
       "P1:r0 == 0",
       allowed,
       "undefined",
       "no arrival waits for the bytes to be expected"},
      {{start + "st.weak y, 1;" + arrive(), other + arrive() + wait() + "ld.weak r0, y;"},
       "P1:r0 == 0",
       unspecified,
       "more arrivals than it counts",
       "either arrival may end the phase"},
      {{own + init(2) + "bar.sync 0;" + arrive(), other + wait() + read},
       "P1:r0 == 0",
       vacuous,
       "only 1 of its 2 arrivals",
       "too few"},
      {{own + init(2) + "bar.sync 0; st.weak y, 1;" + arrive(),
        other + "mbarrier.arrive.shared.b64 r5, [b]; W:; mbarrier.test_wait.shared.b64 p, [b], r5; @!p bra W; ld.weak "
                "r0, y;"},
       "P1:r0 == 0",
       forbidden,
       "",
       "a token names its phase"},
      {{start + arrive() + arrive(), other + wait() + "ld.weak r0, y;"},
       "P1:r0 == 1",
       unspecified,
       "two old",
       "the waiter may fall behind"},
      {{own + init(1) + init(1)}, "y == 1", unspecified, "again", "a second init"},
      {{own + init(0)}, "y == 1", unspecified, "outside 1 to", "a count out of range"},
      {{own + arrive()}, "y == 1", unspecified, "initialised", "no init"},
      {{own + init(1) + "st.weak.b64 [b], 0;"}, "y == 1", unspecified, "as data", "a plain access"},
      {{own + init(1) + expect(16) + load() + wait(".relaxed.cta") + read},
       "P0:r0 == 0",
       unspecified,
       "`.relaxed` wait",
       "a relaxed wait for a copy"},
      {{own + init(1) + expect(16) + load() + wait(".relaxed.cta") + "fence.acquire.cta;" + read},
       "P0:r0 == 0",
       forbidden,
       "",
       "and a fence after it"},
      {{own + "cp.async.cg.shared.global [t], [g], 16; ld.weak.u64 r0, [t]; cp.async.wait_all;"},
       "P0:r0 == 0",
       allowed,
       "missing a wait",
       "an early read of another size"},
      {{own + send()}, "g[0] == 1", unspecified, "when that block exits", "a copy outlives its block"},
      {{own + "cp.async.ca.shared.global [t], [g+16], 4; cp.async.wait_all;" + sent()},
       "g[0] == 0",
       allowed,
       "a proxy fence",
       "cp.async is of the generic proxy"},
  });
}

TEST(Clusters, OrderOnlyWhatTheirFencesAndScopesCover) {
  using namespace ptx;
  using enum Answer;
  const std::string owner = "cta 0,cluster 0>";
  const std::string peer = "cta 1,cluster 0>";
  const std::string release = "fence.release.sync_restrict::shared::cta.cluster;";
  const std::string read = "ld.weak r0, t[0];";
  const std::string signal = "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [b];";
  const std::string relaxed = meet(".relaxed");
  const std::string taken = wait(".relaxed.cluster") + "fence.acquire.sync_restrict::shared::cluster.cluster;";
  const std::string fetch = init(1) + expect(16) + "L:; ld.acquire.gpu r1, f; beq r1, 0, L;";
  expect_cases({
      {{owner + init(1) + "fence.mbarrier_init.release.cluster;" + relaxed + wait(), peer + relaxed + signal},
       "y == 1",
       forbidden,
       "",
       "the fence publishes an init"},
      {{owner + init(1) + relaxed + wait(), peer + relaxed + signal},
       "y == 1",
       forbidden,
       "fence.mbarrier_init",
       "which races without it"},
      {{owner + init(1) + "st.weak y, 1; fence.mbarrier_init.release.cluster;" + relaxed,
        peer + relaxed + "ld.weak r0, y;"},
       "P1:r0 == 0",
       allowed,
       "data race",
       "and nothing else"},
      {{owner + "st.weak t[0], 1;" + release + relaxed + meet(), peer + relaxed + read + meet()},
       "P1:r0 == 0",
       forbidden,
       "",
       "a restricted release covers its own shared memory"},
      {{owner + "st.weak y, 1;" + release + relaxed, peer + relaxed + "ld.weak r0, y;"},
       "P1:r0 == 0",
       allowed,
       "data race",
       "and not global memory"},
      {{owner + relaxed + read, peer + "st.weak t[0], 1;" + release + relaxed},
       "P0:r0 == 0",
       allowed,
       "data race",
       "nor a peer's"},
      {{owner + init(1) + meet() + taken + read, peer + meet() + "st.weak t[0], 1;" + signal},
       "P0:r0 == 0",
       forbidden,
       "",
       "a restricted acquire covers shared memory"},
      {{owner + init(1) + meet() + taken + "ld.weak r0, y;", peer + meet() + "st.weak y, 1;" + signal},
       "P0:r0 == 0",
       allowed,
       "data race",
       "alone"},
      {{owner + "st.weak t[0], 1;" + meet(), peer + meet() + read},
       "P1:r0 == 0",
       unspecified,
       "may have exited",
       "the owner leaves"},
      {{owner + init(1) + expect(16) + meet() + wait() + read, peer + meet() + load()},
       "P0:r0 == 0",
       unspecified,
       ".acquire.cluster",
       "a peer's copy, and a wait for the block"},
      {{owner + init(1) + expect(16) + meet() + wait(".acquire.cluster") + read, peer + meet() + load()},
       "P0:r0 == 0",
       forbidden,
       "",
       "or the cluster"},
      {{owner + meet() + sent(), peer + "st.weak t[0], 5; fence.proxy.async.shared::cta;" + meet()},
       "g[0] == 0",
       unspecified,
       "a proxy fence",
       "a proxy fence for the wrong block"},
      {{owner + meet() + sent(), peer + "st.weak t[0], 5; fence.proxy.async.shared::cluster;" + meet()},
       "g[0] == 0",
       forbidden,
       "",
       "and for the right one"},
      {{owner + "st.weak t[0], 5; fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster; bar.sync 0;",
        owner + "bar.sync 0; fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster;" + sent()},
       "g[0] == 0",
       forbidden,
       "",
       "the one-way proxy fences pair"},
      {{"cta 0>" + fetch + load() + wait() + read, "cta 1> st.weak g[0], 5; st.release.gpu y, 1;",
        "cta 2> L:; ld.acquire.gpu r1, y; beq r1, 0, L; fence.proxy.async; st.release.gpu f, 1;"},
       "P0:r0 == 1",
       unspecified,
       "a proxy fence",
       "a proxy fence in a third block"},
  });
}

TEST(Grids, FollowTheirStreams) {
  using enum Answer;
  const std::string write = "st.weak y, 1;";
  const std::string read = "ld.weak r0, y;";
  expect_cases({
      {{"cta 0>" + write, "cta 1,grid 1>" + read}, "P1:r0 == 0", forbidden, "", "one stream"},
      {{"cta 0,stream 1>" + write, "cta 1,grid 1,stream 2>" + read},
       "P1:r0 == 0",
       allowed,
       "put them in one stream",
       "two"},
      {{"cta 0,stream 1>" + write, "cta 1,grid 1,stream 2> st.weak f, 1;", "cta 2,grid 2,stream 1>" + read},
       "P2:r0 == 0",
       forbidden,
       "",
       "one beside another"},
      {{"cta 0>" + write, "cta 0,gpu 1,grid 1>" + read, "cta 1,grid 1> st.weak f, 1;"},
       "P1:r0 == 0",
       allowed,
       "data race",
       "another GPU"},
      {{"cta 0>" + write, "cta 1,grid 1,dependent>" + read},
       "P1:r0 == 0",
       allowed,
       "griddepcontrol.wait",
       "an exit only lets the dependent start"},
      {{"cta 0> griddepcontrol.launch_dependents;" + read, "cta 1,grid 1,dependent>" + write},
       "P0:r0 == 1",
       allowed,
       "griddepcontrol.wait",
       "which may overwrite what is still to be read"},
      {{"cta 0> griddepcontrol.launch_dependents; L:; ld.relaxed.gpu r0, f; beq r0, 0, L;",
        "cta 1,grid 1,dependent> st.relaxed.gpu f, 1;"},
       "P0:r0 == 0",
       forbidden,
       "need not until this one ends",
       "overlap is not promised"},
  });
}

}  // namespace
}  // namespace dogcat::exploration
