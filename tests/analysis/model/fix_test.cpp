#include "analysis/fix/fix.hpp"

#include <gmock/gmock.h>

#include "analysis/grading/judge.hpp"
#include "litmus/syntax/printer.hpp"
#include "sketch.hpp"

namespace dogcat {
namespace {

// Each fix as its added lines.
std::vector<std::string> additions(const Advice& advice) {
  std::vector<std::string> fixes;
  for (const Fix& fix : advice.fixes) {
    std::vector<std::string> added;
    for (const std::string_view line : split(fix.diff, '\n')) {
      if (line.starts_with("+ ")) added.emplace_back(line.substr(2));
    }
    fixes.push_back(join(added, "; "));
  }
  return fixes;
}

TEST(Fix, FindsEveryMinimalStrengthening) {
  struct Row {
    Sketch test;
    std::vector<std::string> fixes;
    const char* why;
  };
  for (const Row& row : std::vector<Row>{
           {{"", {"st.weak x, 1; st.relaxed.gpu y, 1", "ld.relaxed.gpu r0, y; ld.weak r1, x"}, stale_data},
            {"st.release.gpu y, 1; ld.acquire.gpu r0, y", "st.release.gpu y, 1; fence.acq_rel.gpu",
             "fence.acq_rel.gpu; ld.acquire.gpu r0, y", "fence.acq_rel.gpu; fence.acq_rel.gpu"},
            "each side takes an order or a fence"},
           {{"", {"cta 0> st.weak x, 1; ld.weak r0, y", "cta 0> st.weak y, 1; ld.weak r0, x"}, both_stale},
            {"fence.sc.cta; fence.sc.cta"},
            "store buffering needs fence.sc, of no wider a scope than the block"},
           {{"", {"atom.cta.add r0, x, 1", "atom.gpu.add r0, x, 1"}, "forall x == 2"},
            {"atom.relaxed.gpu.add r0, x, 1"},
            "only the scope is wrong"},
           {{"b64 x;", {"st.volatile x, dog", "ld.weak r0, x"}, "~exists hybrid(P1:r0)"},
            {"ld.relaxed.gpu.b64 r0, [x]"},
            "a strong load does not tear"},
           {{"x = 0; y @ generic aliases x;", {"st.weak x, 1; ld.weak r0, y"}, "exists P0:r0 == 0"},
            {"fence.proxy.alias"},
            "aliases take a proxy fence"},
           {{"", {"cta 0> st.weak x, 1", "cta 0> ld.weak r0, x"}, "exists P1:r0 == 0"},
            {"bar.cta.sync 0; bar.cta.sync 0"},
            "where threads need only take turns, a barrier can make them wait"},
           {{"",
             {"cta 0> st.weak x, 1", "cta 0> st.relaxed.gpu y, 1",
              "cta 1> L:; ld.acquire.gpu r0, y; beq r0, 0, L; ld.weak r1, x"},
             "exists P2:r1 == 0"},
            {"bar.cta.sync 0; bar.cta.sync 0; st.release.gpu y, 1", "bar.cta.sync 0; bar.cta.sync 0; fence.acq_rel.gpu",
             "fence.sc.gpu; bar.cta.sync 0; bar.cta.sync 0; fence.sc.gpu"},
            "a barrier and an order together"},
       }) {
    const Advice advice = find_fixes(row.test.parse());
    EXPECT_THAT(additions(advice), testing::UnorderedElementsAreArray(row.fixes)) << row.why;
    for (const Fix& fix : advice.fixes) {
      EXPECT_EQ(Judge{parse_test(print_test(fix.test))}.target_allowed(), false) << row.why;
    }
  }
}

TEST(Fix, SaysWhenThereIsNone) {
  struct Row {
    Sketch test;
    const char* words;
  };
  for (const Row& row : std::vector<Row>{
           {{"", {"st.weak x, 1", "ld.weak r0, x"}, "exists P1:r0 == 1"}, "only take turns"},
           {{"", {"st.weak x, 1", "ld.weak r0, x"}, "exists P1:r0 == 2"}, "already forbidden"},
           {{"b64 x;", {"st.v2.b32 [x], dog", "ld.v2.b32 r0, [x]"}, "exists hybrid(P1:r0)"}, "moves in pieces"},
           {{"", {"st.weak x, 1", "ld.global.nc r0, x"}, "exists P1:r0 == 2"}, "the model is silent"},
       }) {
    const Advice advice = find_fixes(row.test.parse());
    EXPECT_TRUE(advice.fixes.empty()) << row.words;
    EXPECT_THAT(advice.remark, testing::HasSubstr(row.words));
  }
}

}  // namespace
}  // namespace dogcat
