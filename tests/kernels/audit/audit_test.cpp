// Plants in a kernel's source each change that a compiler could make, and expects the audit to name it.
#include "kernels/audit/audit.hpp"

#include <gmock/gmock.h>

#include "kernels/emit/emitter.hpp"
#include "kernels/emit/source_lines.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "litmus/syntax/parser.hpp"
#include "needs_tool.hpp"

namespace dogcat {
namespace {

using State = Audit::State;
using Edits = std::vector<std::pair<std::string, std::string>>;

constexpr const char* message_passing = R"(PTX mp { u64 x; u32 y; }
  P0@cta 0            | P1@cta 1             ;
  st.relaxed.gpu x, 1 | ld.acquire.gpu r0, y ;
  fence.sc.gpu        | ld.relaxed.cta r1, x ;
  st.relaxed.sys y, 1 |                      ;
  exists (P1:r0 == 1 /\ P1:r1 == 0))";

constexpr const char* load_buffering = R"(PTX lb { x; y; }
  P0@cta 0             | P1@cta 1             ;
  ld.relaxed.gpu r0, x | ld.relaxed.gpu r0, y ;
  st.relaxed.gpu y, 1  | st.relaxed.gpu x, 1  ;
  exists (P0:r0 == 1 /\ P1:r0 == 1))";

constexpr const char* spin = R"(PTX spin { x; }
  P0@cta 0         | P1@cta 1          ;
  st.volatile x, 1 | L:                ;
                   | ld.volatile r0, x ;
                   | beq r0, 0, L      ;
  exists (P1:r0 == 1))";

constexpr const char* split_and_atomics = R"(PTX mixed { b64 x; u32 y; shared f32 z; }
  P0@cta 0                      | P1@cta 0                        ;
  st.volatile.b64.align4 x, dog | red.relaxed.gpu.add y, 1        ;
  bar.sync 1                    | bar.sync 1                      ;
  bar.sync 2                    | atom.relaxed.cta.add r0, z, 1.0 ;
  exists (P1:r0 == 0))";

constexpr const char* one_location = R"(PTX coherence { x; }
  P0@cta 0            | P1@cta 1      ;
  st.relaxed.gpu x, 1 | ld.weak r0, x ;
  st.relaxed.gpu x, 2 | ld.weak r1, x ;
  exists (P1:r0 == 2 /\ P1:r1 == 1))";

constexpr const char* library_calls = R"(PTX calls { @spelling atomic_ref; x; y; }
  P0@cta 0            | P1@cta 1             ;
  st.relaxed.gpu x, 1 | ld.relaxed.gpu r0, y ;
  st.relaxed.gpu y, 1 | ld.relaxed.gpu r1, x ;
  exists (P1:r0 == 1 /\ P1:r1 == 0))";

constexpr const char* fence_after_spin = R"(PTX fan_out { data; flag; }
  P0@cta 0               | P1@cta 1                | P2@cta 1         ;
  st.weak data, 1        | W:                      | bar.sync 0       ;
  st.release.gpu flag, 1 | ld.relaxed.gpu r0, flag | ld.weak r1, data ;
                         | beq r0, 0, W            |                  ;
                         | fence.acq_rel.gpu       |                  ;
                         | bar.sync 0              |                  ;
  ~exists (P2:r1 == 0))";

constexpr const char* wide_exchange = R"(PTX exchange { u64 x; u64 y; f64 z; @spelling atomic_ref; }
  P0@cta 0            | P1@cta 1                           ;
  st.relaxed.gpu y, 1 | atom.acquire.gpu.exch.u64 r0, x, 2 ;
  st.release.gpu x, 1 | ld.relaxed.gpu r1, y               ;
                      | atom.acquire.gpu.add.f64 r2, z, 1.0 ;
                      | ld.relaxed.gpu r3, y               ;
  locations [P1:r2] ~exists (P1:r0 == 1 /\ P1:r1 == 0))";

constexpr const char* one_sided_fences = R"(PTX fences { x; y; @spelling atomic_ref; }
  P0@cta 0            | P1@cta 1             ;
  st.relaxed.gpu x, 1 | ld.relaxed.gpu r0, y ;
  fence.release.gpu   | fence.acquire.gpu    ;
  st.relaxed.gpu y, 1 | ld.relaxed.gpu r1, x ;
  ~exists (P1:r0 == 1 /\ P1:r1 == 0))";

constexpr const char* split_load = R"(PTX pieces { b64 x = cat; @spelling atomic_ref; }
  P0@cta 0                  | P1@cta 0                     ;
  st.relaxed.gpu.b64 x, dog | ld.volatile.b64.align2 r1, x ;
  exists hybrid(P1:r1))";

constexpr const char* barrier_in_loop = R"(PTX phases { x; }
  P0@cta 0        | P1@cta 0        ;
  L:              | L:              ;
  st.weak x, r1   | bar.sync 0      ;
  bar.sync 0      | ld.weak r0, x   ;
  bar.sync 0      | bar.sync 0      ;
  add r1, r1, 1   | add r1, r1, 1   ;
  blt r1, 3, L    | blt r1, 3, L    ;
  forall (P1:r0 == 2))";

