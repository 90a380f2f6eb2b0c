#include <gmock/gmock.h>

#include "litmus/ir/features.hpp"
#include "litmus/ir/module.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

TEST(PtxSpellings, BecomeBranchesAndLocationsWhereThatIsExact) {
  struct Row {
    std::string written, read;
    bool enumerable;
    std::string why;
  };
  for (const Row& row : std::vector<Row>{
           {"mov.u64 %rd1, a; cvta.to.global.u64 %rd2, %rd1; add.s64 %rd3, %rd2, 4; st.global.u32 [%rd3+4], 1; ret",
            "st.weak.u32 [a+8], 1", true, "an address that is always the same is the location"},
           {"mov.u32 p, s; st.u32 [p], 1", "st.weak.u32 [s], 1", true, "a shared address has 32 bits"},
           {"mov.u64 p, a; L: st.u32 [p], 1; add.u64 p, p, 4; goto L",
            "mov.u64 p, a; L:; st.weak.u32 [%p], 1; add.u64 p, p, 4; goto L", false, "a loop changes it"},
           {"mov.u64 p, a; st.u64 a, p", "mov.u64 p, a; st.weak.u64 [a], p", false, "the address is data"},
           {"ld r0, x; st a[r0], 1", "ld.weak.u32 r0, [x]; st.weak.u32 a[r0], 1", false, "an index in a register"},
           {"mov.u64 p, a; add p, p, 4; st.u32 [p], 1", "mov.u64 p, a; add.u64 p, p, 4; st.weak.u32 [%p], 1", false,
            "a sum without a type is not followed"},
           {"L: setp.eq.u32 x, r0, 0; @x bra L; st [a+012], 1", "L:; beq.u32 r0, 0, L; st.weak.u32 [a+12], 1", true,
            "a predicate may share a location's name, and an offset is decimal"},
           {"ld.u32 y, [y]", "ld.weak.u32 y, [y]", true, "a location may share a register's name"},
           {"setp.eq.u32 p, r0, 1; @p st x, 1; @!p ret; st x, 2",
            "bne.u32 r0, 1, SKIP1; st.weak.u32 [x], 1; SKIP1:; bne.u32 r0, 1, END; st.weak.u32 [x], 2; END:", true,
            "guards become branches"},
           {"setp.eq.u32 p, r0, 1; ld r0, x; @p st x, 1",
            "setp.eq.u32 p, r0, 1; ld.weak.u32 r0, [x]; @p st.weak.u32 [x], 1", false,
            "but not once an operand has changed"},
           {"setp.eq.u32 p, r0, 1; L: @p bra L", "setp.eq.u32 p, r0, 1; L:; @p goto L", false, "or past a label"},
           {"setp.lt.f32 p, r0, 1; @!p bra L; L:", "setp.lt.f32 p, r0, 1.0; @!p goto L; L:", false, "or for floats"},
           {"L: ld r0, x; setp.eq.u32 r0, r0, 0; @r0 bra L", "L:; ld.weak.u32 r0, [x]; beq.u32 r0, 0, L", true,
            "this pair has always left a register of the same name alone"},
           {"shr v, r0, 1; mov.u32 r0, %tid.x", "shr.u32 v, r0, 1; mov.u32 r0, %tid.x", false, "a special register"},
           {"bar.arrive 1, 64; bar.sync 1; bar.sync 2", "bar.arrive 1, 64; bar.sync 1, 0; bar.cta.sync 2", false,
            "a count anywhere makes a number PTX's barrier"},
           {"barrier.cluster.arrive.aligned; barrier.cluster.wait",
            "barrier.cluster.arrive.release; barrier.cluster.wait.acquire", false, "PTX's defaults"},
           {"atom.add.noftz.f16 h, [x], 1.5", "atom.relaxed.gpu.add.f16 h, [x], 1.5", false, "a half"},
           {"mbarrier.init.b64 [m], 2; mbarrier.inval.shared::cta.b64 [m]",
            "mbarrier.init.shared.b64 [m], 2; mbarrier.inval.shared.b64 [m]", false, "an mbarrier is shared"},
           {"mbarrier.arrive.noComplete.b64 t, [m], 2; mbarrier.try_wait.b64 p, [m], t, 1000",
            "mbarrier.arrive.release.cta.shared.b64 t, [m], 2; mbarrier.test_wait.acquire.cta.shared.b64 p, [m], t",
            false, "PTX's defaults"},
           {"mbarrier.arrive_drop.expect_tx.relaxed.cluster.b64 _, [m], 16; mbarrier.expect_tx.b64 [m], 4",
            "mbarrier.arrive_drop.expect_tx.relaxed.cluster.shared.b64 _, [m], 16; "
            "mbarrier.expect_tx.relaxed.cta.shared.b64 [m], 4",
            false, "bytes are expected"},
           {"cp.async.ca.shared::cta.global [s], a[1], 4; cp.async.wait_group 0; cp.async.mbarrier.arrive.noinc.b64 "
            "[m]",
            "cp.async.ca.shared.global [s], [a+4], 4, 4; cp.async.wait_group 0; "
            "cp.async.mbarrier.arrive.noinc.shared.b64 [m]",
            false, "the source is as large as the copy"},
           {"mov.u64 p, a; cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [s], [p], 16, [m]",
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [a], 16, [m]", false,
            "any of its addresses may be in a register"},
           {"cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [a], [s], 16; cp.async.bulk.commit_group; "
            "cp.async.bulk.wait_group.read 1",
            "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [a], [s], 16; cp.async.bulk.commit_group; "
            "cp.async.bulk.wait_group.read 1",
            false, "bulk groups"},
           {"st.async.weak.mbarrier::complete_tx::bytes.v2.u32 [w], {1, 2}, [m]",
            "st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.u32 [w], {1, 2}, [m]", false, "a remote store"},
           {"red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [s], 1, [m]",
            "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [s], 1, [m]", false,
            "and reduction"},
           {"griddepcontrol.wait; griddepcontrol.launch_dependents; fence.proxy.async.shared::cluster",
            "griddepcontrol.wait; griddepcontrol.launch_dependents; fence.proxy.async.shared::cluster", false,
            "grids, and a fence for peers"},
           {"fence.cluster.sync_restrict::shared::cta.release; "
            "fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster",
            "fence.release.sync_restrict::shared::cta.cluster; "
            "fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster",
            false, "fences for shared memory alone"},
           {"fence.mbarrier_init.release.cluster; fence.proxy.async; fence.proxy.async.shared::cta",
            "fence.mbarrier_init.release.cluster; fence.proxy.async; fence.proxy.async.shared::cta", false,
            "their fences"},
           {"atom.sys.inc.u32 r0, [x]", "atom.relaxed.sys.inc.u32 r0, [x], ones", true, "as in the manual's tests"}}) {
    const dogcat::Test test =
        parse_test("PTX t { u32 x; u32 a[4]; shared u32 s; } P0@cta 0; " + row.written + "; exists 0 == 0");
    std::vector<std::string> cells;
    for (const Instruction& each : test.threads[0].code) cells.push_back(print_instruction(test, 0, each));
    EXPECT_EQ(join(cells, "; "), row.read) << row.why;
    EXPECT_EQ(is_enumerable(test), row.enumerable) << row.why;
    EXPECT_TRUE(parse_test(print_test(test)) == test) << print_test(test);
  }
}

