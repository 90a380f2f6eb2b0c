#include "analysis/grading/judge.hpp"

#include <gmock/gmock.h>

#include "analysis/explain/explanation.hpp"
#include "sketch.hpp"

namespace dogcat {
namespace {

std::string origins(const OutcomeResult& result) {
  std::string text;
  for (const HybridValue& value : result.hybrids) {
    text += value.name + ":";
    for (const HybridByte& byte : value.bytes) text += byte.origin.front();
  }
  return text;
}

TEST(Judge, GradesAnOutcomeAndItsBytes) {
  struct Row {
    Sketch test;
    Outcome outcome;
    Verdict verdict;
    const char* origins;
    const char* why;
  };
  const auto race = [](const std::string& order) {
    return Sketch{"b32 x;",
                  {"st." + order + " x, dog", "st." + order + " x, cat", "ld." + order + " r0, x"},
                  "~exists hybrid(P2:r0)"};
  };
  const Sketch bytes{"b32 x;",
                     {"st.volatile.b8 [x], 0xD0; st.volatile.b8 [x+1], 0xD1; st.volatile.b16 [x+2], 0xD3D2",
                      "ld.volatile.b32 r0, [x]"},
                     "exists hybrid(P1:r0)"};
  const Sketch counter{"u64 x = 0xFFFFFFFF;",
                       {"red.add.u32 [x], 1; red.add.u32 [x+4], 1", "ld.volatile.u64 r0, [x]"},
                       "exists hybrid(P1:r0)"};
  const Sketch pair{"u32 a[2];",
                    {"st.volatile.v2.u32 [a], {1, 2}", "ld.volatile.v2.u32 {r0, r1}, [a]"},
                    "exists (P1:r0 == 1 /\\ P1:r1 == 0)"};
  const Sketch spin{
      "", {"st.weak x, 1; st.release.gpu y, 1", "L:; ld.acquire.gpu r0, y; beq r0, 0, L; ld.weak r1, x"}, stale_data};
  const Sketch counted{"",
                       {"L:; add r1, r1, 1; ld.relaxed.gpu r0, y; beq r0, 0, L", "st.relaxed.gpu y, 1; st.weak x, 1"},
                       "exists P0:r1 == 1"};
  const Sketch negative{"", {"st.weak x, -1", "ld.weak r0, x"}, "exists P1:r0 == 0"};
  const Sketch flushed{"f32 x = 0f00000001;", {"atom.add.f32 r0, x, 0.0"}, "exists x == 0.0"};
  const Sketch kept{"shared f32 x = 0f00000001;", {"atom.add.f32 r0, x, 0.0"}, "exists x == 0.0"};
  const Sketch apparent{"",
                        {"ld.weak r0, x; xor r1, r0, r0; add r1, r1, 1; st.weak y, r1", "ld.weak r0, y; st.weak x, r0"},
                        "exists (P0:r0 == 1 /\\ P1:r0 == 1)"};
  for (const Row& row : std::vector<Row>{
           {race("weak"), {{0xD3D2D1D0}}, Verdict::sequential, "", "a whole dog"},
           {race("weak"), {{0x00C2D1D0}}, Verdict::weak, "P2:r0:ddci", "plain accesses may tear"},
           {race("volatile"), {{0x00C2D1D0}}, Verdict::forbidden, "P2:r0:ddci", "strong ones may not"},
           {race("weak"), {{0x77D2D1D0}}, Verdict::forbidden, "P2:r0:dddn", "nothing wrote 0x77"},
           {bytes, {{0xD3D2D1D0}}, Verdict::unspecified, "", "all pieces of one logical write"},
           {bytes, {{0x0000D1D0}}, Verdict::unspecified, "P1:r0:ddii", "some of its pieces"},
           {bytes, {{0x0000D177}}, Verdict::forbidden, "P1:r0:ndii", "even a mixed-size race invents no byte"},
           {counter, {{Value{1} << 32}}, Verdict::unspecified, "", "both halves have landed"},
           {counter, {{0}}, Verdict::unspecified, "P1:r0:PPPPiiii", "the carry has not"},
           {pair, {{1, 2}}, Verdict::sequential, "", "a whole vector"},
           {pair, {{1, 0}}, Verdict::weak, "P1:r0,P1:r1:PPPPiiii", "a vector's registers are taken together"},
           {spin, {{1, 0}}, Verdict::forbidden, "", "a spin that only reads needs no bound"},
           {spin, {{0, 0}, 0b10}, Verdict::unspecified, "", "the spin ran out"},
           {counted, {{3}}, Verdict::sequential, "", "a few rounds"},
           {counted, {{90'000'000}}, Verdict::unspecified, "", "more rounds than the checker follows"},
           {negative, {{0xFFFF}}, Verdict::weak, "P1:r0:PPii", "hardware may tear an untyped cell"},
           {flushed, {{0}}, Verdict::sequential, "", "global memory flushes subnormals"},
           {flushed, {{1}}, Verdict::unspecified, "", "which the manual does not promise"},
           {kept, {{1}}, Verdict::sequential, "", "shared memory keeps them"},
           {apparent, {{1, 1}}, Verdict::unspecified, "", "a compiler sees through xor r, r"},
       }) {
    const OutcomeResult result = Judge{row.test.parse()}.grade(row.outcome);
    EXPECT_EQ(to_string(result.verdict), to_string(row.verdict)) << row.why;
    EXPECT_EQ(origins(result), row.origins) << row.why;
    EXPECT_EQ(result.hybrid, !result.hybrids.empty()) << row.why;
  }
}

TEST(Judge, KeepsTornValuesOutOfTheList) {
  const Judge judge{
      Sketch{"b128 x;", {"st.weak x, dog", "st.weak x, cat", "ld.weak r0, x"}, "~exists hybrid(P2:r0)"}.parse()};
  EXPECT_EQ(judge.allowed_outcomes().size(), 3U);
  EXPECT_EQ(judge.target_allowed(), true);
  EXPECT_FALSE(judge.target_sequential());
}

TEST(Judge, NamesOutcomesAndHonoursTheFilter) {
  const Judge judge{Sketch{"@outcome \"stale\" P1:r1 == 0; @timeout \"never\";",
                           {"st.weak x, 1; st.weak y, 1", "ld.weak r0, y; ld.weak r1, x"},
                           "filter P1:r0 == 1\nforall P1:r1 == 1"}
                        .parse()};
  EXPECT_EQ(judge.grade({{1, 0}}).words, "stale");
  EXPECT_EQ(judge.grade({{0, 0}, 0b10}).words, "never");
  EXPECT_THAT(judge.grade({{0, 0}, 0b10}).timed_out, testing::ElementsAre("P1"));
  EXPECT_TRUE(judge.is_target({{1, 0}}));
  EXPECT_FALSE(judge.is_target({{0, 0}}));
  EXPECT_FALSE(judge.is_target({{1, 0}, 0b10}));
  EXPECT_TRUE(judge.grade({{1, 1}}).matches_condition);
  EXPECT_FALSE(judge.grade({{0, 1}}).matches_condition);
}

TEST(Judge, KnowsOnlyDogsAndCatsOfCppBodies) {
  const Judge judge{parse_test("PTX body\n{ b32 x; b32 P0:r0; }\nP0@cta 0 { r0 = x; }\n~exists hybrid(P0:r0)\n")};
  EXPECT_EQ(judge.target_allowed(), std::nullopt);
  EXPECT_EQ(judge.grade({{0x12345678}}).verdict, Verdict::unspecified);
  EXPECT_FALSE(judge.is_target({{0xD3D2D1D0}}));
  EXPECT_EQ(origins(judge.grade({{0x00C2D1D0}})), "P0:r0:ddci");
}

TEST(Judge, Explains) {
  struct Row {
    Sketch test;
    Outcome outcome;
    const char* words;
  };
  const auto passing = [](const std::string& store, const std::string& load) {
    return Sketch{"", {"st.weak x, 1; " + store + " y, 1", load + " r0, y; ld.weak r1, x"}, stale_data};
  };
  const auto buffering = [](const std::string& fence) {
    return Sketch{
        "", {"st.weak x, 1; " + fence + "; ld.weak r0, y", "st.weak y, 1; " + fence + "; ld.weak r0, x"}, both_stale};
  };
  const Sketch adds{"", {"atom.add r0, x, 1", "atom.add r0, x, 1"}, "exists x == 1"};
  const Sketch whole{"b32 x;", {"st.volatile x, dog", "ld.volatile r0, x"}, "exists hybrid(P1:r0)"};
  const Sketch plain{"b32 x;", {"st.volatile x, dog", "ld.weak r0, x"}, "exists hybrid(P1:r0)"};
  for (const Row& row : std::vector<Row>{
           {passing("st.release.gpu", "ld.acquire.gpu"), {{1, 0}}, "Causality (§8.10.6)"},
           {passing("st.release.gpu", "ld.acquire.gpu"), {{1, 0}}, "P1's load of x must see P0's store to x"},
           {passing("st.release.gpu", "ld.relaxed.gpu"), {{1, 0}}, "P1's load of y is not an acquire"},
           {passing("st.relaxed.gpu", "ld.acquire.gpu"), {{1, 0}}, "P0's store to y is not a release"},
           {passing("st.release.cta", "ld.acquire.gpu"), {{1, 0}}, "does not reach P1, which is in another block"},
           {passing("st.weak", "ld.weak"), {{1, 1}}, "only take turns"},
           {passing("st.weak", "ld.weak"), {{1, 9}}, "P1:r1 holds a byte"},
           {buffering("fence.acq_rel.gpu"), {{0, 0}}, "no fence.sc stands between P0's store to x and P0's load of y"},
           {buffering("fence.sc.gpu"), {{0, 0}}, "the earlier of the two fence.sc"},
           {{"",
             {"ld.weak r0, x; beq r0, 0, L; st.weak y, 1; L:", "ld.weak r0, y; beq r0, 0, L; st.weak x, 1; L:"},
             both_stale},
            {{1, 1}},
            "P0  ld.weak r0, x\n        decides\n  P0  st.weak y, 1\n        would be read by"},
           {{"",
             {"cta 0> st.weak x, 1; bar.sync 0", "cta 0> bar.sync 0; ld.weak r0, y", "cta 1> st.weak y, 1; bar.sync 0",
              "cta 1> bar.sync 0; ld.weak r0, x"},
             "exists (P1:r0 == 0 /\\ P3:r0 == 0)"},
            {{0, 0}},
            "no fence.sc stands between P0's store to x and P1's load of y"},
           {adds, {{1}}, "Atomicity (§8.10.3)"},
           {whole, {{0xD1D0}}, "cannot mix bytes"},
           {plain, {{0xD1D0}}, "P1's load of x is weak"},
       }) {
    EXPECT_THAT(Judge{row.test.parse()}.explain(row.outcome), testing::HasSubstr(row.words));
  }
}

TEST(Judge, ExplainsAClaimThatDoesNotNameItsBadValue) {
  struct Row {
    Sketch test;
    const char* words;
  };
  const std::vector<std::string> spin{"st.weak x, 1; st.release.gpu y, 1",
                                      "L:; ld.acquire.gpu r0, y; beq r0, 0, L; ld.weak r1, x"};
  const std::string locked =
      "L:; atom.acquire.gpu.cas r0, m, 0, 1; bne r0, 0, L; ld r1, x; add r1, r1, 1; st x, r1; st.release.gpu m, 0";
  for (const Row& row : std::vector<Row>{
           {{"", spin, "forall P1:r1 == 1"}, "P1:r1=0 breaks the axiom Causality"},
           {{"", spin, "exists P1:r1 < 1"}, "P1:r1=0 breaks the axiom Causality"},
           {{"", {locked, locked}, "forall x == 2"}, "x=1 breaks the axiom Causality"},
           {{"", {"atom.add r0, x, 1", "atom.add r0, x, 1"}, "forall x == 2"}, "x=1 breaks the axiom Atomicity"},
       }) {
    const model::Verdicts verdicts{row.test.parse()};
    EXPECT_THAT(explain_target(verdicts).text, testing::HasSubstr(row.words));
  }
}

}  // namespace
}  // namespace dogcat