constexpr const char* constant_choices = R"(PTX choices { x; y; z; }
  P0@cta 0                  | P1@cta 1                ;
  mov.s32 r0, -1            | mov r2, 3               ;
  setp.ge.s32 p, r0, 0      | beq r2, 3, PAST         ;
  @p st.release.gpu x, 1    | st.relaxed.gpu z, 1     ;
  @!p st.relaxed.gpu x, 2   | PAST:                   ;
  @p fence.sc.gpu           | ld.relaxed.gpu r0, y    ;
  st.relaxed.gpu y, 1       | setp.eq.u32 q, r0, 1    ;
                            | @q ld.relaxed.sys r1, x ;
  exists (P1:r0 == 1 /\ P1:r1 == 0))";

std::string mark(int thread, int index) { return "#line " + std::to_string(line_of({thread, index})); }

struct Row {
  const char* name;
  const char* test;
  Edits edits;  // each replaces the first occurrence
  State state;
  const char* finding;
  int arch = 90;
};

void PrintTo(const Row& row, std::ostream* out) { *out << row.name; }

std::vector<Row> rows() {
  const std::string store = "st.relaxed.gpu.global.u64";
  const std::string flag_store = "st.relaxed.sys.global.u32";
  return {
      {"Untouched", message_passing, {}, State::intact, ""},
      {"UntouchedOnTuring", message_passing, {}, State::intact, "", 75},
      {"TwoLikeThreads", load_buffering, {}, State::intact, ""},
      {"OneLocationTwice", one_location, {}, State::intact, ""},
      {"LikeLibraryCalls", library_calls, {}, State::intact, ""},
      {"Merged", one_location, {{" + 1 * zero", ""}}, State::changed, "merged with another"},
      {"StrongSpin", spin, {}, State::intact, ""},
      {"EmulatedAtomic", split_and_atomics, {}, State::intact, "became a compare-and-swap loop"},
      {"Removed", message_passing, {{store, "//"}}, State::changed, "P0's `st.relaxed.gpu.u64 [x], 1` was removed"},
      {"Narrowed", message_passing, {{store, "st.relaxed.gpu.global.u32"}}, State::changed, "32 bits, not 64"},
      {"Repeated",
       spin,
       {{"st.volatile", "st.volatile.global.u32 [%0], %1; st.volatile"}},
       State::changed,
       "more than once"},
      {"Weakened", message_passing, {{flag_store, "st.relaxed.cta.global.u32"}}, State::changed, "was weakened"},
      {"Strengthened", message_passing, {{store, "st.relaxed.sys.global.u64"}}, State::intact, "was strengthened"},
      {"OtherKind", message_passing, {{flag_store, "red.global.add.u32"}}, State::changed, "became RED"},
      {"FenceRemoved", message_passing, {{"fence.sc.gpu;", ""}}, State::changed, "there is no sequentially consistent"},
      {"FenceRemovedOnTuring", message_passing, {{"fence.sc.gpu;", ""}}, State::changed, "there is no", 75},
      {"FenceNarrowed", message_passing, {{"fence.sc.gpu", "fence.sc.cta"}}, State::changed, "GPU-wide fence"},
      {"FenceWeakened", message_passing, {{"fence.sc.gpu", "fence.acq_rel.gpu"}}, State::changed, "there is no seq"},
      {"FenceMoved",
       message_passing,
       {{"fence.sc.gpu;", ""}, {store, "fence.sc.gpu; " + store}},
       State::changed,
       "there is no"},
      {"FenceStrengthened", message_passing, {{"fence.sc.gpu", "fence.sc.sys"}}, State::intact, "system-wide fence"},
      {"FenceAdded", load_buffering, {{"st.relaxed", "st.release"}}, State::changed, "a fence was added"},
      {"AcquireDropped", message_passing, {{"ld.acquire", "ld.relaxed"}}, State::changed, "no invalidation of L1"},
      {"Reordered",
       message_passing,
       {{mark(0, 2), "#first"}, {mark(0, 0), mark(0, 2)}, {"#first", mark(0, 0)}},
       State::changed,
       "was moved before"},
      {"WaitAdded", load_buffering, {{"\"r\"(u32(u32{0x1}))", "\"r\"(r0 + 1)"}}, State::intact, "waits for the value"},
      {"SpinHoisted", spin, {{"ld.volatile", "ld.weak"}}, State::changed, "hoisted out of its loop"},
      {"PieceDropped", split_and_atomics, {{"st.volatile.global.u32", "//"}}, State::changed, "not 2"},
      {"PieceWidened",
       split_and_atomics,
       {{"st.volatile.global.u32 [%0], %1", "st.volatile.global.v2.u32 [%0], {%1, %1}"}},
       State::changed,
       "widened"},
      {"OnlyGivingUpSkipsTheFence", fence_after_spin, {}, State::intact, ""},
      {"FenceBeforeBarrierNarrowed", fence_after_spin, {{"acq_rel.gpu", "acq_rel.cta"}}, State::changed, "GPU-wide"},
      {"GenericAtomic", wide_exchange, {}, State::intact, ""},
      {"GenericAcquireDropped", wide_exchange, {{"order_acquire", "order_relaxed"}}, State::changed, "no invalidation"},
      {"LibraryFenceIsFull", one_sided_fences, {}, State::intact, "was strengthened"},
      {"LibraryFenceDropped",
       one_sided_fences,
       {{"order_acquire", "order_relaxed"}},
       State::changed,
       "no invalidation"},
      {"WidenedPieces", split_load, {}, State::intact, ""},
      {"WidenedPieceDropped", split_load, {{"t0_2 = *reinterpret_cast<volatile", "//"}}, State::changed, "not 4"},
      {"DeadByConstants", constant_choices, {}, State::intact, ""},
      {"LiveByConstants", constant_choices, {{"st.relaxed.gpu.global.u32", "//"}}, State::changed, "was removed"},
      {"LiveByALoad", constant_choices, {{"ld.relaxed.sys", "ld.relaxed.cta"}}, State::changed, "was weakened"},
      {"BarrierAsFlags", barrier_in_loop, {}, State::intact, ""},
      {"BarrierRemoved", split_and_atomics, {{"barrier.sync", "//"}}, State::changed, "was removed"},
  };
}

