#include <gtest/gtest.h>

#include "analysis/grading/judge.hpp"
#include "sketch.hpp"

namespace dogcat {
namespace {

struct AxiomCase {
  Sketch test;
  std::optional<bool> allowed;
  const char* why;
};

void expect_rows(const std::vector<AxiomCase>& rows) {
  for (const AxiomCase& row : rows) EXPECT_EQ(Judge{row.test.parse()}.target_allowed(), row.allowed) << row.why;
}

Sketch message_passing(const std::string& writer, const std::string& reader, const std::string& scope) {
  return {"",
          {writer + "> st.weak x, 1; st.release." + scope + " y, 1",
           reader + "> ld.acquire." + scope + " r0, y; ld.weak r1, x"},
          stale_data};
}

TEST(PtxModel, AScopeMustCoverBothThreads) {
  expect_rows({
      {message_passing("cta 0", "cta 0", "cta"), false, "the block holds both"},
      {message_passing("cta 0", "cta 1", "cta"), true, "two blocks"},
      {message_passing("cta 0,cluster 0", "cta 1,cluster 0", "cluster"), false, "the cluster holds both"},
      {message_passing("cta 0,cluster 0", "cta 1,cluster 1", "cluster"), true, "two clusters"},
      {message_passing("cta 0", "cta 1", "cluster"), true, "a block that names no cluster is alone in its own"},
      {message_passing("cta 0", "cta 1", "gpu"), false, "the GPU holds both"},
      {message_passing("cta 0,gpu 0", "cta 0,gpu 1", "gpu"), true, "two GPUs"},
      {message_passing("cta 0", "host", "gpu"), true, "only .sys includes the host"},
      {message_passing("cta 0", "host", "sys"), false, ".sys includes the host"},
  });
}

TEST(PtxModel, FollowsTheManualWhereOtherModelsDepartFromIt) {
  expect_rows({
      {{"", {"st.weak x, 1; fence.sc.gpu; st.relaxed.gpu y, 1", "ld.acquire.gpu r0, y; ld.weak r1, x"}, stale_data},
       false,
       "fence.sc starts a release pattern"},
      {{"", {"st.weak x, 1; st.release.gpu y, 1", "ld.relaxed.gpu r0, y; fence.sc.gpu; ld.weak r1, x"}, stale_data},
       false,
       "fence.sc ends an acquire pattern"},
      {{"",
        {"st.weak x, 1; st.release.gpu y, 1", "red.relaxed.gpu.add y, 1; fence.acq_rel.gpu; ld.weak r1, x"},
        "exists (y == 2 /\\ P1:r1 == 0)"},
       true,
       "a reduction starts no acquire pattern"},
      {{"",
        {"st.weak x, 1; st.release.gpu y, 1", "atom.relaxed.gpu.add r0, y, 1; fence.acq_rel.gpu; ld.weak r1, x"},
        "exists (y == 2 /\\ P1:r1 == 0)"},
       false,
       "an atomic does"},
      {{"", {"atom.gpu.exch r0, x, 1", "st.relaxed.gpu x, 2"}, "exists (P0:r0 == 2 /\\ x == 2)"},
       false,
       "only Sequential Consistency Per Location puts an atomic after its source"},
      {{"",
        {"st.relaxed.gpu x, 1; fence.sc.gpu; st.release.gpu y, 1", "ld.acquire.gpu r0, y; fence.sc.gpu; ld.weak r1, x"},
        stale_data},
       false,
       "Fence-SC order agrees with causality"},
      {{"",
        {"cta 0> st.relaxed.cta x, 1", "cta 0> atom.gpu.add r0, x, 1", "cta 1> ld.relaxed.gpu r0, x; ld.weak r1, x"},
        "exists (P2:r0 == 2 /\\ P2:r1 == 1)"},
       false,
       "the observed atomic follows its source"},
      {{"",
        {"st.relaxed.gpu x, 1", "atom.gpu.add r0, x, 1", "ld.relaxed.gpu r0, x; st.weak x, 3; st.release.gpu y, 1",
         "ld.acquire.gpu r0, y; ld.weak r1, x"},
        "exists (P2:r0 == 2 /\\ P3:r0 == 1 /\\ P3:r1 == 1)"},
       false,
       "observation runs through atomics"},
      {{"", {"st.weak x, 1", "atom.gpu.cas r0, x, 5, 6"}, "exists (x == 0)"},
       false,
       "a compare-and-swap that fails writes nothing back"},
  });
}

TEST(PtxModel, OneSidedFencesAndVolatile) {
  const auto fenced = [](const std::string& writer, const std::string& reader) {
    return Sketch{
        "",
        {"st.weak x, 1; " + writer + "; st.volatile y, 1", "ld.volatile r0, y; " + reader + "; ld.weak r1, x"},
        stale_data};
  };
  expect_rows({
      {fenced("fence.release.gpu", "fence.acquire.gpu"), false, "each fence has the side that is needed"},
      {fenced("fence.acquire.gpu", "fence.acquire.gpu"), true, "nothing releases"},
      {fenced("fence.release.gpu", "fence.release.gpu"), true, "nothing acquires"},
      {fenced("membar.gl", ""), true, "the reader needs a fence too"},
      {fenced("membar.gl", "membar.gl"), false, "volatile is relaxed at system scope"},
  });
}

TEST(PtxModel, NoThinAir) {
  const char* both_one = "exists (P0:r0 == 1 /\\ P1:r0 == 1)";
  expect_rows({
      {{"", {"ld.weak r0, x; st.weak y, 1", "ld.weak r0, y; st.weak x, r0"}, both_one},
       true,
       "one dependency is no cycle"},
      {{"", {"ld.weak r0, x; st.weak y, r0", "ld.weak r0, y; st.weak x, r0"}, both_one}, false, "a cycle of data"},
      {{"", {"ld.weak r0, x; beq r0, 0, L; st.weak y, 1; L:", "ld.weak r0, y; st.weak x, r0"}, both_one},
       false,
       "a cycle of control and data"},
  });
}

TEST(PtxModel, TearingAndSizes) {
  const auto race = [](const std::string& store, const std::string& load, const std::string& condition) {
    return Sketch{"b64 x = cat;", {store + " [x], dog", load + " r0, [x]"}, condition};
  };
  const char* torn = "exists hybrid(P1:r0)";
  expect_rows({
      {race("st.weak.b64", "ld.weak.b64", torn), true, "nothing promises that plain accesses stay whole"},
      {race("st.relaxed.gpu.b64", "ld.weak.b64", torn), true, "one plain side is enough"},
      {race("st.relaxed.cta.b64", "ld.relaxed.cta.b64", torn), true, "strong, but out of scope"},
      {race("st.relaxed.gpu.b64", "ld.relaxed.gpu.b64", torn), false, "morally strong scalars stay whole"},
      {race("st.volatile.v2.b32", "ld.volatile.v2.b32", torn), true, "a vector is an access an element"},
      {race("st.volatile.b64.align4", "ld.volatile.b64", torn), std::nullopt, "a mixed-size race"},
      {race("st.weak.b64", "ld.weak.b64", "exists P1:r0 == 0xC7D6C5C4D3C2C1D0"), true, "this very mix"},
      {race("st.weak.b64", "ld.weak.b64", "exists P1:r0 == 0xC7D6C5C4D3C2D0D0"), false, "a byte out of its place"},
      {race("st.volatile.v2.b32", "ld.volatile.v2.b32", "exists P1:r0 == 0xC7C6C5C4C3C2C1D0"), false,
       "the elements themselves stay whole"},
      {{"b64 x;",
        {"st.weak.b64.align1 [x], dog; st.release.gpu y, 1",
         "L:; ld.acquire.gpu r0, y; beq r0, 0, L; ld.weak.b64 r1, [x]"},
        "exists P1:r1 != dog"},
       false,
       "sizes may differ where nothing races"},
      {{"b128 x;", {"st.weak.b128 [x], dog", "st.weak.b128 [x], cat"}, "exists hybrid(x)"}, true, "racing writers"},
      {{"b128 x;", {"st.relaxed.gpu.b128 [x], dog", "st.relaxed.gpu.b128 [x], cat"}, "exists hybrid(x)"},
       false,
       "one of two morally strong writes is last"},
      {{"b64 x = ones;", {"st.weak [x], dog", "L:; ld.weak r0, [x]; beq r0, ones, L"}, "exists P1:r0 == ones"},
       false,
       "a spin does not end on its sentinel, torn or not"},
      {{"u64 x;", {"atom.add.u64 r0, [x], 1", "atom.add.u32 r0, [x], 1"}, "exists x != 2"},
       false,
       "overlapping atomics happen one after the other, whatever their sizes"},
      {{"", {"st.weak x, -1", "ld.weak r0, x"}, "forall (P1:r0 == 0 \\/ P1:r0 == -1)"},
       false,
       "untyped cells are whole"},
      {{"",
        {"st.weak x, -1", "st.weak x, 16909060", "ld.weak r0, x; add r0, r0, 1"},
        "forall (P2:r0 == 1 \\/ P2:r0 == 0 \\/ P2:r0 == 16909061)"},
       false,
       "and so is what is computed from them"},
      {{"", {"st.weak x, -1", "ld.weak r0, x"}, "exists P1:r0 == 255"}, true, "unless a torn value is asked for"},
      {{"u32 x;", {"st.weak x, ones", "ld.weak r0, x"}, "forall (P1:r0 == 0 \\/ P1:r0 == ones)"},
       true,
       "typed ones tear"},
  });
}

TEST(PtxModel, IsSilentWhereTheManualIs) {
  expect_rows({
      {{"", {"st.weak x, 1", "ld.global.nc r0, x"}, "exists P1:r0 == 1"}, std::nullopt, "ld.global.nc on written data"},
      {{"x = 3;", {"st.weak y, 1", "ld.global.nc r0, x"}, "exists P1:r0 != 3"}, false, "on constant data it is a load"},
      {{"u32 a[4];", {"ld.u32 r0, [a+2]"}, "exists P0:r0 == 0"}, std::nullopt, "a misaligned access"},
  });
}

TEST(PtxModel, LoopsThatWrite) {
  const auto lock = [](const std::string& take, const std::string& give) {
    const std::string code = "L:; " + take + "; bne r0, 0, L; ld.weak r1, x; add r1, r1, 1; st.weak x, r1; " + give;
    return Sketch{"", {code, code, code}, "exists x != 3"};
  };
  const std::string increment = "L:; ld.relaxed.gpu r0, x; add r1, r0, 1; atom.cas r2, x, r0, r1; bne r2, r0, L";
  expect_rows({
      {lock("atom.acquire.gpu.exch r0, m, 1", "st.release.gpu m, 0"), false, "test-and-set, for any number of tries"},
      {lock("atom.acquire.gpu.cas r0, m, 0, 1", "st.release.gpu m, 0"), false, "likewise with compare-and-swap"},
      {lock("atom.relaxed.gpu.exch r0, m, 1", "st.release.gpu m, 0"), true, "the lock does not acquire"},
      {{"", {increment, increment, increment}, "exists x != 3"}, false, "a retry loop loses no update"},
      {{"", {"L:; red.add x, 1; add r0, r0, 1; blt r0, 5, L", "st.weak y, 1"}, "exists x != 5"},
       false,
       "a counted loop"},
      {{"",
        {"st.weak x, 1; st.release.gpu y, 1",
         "L:; st.relaxed.gpu h, 1; red.add n, 1; ld.acquire.gpu r0, y; beq r0, 0, L; ld.weak r1, x"},
        stale_data},
       false,
       "a heartbeat in a spin needs no bound"},
      {{"",
        {"L:; add r1, r1, 1; ld.relaxed.gpu r0, y; beq r0, 0, L", "st.relaxed.gpu y, 1; st.weak x, 1"},
        "exists P0:r1 == -7"},
       std::nullopt,
       "an observed count of rounds has no bound"},
      {{"",
        {"atom.cas r0, x, 0, 2", "ld.weak r0, x; L:; atom.exch r0, x, r0; beq r0, 0, L; ld.volatile r0, x"},
        "exists (P1:r0 == 0 /\\ x == 2)"},
       true,
       "a second round is needed only where the load before the loop reads from it"},
  });
}

TEST(PtxModel, DecidesATestWithTooManyEventsToEnumerate) {
  std::string stores;
  for (int count = 0; count < 128; ++count) stores += "st.weak x, 1;";
  expect_rows({{{"", {stores}, "exists x == 1"}, true, "the last store stands"},
               {{"", {stores}, "exists x == 0"}, false, "and hides the initial value"}});
}

}  // namespace
}  // namespace dogcat
