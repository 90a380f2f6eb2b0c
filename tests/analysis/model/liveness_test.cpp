#include <gtest/gtest.h>

#include "analysis/model/verdicts.hpp"
#include "sketch.hpp"

namespace dogcat::model {
namespace {

TEST(Liveness, UnderFairScheduling) {
  struct Row {
    std::vector<std::string> threads;
    Liveness liveness;
    const char* why;
  };
  const std::string wait = "L:; ld.relaxed.gpu r0, y; beq r0, 0, L";
  const std::string lock = "L:; atom.exch r0, m, 1; bne r0, 0, L";
  for (const Row& row : std::vector<Row>{
           {{wait, "st.relaxed.gpu y, 1"}, Liveness::terminates, "the flag is seen in the end"},
           {{wait, "st.relaxed.gpu x, 1"}, Liveness::may_hang, "nobody sets the flag"},
           {{wait, "st.relaxed.gpu y, 1; st.relaxed.gpu y, 0"}, Liveness::may_hang, "the pulse can be missed"},
           {{wait, "st.relaxed.gpu y, 1; st.relaxed.gpu x, 1", "ld.relaxed.gpu r0, x; bne r0, 0, E; st.weak z, 1; E:"},
            Liveness::terminates,
            "a forward branch is no loop"},
           {{"st.relaxed.gpu x, 1; st.relaxed.gpu y, 1", wait + "; ld.relaxed.gpu r1, x; M:; beq r1, 0, M"},
            Liveness::may_hang,
            "only a weak execution hangs"},
           {{lock + "; st.relaxed.gpu m, 0", lock + "; st.relaxed.gpu m, 0"}, Liveness::terminates, "a lock"},
           {{lock, lock}, Liveness::may_hang, "a lock that is never given back"},
           {{"L:; atom.exch r0, x, 0; beq r0, 1, L", "L:; atom.exch r0, x, 1; beq r0, 0, L"},
            Liveness::may_hang,
            "each can undo the other for ever"},
           {{"L:; st.relaxed.gpu x, 1; ld.relaxed.gpu r0, y; beq r0, 0, L", "st.relaxed.gpu y, 1"},
            Liveness::terminates,
            "a store in the loop does not hide the flag"},
           {{"L:; red.add n, 1; ld.relaxed.gpu r0, y; beq r0, 0, L", "st.relaxed.gpu y, 1"},
            Liveness::terminates,
            "nor does a counter that nobody reads"},
           {{"L:; st.relaxed.gpu x, 1; ld.relaxed.gpu r0, y; beq r0, 0, L",
             "L:; ld.relaxed.gpu r0, x; beq r0, 0, L; st.relaxed.gpu y, 1"},
            Liveness::terminates,
            "a handshake with a repeated request"},
           {{"cta 0> bar.cta.sync 0; bar.cta.sync 1", "cta 0> bar.cta.sync 1; bar.cta.sync 0"},
            Liveness::may_hang,
            "barriers in opposite orders"},
           {{"cta 0> ld.weak r0, x; beq r0, 1, E; bar.cta.sync 0; E:", "cta 0> st.weak x, 1; bar.cta.sync 0"},
            Liveness::may_hang,
            "a barrier that one thread may skip"},
           {{"cta 0> L:; bar.cta.sync 0; add r0, r0, 1; blt r0, 3, L", "cta 0> bar.sync 0; bar.sync 0; bar.sync 0"},
            Liveness::terminates,
            "a barrier can be used again"},
           {{"cta 0> bar.cta.sync 0, 1, 2", "cta 0> bar.cta.sync 0, 1, 2", "cta 0> bar.cta.sync 0, 1, 2"},
            Liveness::terminates,
            "a quorum lets the late thread through"},
       }) {
    const Verdicts verdicts{Sketch{"", row.threads, "exists 0 == 0"}.parse()};
    EXPECT_EQ(to_string(verdicts.findings().liveness), to_string(row.liveness)) << row.why;
  }
}

TEST(Liveness, IsPromisedOnlyToASpinThatIsMorallyStrongWithItsFlag) {
  struct Row {
    std::vector<std::string> threads;
    bool promised;
    const char* why;
  };
  const auto wait = [](const std::string& load) { return "L:; " + load + " r0, y; beq r0, 0, L"; };
  const std::string set = "st.relaxed.gpu y, 1";
  const std::string add = "L:; ld.weak r0, y; add r1, r0, 1; atom.cas r2, y, r0, r1; bne r2, r0, L";
  for (const Row& row : std::vector<Row>{
           {{wait("ld.relaxed.gpu"), set}, true, "both are strong, and in each other's scope"},
           {{wait("ld.volatile"), "st.volatile y, 1"}, true, "volatile is relaxed.sys"},
           {{wait("ld.weak"), set}, false, "a plain load"},
           {{wait("ld.relaxed.gpu"), "st.weak y, 1"}, false, "a plain store"},
           {{wait("ld.acquire.cta"), set}, false, "the load's scope leaves the writer out"},
           {{"cta 0>" + wait("ld.acquire.cta"), "cta 0>" + set}, true, "in one block it does not"},
           {{"L:; atom.cta.cas r0, y, 7, 7; beq r0, 0, L", set}, false, "so may an atomic's"},
           {{"L:; ld.acquire.gpu r0, y; ld.weak r1, x; beq r0, 0, L", "st.weak x, 1; " + set},
            true,
            "the plain load does not keep the thread in the loop"},
           {{"L:; ld.weak r0, y; add r1, r1, 1; bne r0, 0, E; blt r1, 3, L; E:", set}, true, "the loop gives up"},
           {{"cta 0> bar.sync 0;" + wait("ld.weak"), "cta 0> st.weak y, 1; bar.sync 0"}, true, "a barrier shows it"},
           {{add, "red.add y, 1"}, true, "a failed compare-and-swap shows the plain load the new value"},
       }) {
    const Verdicts verdicts{Sketch{"", row.threads, "exists 0 == 0"}.parse()};
    EXPECT_EQ(to_string(verdicts.findings().liveness), "terminates") << row.why;
    EXPECT_EQ(verdicts.promises_termination(), row.promised) << row.why;
  }
}

TEST(Races, ArePairsThatNothingOrders) {
  struct Row {
    std::vector<std::string> threads;
    std::size_t races;
    const char* why;
  };
  const std::string publish = "st.weak x, 1; st.release.gpu y, 1";
  for (const Row& row : std::vector<Row>{
           {{publish, "L:; ld.acquire.gpu r0, y; beq r0, 0, L; ld.weak r1, x"}, 0, "the spin orders the data"},
           {{publish, "ld.acquire.gpu r0, y; ld.weak r1, x"}, 1, "the data is read even if the flag is not set"},
           {{publish, "L:; ld.acquire.cta r0, y; beq r0, 0, L; ld.weak r1, x"}, 2, "too narrow a scope races too"},
           {{"L:; ld.relaxed.gpu r0, y; bne r0, 0, E; ld.weak r1, x; goto L; E:; st.relaxed.gpu z, 1",
             "st.relaxed.gpu y, 1; L:; ld.relaxed.gpu r0, z; beq r0, 0, L; st.weak x, 1"},
            1,
            "only a failed round reads x"},
           {{"ld.weak r0, x", "ld.weak r0, x"}, 0, "reads do not conflict"},
           {{"cta 0> st.weak x, 1; bar.sync 0", "cta 0> bar.sync 0; ld.weak r0, x"}, 0, "a barrier orders them"},
       }) {
    EXPECT_EQ(Verdicts{(Sketch{"", row.threads, "exists 0 == 0"}.parse())}.findings().races.size(), row.races)
        << row.why;
  }
}

}  // namespace
}  // namespace dogcat::model
