#include "harness/cli/selftest/cases.hpp"

#include <string_view>

#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

struct SoundTest {
  std::string_view sabotage;
  std::vector<Fault> faults;
  bool cpu_can_show;
  std::string_view text;
};

std::vector<SoundTest> sound_tests() {
  const std::vector<Fault> no_fences{{Opcode::fence, Drop{}}};
  const std::vector<Fault> in_halves{{Opcode::load, Split{}}, {Opcode::store, Split{}}};
  return {{"with its fences dropped", no_fences, true, R"(PTX store-buffering
            { @outcome "neither store seen" P0:r0 == 0 /\ P1:r0 == 0; }
             P0@cta 0             | P1@cta 1             ;
             st.relaxed.gpu x, 1  | st.relaxed.gpu y, 1  ;
             fence.sc.gpu         | fence.sc.gpu         ;
             ld.relaxed.gpu r0, y | ld.relaxed.gpu r0, x ;
            exists (P0:r0 == 0 /\ P1:r0 == 0))"},
          // An x86 keeps stores in order, and loads, with or without a fence.
          {"with its fences dropped", no_fences, false, R"(PTX message-passing
            { @outcome "flag seen, data stale" P1:r0 == 1 /\ P1:r1 == 0; }
             P0@cta 0            | P1@cta 1             ;
             st.relaxed.gpu x, 1 | ld.relaxed.gpu r0, y ;
             fence.acq_rel.gpu   | fence.acq_rel.gpu    ;
             st.relaxed.gpu y, 1 | ld.relaxed.gpu r1, x ;
            exists (P1:r0 == 1 /\ P1:r1 == 0))"},
          {"with its accesses split in halves", in_halves, true, R"(PTX relaxed-64-bit-value
            { b64 x = cat; @outcome "part dog, part cat" hybrid(P1:r0); }
             P0@cta 0                  | P1@cta 1                 ;
             st.relaxed.gpu.b64 x, dog | ld.relaxed.gpu.b64 r0, x ;
            exists hybrid(P1:r0))"},
          // The model lets a plain access tear, so here it is the claim that must fire.
          {"with its accesses split in halves", in_halves, true, R"(PTX plain-32-bit-claim
            { b32 x = cat; @outcome "part dog, part cat" hybrid(P1:r0); }
             P0@cta 0           | P1@cta 1          ;
             st.weak.b32 x, dog | ld.weak.b32 r0, x ;
            ~exists hybrid(P1:r0))"},
          {"with its atomics split into a load and a store", {{Opcode::atomic, Split{}}}, true, R"(PTX two-increments
            { x = 100; @outcome "an increment lost" x == 101; }
             P0@cta 0                      | P1@cta 1                      ;
             atom.relaxed.gpu.add r0, x, 1 | atom.relaxed.gpu.add r0, x, 1 ;
            exists (x == 101))"}};
}

}  // namespace

std::vector<SelftestCase> selftest_cases(bool on_cpu) {
  std::vector<SelftestCase> cases;
  for (const SoundTest& sound : sound_tests()) {
    if (on_cpu && !sound.cpu_can_show) continue;
    Test intact = parse_test(sound.text);
    Test broken = intact;
    for (const Fault& fault : sound.faults) broken = with_fault(fault, broken, broken.spelling);
    cases.push_back({std::string{sound.sabotage}, {std::move(intact), std::move(broken)}});
  }
  return cases;
}

}  // namespace dogcat
