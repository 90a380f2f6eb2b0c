#include "harness/cli/selftest_cases.hpp"

#include <array>
#include <string_view>

#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

// A family of two: the intact test, then the broken one.
struct Pair {
  std::string_view sabotage;
  bool cpu_can_show;
  std::string_view family;
};

constexpr std::array pairs{
    Pair{"with its fences dropped", true, R"(PTX store-buffering
      { @param form = intact {fence: "fence.sc.gpu"}, broken {fence: ""};
        @outcome "neither store seen" P0:r0 == 0 /\ P1:r0 == 0; }
       P0@cta 0             | P1@cta 1             ;
       st.relaxed.gpu x, 1  | st.relaxed.gpu y, 1  ;
       ${form.fence}        | ${form.fence}        ;
       ld.relaxed.gpu r0, y | ld.relaxed.gpu r0, x ;
      exists (P0:r0 == 0 /\ P1:r0 == 0))"},
    // An x86 keeps stores in order, and loads, with or without a fence.
    Pair{"with its fences dropped", false, R"(PTX message-passing
      { @param form = intact {fence: "fence.acq_rel.gpu"}, broken {fence: ""};
        @outcome "flag seen, data stale" P1:r0 == 1 /\ P1:r1 == 0; }
       P0@cta 0            | P1@cta 1             ;
       st.relaxed.gpu x, 1 | ld.relaxed.gpu r0, y ;
       ${form.fence}       | ${form.fence}        ;
       st.relaxed.gpu y, 1 | ld.relaxed.gpu r1, x ;
      exists (P1:r0 == 1 /\ P1:r1 == 0))"},
    Pair{"with its accesses split in halves", true, R"(PTX relaxed-64-bit-value
      { @param form = intact {split: ""}, broken {split: ".align4"};
        b64 x = cat; @outcome "part dog, part cat" hybrid(P1:r0); }
       P0@cta 0                               | P1@cta 1                              ;
       st.relaxed.gpu.b64${form.split} x, dog | ld.relaxed.gpu.b64${form.split} r0, x ;
      exists hybrid(P1:r0))"},
    // The model lets a plain access tear, so here it is the claim that must fire.
    Pair{"with its accesses split into bytes", true, R"(PTX plain-32-bit-claim
      { @param form = intact {split: ""}, broken {split: ".align1"};
        b32 x = cat; @outcome "part dog, part cat" hybrid(P1:r0); }
       P0@cta 0                        | P1@cta 1                       ;
       st.weak.b32${form.split} x, dog | ld.weak.b32${form.split} r0, x ;
      ~exists hybrid(P1:r0))"},
    Pair{"with its atomics split into a load and a store", true, R"(PTX two-increments
      { @param form = intact {read: "atom.relaxed.gpu.add r0, x, 1", add: "", write: ""},
                      broken {read: "ld.relaxed.gpu r0, x", add: "add r1, r0, 1", write: "st.relaxed.gpu x, r1"};
        x = 100; @outcome "an increment lost" x == 101; }
       P0@cta 0      | P1@cta 1      ;
       ${form.read}  | ${form.read}  ;
       ${form.add}   | ${form.add}   ;
       ${form.write} | ${form.write} ;
      exists (x == 101))"},
};

}  // namespace

std::vector<SelftestCase> selftest_cases(bool on_cpu) {
  std::vector<SelftestCase> cases;
  for (const Pair& pair : pairs) {
    if (on_cpu && !pair.cpu_can_show) continue;
    std::vector<Test> forms = parse_tests(pair.family, "");
    Test& intact = forms.at(0);
    intact.name.resize(intact.name.rfind("-intact"));
    cases.push_back({std::string{pair.sabotage}, {std::move(intact), std::move(forms.at(1))}});
  }
  return cases;
}

}  // namespace dogcat
