// Shapes of real kernels, as small PTX.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "analysis/model/exploration/exploration.hpp"
#include "analysis/repair/cures.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/workload/compiled_workload.hpp"

namespace dogcat::exploration {
namespace {

struct KernelRow {
  std::string body;
  std::string_view verdict;
  std::string_view why;
  int threads = 32;
};

// One block, with its thread's number in %t, and 1,024 words of zeros at `g` and of nothing at `s`.
Test launch_of_block(const KernelRow& row) {
  const std::string ptx =
      ".version 8.0\n.target sm_90\n.address_size 64\n.file 1 \"k.cu\"\n"
      ".global .u32 n; .global .align 32 .u32 g[1024]; .global .u32 __cudart_table[4]; .shared .align 32 .u32 "
      "s[1024];\n"
      ".visible .entry k() {\n"
      ".reg .b32 %t, %r<32>; .reg .b64 %g, %rd<4>; .reg .pred %p<3>; .reg .f32 %f<9>; .local .u32 l[4];\n"
      "mov.u32 %t, %tid.x; mov.u64 %g, g;\n" +
      row.body + "\nret; }\n";
  const Test test = parse_test(fmt::format("PTX k\n{{ }}\nsource \"k.ptx\"\nlaunch k<<<1, {}>>>()\n", row.threads));
  return with_code(test, {.ptx = ptx, .file = "k.ptx", .kernels = {"k"}});
}

void expect_verdicts(const std::vector<KernelRow>& rows) {
  for (const KernelRow& row : rows) {
    const Exploration found =
        explore(launch_of_block(row).workload, {.stops_at_violation = true, .lists_no_more = true, .steps = 1'000'000});
    const std::string_view verdict = !found.faults.empty()       ? "faults"
                                     : !found.races.empty()      ? "races"
                                     : found.hang                ? "hangs"
                                     : found.saw_every_violation ? "passes"
                                                                 : "undecided";
    EXPECT_EQ(verdict, row.verdict) << row.why;
  }
}

std::string store_at(std::string_view index) {
  return fmt::format("mad.wide.u32 %rd0, {}, 4, %g; st.global.u32 [%rd0], %t;", index);
}

TEST(Kernels, ABranchThatOnlyComputesIsASelection) {
  const std::string test = "mov.u32 %r0, %t; ex2.approx.f32 %f0, 0f3F000000; setp.gt.f32 %p0, %f0, 0f3F800000;";
  const std::string sine =
      ".loc 1 7 3\n@%p0 bra E; mov.u64 %rd1, __cudart_table; mov.u32 %r2, 0; L: ld.global.nc.u32 %r1, [%rd1];"
      "st.local.u32 [l], %r1; add.u64 %rd1, %rd1, 4; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 4; @%p1 bra L;"
      "E:\n.loc 1 8 3\n";
  expect_verdicts({
      {test + "@%p0 bra E; add.u32 %r1, %r1, 1; E:" + store_at("%r0"), "passes", "neither way sets the address"},
      {test + "@%p0 bra A; bra B; E:" + store_at("%r0") + "ret; A: mov.u32 %r1, 1; bra E; B: mov.u32 %r1, 2; bra E;",
       "passes", "wherever the ways stand in the text"},
      {test + "@%p0 bra E; mov.u32 %r0, 0; E:" + store_at("%r0"), "undecided", "the way not taken sets it"},
      {test + "@%p0 bra E; st.global.u32 [n], 1; E:", "undecided", "the way not taken writes"},
      {test + "@%p0 bra E; L: bra L; E:", "undecided", "or never ends"},
      {test + sine + store_at("%r0"), "passes", "the math library's loop does end"},
      {test + sine + "@%p0 bra F; st.local.u32 [l], 1; F:", "undecided", "but the next line is not the library's"},
      {"ld.relaxed.gpu.u32 %r1, [n]; mov.u32 %r0, %t; setp.ne.u32 %p0, %r1, 0; @%p0 bra E; shl.b32 %r0, %t, 10; E:"
       "st.relaxed.gpu.u32 [n], 1;" +
           store_at("%r0"),
       "faults", "a read that only selects is varied if the selection matters", 2},
      {"mov.u32 %r1, 0; setp.eq.u32 %p0, %t, 1; @%p0 st.relaxed.gpu.u32 [n], 1;"
       "L: add.u32 %r1, %r1, 1; and.b32 %r2, %r1, 1023; setp.ne.u32 %p1, %r2, 0; @%p1 bra E; nanosleep.u32 9;"
       "E: ld.relaxed.gpu.u32 %r0, [n]; setp.eq.u32 %p0, %r0, 0; @%p0 bra L;",
       "passes", "a spin that counts only to sleep now and then", 2},
  });
}

TEST(Kernels, SlotsFromACounterAreTakenInOneOrderIfAllAreUsedAlike) {
  const std::string draw = "atom.global.add.u32 %r0, [n], 1; setp.eq.u32 %p1, %t, 0;";
  const std::string read_own = "mad.wide.u32 %rd1, %t, 4, %g; ld.global.u32 %r1, [%rd1];";
  expect_verdicts({
      {draw + store_at("%r0"), "passes", "32! orders"},
      {draw + "setp.ge.u32 %p0, %r0, 99; @%p0 ret;" + store_at("%r0"), "passes", "a bound that no ticket reaches"},
      {draw + store_at("%r0") + "bar.sync 0;" + read_own, "passes", "the slots are read when all are filled"},
      {draw + draw + store_at("%r0"), "undecided", "half of the tickets are thrown away"},
      // Each of these is right in the first order, in which every thread draws its own number.
      {draw + store_at("%r0") + read_own, "races", "a thread reads the slot that it may not have drawn", 3},
      {draw + "add.u32 %r0, %r0, %t;" + store_at("%r0"), "races", "threads work out their slots differently", 3},
      {draw + "setp.ne.u32 %p0, %r0, %t; @%p0 trap;", "faults", "or compare them with different numbers", 3},
      {draw + "setp.ne.u32 %p0, %r0, 0; @%p0 ret; @!%p1 trap;", "faults", "one ticket goes another way", 3},
      {draw + "@!%p1 ret; mul.lo.u32 %r0, %r0, 999;" + store_at("%r0"), "faults", "only one is used", 3},
      {draw + store_at("%r0") + "bar.sync 0;" + read_own + "setp.ne.u32 %p0, %r1, %t; @%p0 trap;", "faults",
       "what a slot holds steers its reader", 3},
      {"sub.u32 %r2, 3, %t; atom.global.add.u32 %r0, [n], %r2; setp.eq.u32 %p0, %r0, 1; @%p0 trap;", "faults",
       "unequal steps give other tickets in other orders", 3},
  });
}

TEST(Kernels, AWarpReachesAnAlignedBarrierTogether) {
  const auto parted = [](int at, std::string_view barrier) {
    return fmt::format("setp.lt.u32 %p0, %t, {0}; @%p0 bra A; {1} 0; ret; A: {1} 0;", at, barrier);
  };
  expect_verdicts({
      {parted(40, "bar.sync"), "faults", "the second warp is at two barriers", 64},
      {parted(40, "barrier.sync.aligned"), "faults", "in either spelling", 64},
      {parted(40, "barrier.sync"), "passes", "which only an aligned one forbids", 64},
      {parted(32, "bar.sync"), "passes", "whole warps may have barriers of their own", 64},
      {"setp.lt.u32 %p0, %t, 40; @!%p0 ret; bar.sync 0;", "passes", "and threads that have ended do not count", 64},
  });
}

TEST(Kernels, AWaitMayFenceBeforeEachPoll) {
  const std::string poll = "fence.sc.gpu; ld.acquire.gpu.u32 %r0, [n]; setp.eq.u32 %p0, %r0, 0;";
  const auto wait = [&](std::string_view order) {
    return fmt::format(
        "setp.eq.u32 %p1, %t, 0; @!%p1 bra W; st.u32 [g], 1; st.{1}.gpu.u32 [n], 1; ret;"
        "W: {0} @!%p0 bra E; L: {0} @%p0 bra L; {0} @%p0 bra L; E: ld.u32 %r1, [g];",
        poll, order);
  };
  expect_verdicts({{wait("release"), "passes", "as `cuda::atomic::wait` does"}, {wait("relaxed"), "races", "", 2}});
}

TEST(Kernels, OneFenceBeforeABranchIsPreferredToOneInEachWay) {
  const model::Verdicts broken{launch_of_block(
      {.body = "setp.ne.u32 %p1, %t, 0;\n@%p1 bra W;\nst.u32 [g], 1;\nst.release.gpu.u32 [n], 1;\nret;\n"
               "W: setp.eq.u32 %p1, %t, 1;\nL:\nld.volatile.u32 %r0, [n];\nsetp.eq.u32 %p0, %r0, 0;\n@%p0 bra L;\n"
               "@%p1 bra A;\nld.u32 %r1, [g];\nret;\nA:\nld.u32 %r2, [g];",
       .threads = 3})};
  const repair::Cures found = repair::find_cures(broken, {});
  ASSERT_FALSE(found.cures.empty()) << found.remark;
  for (const repair::Cure& cure : found.cures) EXPECT_EQ(cure.changes.size(), 1) << cure.diff;
}

// Word i of `s` holds the bytes of i, 1, 2 and 0, and %r1 points to the lane's own row of 16 bytes.
constexpr const char* filled_rows =
    "mov.u32 %r2, s; mad.lo.u32 %r1, %t, 16, %r2; mad.lo.u32 %r3, %t, 4, 0x20100; add.u32 %r4, %r3, 1;"
    "add.u32 %r5, %r3, 2; add.u32 %r6, %r3, 3; st.shared.v4.u32 [%r1], {%r3, %r4, %r5, %r6};";

std::string holds(std::string_view reg, std::string_view factor, std::string_view term) {
  return fmt::format("mad.lo.u32 %r30, %t, {}, {}; setp.ne.u32 %p0, {}, %r30; @%p0 trap;", factor, term, reg);
}

TEST(Kernels, MatricesAreMovedByWeakAccessesOfEachLane) {
  const std::string filled = filled_rows + std::string{"bar.warp.sync -1;"};
  const std::string load = "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r8, %r9}, [%r1];";
  const std::string of_lane_5 = "setp.ne.u32 %p1, %t, 5; @%p1 ret;";
  const std::string eight = "{%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15}";
  expect_verdicts({
      {filled + load + holds("%r8", "1", "0x20100") + holds("%r9", "1", "0x20120"), "passes", "a word for each lane"},
      {filled + "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%r8}, [%r1];" + of_lane_5 +
           holds("%r8", "0", "0x20002"),
       "passes", "column 1 of rows 2 and 3"},
      {filled_rows + load, "races", "it orders nothing"},
      {filled + "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r8}, [%r1+8];", "faults", "a row is aligned"},
      {filled + "stmatrix.sync.aligned.m8n8.x1.shared.b16 [%r1], {%t}; bar.warp.sync -1; ld.shared.u32 %r8, [s+20];" +
           holds("%r8", "0", "5"),
       "passes", "the reverse"},
      {"wmma.load.c.sync.aligned.row.m16n16k16.global.f32 " + eight + ", [%g], 72;", "faults", "16 rows do not fit"},
      {"wmma.store.d.sync.aligned.col.m16n16k16.global.f32 [%g], " + eight + ";", "races", "two warps store one tile",
       64},
  });
}

TEST(Kernels, MatricesAreMultiplied) {
  // Row m of A is the first 16 bytes of `s` from 16m, and so is column m of B.
  const std::string product =
      filled_rows + std::string{"bar.warp.sync -1;"} +
      "wmma.load.a.sync.aligned.row.m16n16k16.shared.u8 {%r8, %r9}, [s];"
      "wmma.load.b.sync.aligned.col.m16n16k16.shared.u8 {%r10, %r11}, [s], 16;"
      "wmma.mma.sync.aligned.row.col.m16n16k16.s32.u8.u8.s32 {%r12, %r13, %r14, %r15, %r16, %r17, %r18, %r19},"
      "{%r8, %r9}, {%r10, %r11}, {7, 7, 7, 7, 7, 7, 7, 7};"
      "wmma.store.d.sync.aligned.row.m16n16k16.global.s32 [g], {%r12, %r13, %r14, %r15, %r16, %r17, %r18, %r19};"
      "bar.warp.sync -1;";
  const std::string halves =
      "mov.u32 %r8, 0x40003c00; mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%f0, %f1, %f2, %f3}, {%r8, %r8}, "
      "{%r8},"
      "{0f3F800000, 0f3F800000, 0f3F800000, 0f3F800000};";
  expect_verdicts({
      {product + "ld.global.u32 %r0, [g+628];" + holds("%r0", "0", "8057"), "passes",
       "at row 9 and column 13: 36*52 + 37*53 + 38*54 + 39*55 + 4*(1 + 4) + 7"},
      {halves + "mad.wide.u32 %rd0, %t, 4, %g; st.global.f32 [%rd0], %f3;", "passes", "floats are only data"},
      {halves + "setp.ne.f32 %p0, %f3, 0f41A80000; @%p0 trap;", "undecided", "their sum is 21, in no set order"},
  });
}

}  // namespace
}  // namespace dogcat::exploration