class PlantedChange : public ::testing::TestWithParam<Row> {
  void SetUp() override { skip_without({"compiler", "libcu++", "disassembler"}); }
};

TEST_P(PlantedChange, IsNamed) {
  const Row& row = GetParam();
  const dogcat::Test test = parse_test(row.test);
  std::string source = emit_kernel(test).source;
  for (const auto& [from, to] : row.edits) {
    ASSERT_THAT(source, ::testing::HasSubstr(from));
    source.replace(source.find(from), from.size(), to);
  }
  const Audit audit = audit_kernel(test, compile_kernel({.source = source, .arch = row.arch}).cubin);
  const std::string findings = ::testing::PrintToString(audit.findings);
  EXPECT_EQ(audit.state, row.state) << findings;
  EXPECT_EQ(audit.findings.empty(), *row.finding == '\0') << findings;
  EXPECT_THAT(findings, ::testing::HasSubstr(row.finding));
}

INSTANTIATE_TEST_SUITE_P(Audit, PlantedChange, ::testing::ValuesIn(rows()), ::testing::PrintToStringParamName());

TEST(Audit, AWaitForALoadAfterABlockFenceIsNoted) {
  const dogcat::Test test = parse_test(
      "PTX t {} P0@cta 0; ld.relaxed.gpu r0, x; fence.acq_rel.cta; ld.relaxed.gpu r1, y; exists (P0:r0 == 1 /\\ P0:r1 "
      "== 0)");
  const auto line = [](int index) { return "//## File \"P0\", line " + std::to_string(line_of({0, index})) + "\n"; };
  const std::string sass = line(0) + "/*0000*/ LDG.E.STRONG.GPU R0, [R2.64] ;\n" + line(1) +
                           "/*0010*/ MEMBAR.ALL.CTA ;\n/*0020*/ NOP ;\n" + line(2) +
                           "/*0030*/ LDG.E.STRONG.GPU R1, [R4.64] ;\n/*0040*/ EXIT ;\n";
  struct Case {
    std::uint32_t awaited;
    std::size_t notes;
    const char* why;
  };
  for (const Case& row :
       {Case{0b111111, 1, "CUDA 13.0 waits for every counter"}, Case{0b000100, 0, "another counter than the load's"},
        Case{0, 0, "a NOP that is only padding"}}) {
    std::array<std::uint32_t, 20> words{};
    words[3] = 5 << 14;
    words[11] = row.awaited << 20;
    const Audit audit = audit_sass(test, sass, {reinterpret_cast<const char*>(words.data()), sizeof words});
    EXPECT_EQ(audit.state, State::intact) << ::testing::PrintToString(audit.findings);
    EXPECT_EQ(audit.findings.size(), row.notes) << row.why;
  }
}

TEST(Audit, WhatCannotBeReadIsNeverIntact) {
  const dogcat::Test test = parse_test(spin);
  const std::string first_store =
      "//## File \"P0\", line " + std::to_string(line_of({0, 0})) + "\n/*0010*/ STG.E [R2], R0 ;\n";
  const std::vector<std::pair<std::string, State>> listings{
      {"", State::not_audited},
      {"/*0000*/ an instruction in some later format\n", State::not_audited},
      {"/*0000*/ BRX R2 ;\n" + first_store, State::not_audited},
      {"//## File \"include/cuda/std/atomic\", line 9\n/*0000*/ STG.E [R2], R0 ;\n", State::not_audited},
      {"//## File \"tally.cuh\", line 9\n/*0000*/ STG.E [R2], R0 ;\n", State::changed},
      {"/*0000*/ EXIT ;\n", State::changed}};
  for (const auto& [sass, state] : listings) EXPECT_EQ(audit_sass(test, sass).state, state) << sass;
  EXPECT_EQ(audit_kernel(test, "not a cubin").state, State::not_audited);
}

}  // namespace
}  // namespace dogcat