TEST(PtxSpellings, GiveASharedAddressTheRankOfItsBlock) {
  const dogcat::Test test = parse_test(
      "PTX t { x; shared s @ cta 7; u64 P0:p; } P0@cta 9,cluster 0 | P1@cta 7,cluster 0 | P2@cta 3,cluster 0 | P3@cta "
      "0;"
      "mov.u64 p, s | | | ; exists 0 == 0");
  EXPECT_TRUE(test.threads[0].code.at(0).operands[0].constant ==
              addresses::window(StateSpace::shared) + addresses::in_block(addresses::of_shared_location(1), 1));
}

TEST(PtxSpellings, OfWholeTestsMeanTheSameAsOurs) {
  struct Row {
    std::string theirs, ours, why;
  };
  for (const Row& row : std::vector<Row>{
           {"PTX t { .global .u32 x = 0; T2:r1 = 4; } T1 | T2 ; st.global.u32 [x], 1; | ld.global.u32 %r0, [x] ; "
            "exists T2:%r0 == 1",
            "PTX t { u32 x; P1:r1 = 4; } P0@cta 0 | P1@cta 1; st x, 1 | ld r0, x; exists P1:r0 == 1",
            "the manual counts threads from T1, and places none"},
           {"PTX t {} T1 | T2; ld %r0, x | ld %r1, y; IF %r0 == 1 THEN %r1 == 1",
            "PTX t {} P0@cta 0 | P1@cta 1; ld r0, x | ld r1, y; forall ~(P0:r0 == 1) \\/ P1:r1 == 1", "its claims"},
           {"PTX t {} T1; st x, 1; FINAL STATE: x == 1 AND x != 2",
            "PTX t {} P0@cta 0; st x, 1; forall x == 1 /\\ x != 2", "likewise"},
           {"GPU_PTX t { 0:.reg .s32 r0; 0:.reg .b64 r1 = x; 1:.reg .pred p; 1:.reg .s32 r0 = 2; 2:.reg .b64 r1 = y; }"
            "T0 | T1 | T2; ld.cg.s32 r0, [r1] | setp.eq.s32 p, r0, 0 | st.cg.s32 [r1], 1; | @p bra L | ; | L: | ;"
            "ScopeTree(grid(cta(warp T2)) (cta(warp T0 T1))) x: shared, y: global exists (0:r0=1)",
            "PTX t { shared s32 x; y; P1:r0 = 2; } P0@cta 1,warp 0 | P1@cta 1,warp 0 | P2@cta 0;"
            "ld.cg r0, x | beq r0, 0, L | st.cg y, 1; | L: | ; exists P0:r0 == 1",
            "GPU_PTX has typed registers, a scope tree and a memory map"}}) {
    EXPECT_EQ(print_test(parse_test(row.theirs)), print_test(parse_test(row.ours))) << row.why;
  }
}

}  // namespace
}  // namespace dogcat
