#include <gmock/gmock.h>

#include "analysis/grading/status.hpp"
#include "analysis/report/wording.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/syntax/printer.hpp"
#include "sketch.hpp"

namespace dogcat {
namespace {

TEST(Answer, ASlipIsNoProof) {
  struct Row {
    Sketch test;
    const char* vacuous;  // empty for a real proof
    const char* why;
  };
  const std::string publish = "st.weak data, 1; st.release.gpu flag, 1";
  const std::string consume = "ld.acquire.gpu r0, flag; ld.weak r1, data";
  const auto guarded = [](const std::string& value) {
    return "ld.acquire.gpu r0, flag; bne r0, " + value + ", E; ld.weak r1, data; E:";
  };
  for (const Row& row : std::vector<Row>{
           {{"", {publish, consume}, stale_data}, "", "release and acquire forbid it"},
           {{"", {publish, consume}, "~exists (P1:r0 == 2 /\\ P1:r1 == 0)"}, "P1:r0 == 2 is false", "a wrong value"},
           {{"", {publish, consume}, "forall (P1:r0 < 2 \\/ P1:r1 == 1)"}, "P1:r0 < 2 is true", "in a forall"},
           {{"", {"st.weak data, 1", consume}, "~exists (P1:r0 != 0 /\\ P1:r1 == 0)"}, "is false", "no flag is set"},
           {{"", {publish, consume}, "~exists P1:r0 == 2"}, "", "that no value is invented is a claim of its own"},
           {{"", {publish, consume}, "filter P1:r0 == 2\nforall P1:r1 == 1"}, "the filter leaves", "an empty filter"},
           {{"flag;", {publish, "ld.acquire.gpu r0, falg"}, "~exists P1:r0 == 1"}, "'flag' for 'falg'", "a typo"},
           {{"", {"st.weak out0, 1", "ld.weak r0, out1"}, "~exists P1:r0 == 1"}, "", "numbered names are no typos"},
           {{"P1:r1 = 1;", {publish, guarded("2")}, "forall P1:r1 == 1"}, "P1 never reaches", "a branch skips it"},
           {{"P1:r1 = 1;", {publish, guarded("1")}, "forall P1:r1 == 1"}, "", "only if the flag is not seen"},
           {{"", {"L:; ld.relaxed.gpu r0, x; beq r0, 0, L"}, "forall P0:r0 == 5"}, "no execution finishes", "a hang"},
           {{"",
             {publish, "ld.acquire.gpu r0, flag; beq r0, 0, E; ld.weak r1, data; add r1, r1, 5; st.weak y, r1; E:"},
             "~exists (P1:r0 == 1 /\\ y == 5)"},
            "",
            "it is the ordering that keeps 5 from being computed"},
       }) {
    const Judge judge{row.test.parse()};
    EXPECT_EQ(to_string(judge.answer()), *row.vacuous == 0 ? "forbidden" : "vacuous") << row.why;
    EXPECT_THAT(judge.why_no_answer(), testing::HasSubstr(row.vacuous)) << row.why;
  }
}

TEST(Answer, NoBuiltInTableIsVacuousOrUndecided) {
  for (const dogcat::Test& test : select_tests(suite_names())) {
    if (test.is_compiled()) continue;
    EXPECT_THAT(to_string(Judge{test}.answer()), testing::AnyOf("allowed", "forbidden", "unspecified")) << test.name;
  }
}

TEST(Answer, PastTheCheckersLimitsAZeroSaysSo) {
  // Only the enumeration knows surfaces, so these are soon given up.
  std::string stores = "st.weak x, 1";
  for (int count = 0; count < 200; ++count) stores += "; sust.weak s, 1";
  const std::vector<std::string> torn_sum{"st.weak x, dog; sust.weak s, 1", "ld.weak r0, x; add r1, r0, 1"};
  struct Row {
    std::vector<std::string> threads;
    const char* condition;
    Value seen;
    Answer answer;
    Status status;
    const char* words;
  };
  for (const Row& row : std::vector<Row>{
           {{stores}, "forall x == 1", 1, Answer::unchecked, Status::pass, "too big for the checker; no control"},
           {{stores}, "~exists x == 1", 1, Answer::unchecked, Status::fail, ""},
           {{stores}, "exists x == cat", 1, Answer::unchecked, Status::inconclusive, "too big"},
           {torn_sum, "~exists P1:r1 == 5", cat_value(8) + 1, Answer::undecided, Status::inconclusive, "undecided"},
       }) {
    const auto test = Sketch{"b64 x = cat; y; s @ surface aliases y;", row.threads, row.condition}.parse();
    TestResult result{.condition = row.condition, .iterations = 10, .rounds = 5};
    grade_result(test, Judge{test}, {{{{row.seen}}, 10}}, 0, result);
    EXPECT_EQ(result.target.answer, row.answer) << row.condition;
    EXPECT_EQ(to_string(result.status), to_string(row.status)) << row.condition;
    EXPECT_THAT(report::reservations(result), testing::HasSubstr(row.words)) << row.condition;
  }
}

TEST(Answer, OnlyATrueDependencyRulesOutLoadBuffering) {
  struct Row {
    const char* code;  // between P0's load of x and its end
    Verdict verdict;
    const char* why;
  };
  for (const Row& row : {
           Row{"st.weak y, 1", Verdict::weak, "no dependency"},
           Row{"bne r0, r0, A; st.weak y, 1; A:", Verdict::unspecified, "the branch is never taken"},
           Row{"mov r1, r0; bne r0, r1, A; st.weak y, 1; A:", Verdict::unspecified, "nor is this one"},
           Row{"beq r0, 0, A; A:; st.weak y, 1", Verdict::unspecified, "the store follows both sides"},
           Row{"beq r0, 0, A; st.weak y, 1; goto B; A:; st.weak y, 1; B:", Verdict::unspecified, "or stands in both"},
           Row{"and r1, r0, 0; add r1, r1, 1; st.weak y, r1", Verdict::unspecified, "a mask of nothing"},
           Row{"add r1, r0, 1; sub r1, r1, r0; st.weak y, r1", Verdict::unspecified, "it cancels"},
           Row{"L:; add r1, r1, 1; bne r0, 0, A; blt r1, 3, L; A:; st.weak y, 1", Verdict::unspecified, "it ends"},
           Row{"beq r0, 0, A; st.weak y, 1; A:", Verdict::forbidden, "a true branch"},
           Row{"beq r0, 0, A; st.weak y, 1; A:; st.weak z, 1", Verdict::forbidden, "beside an apparent one"},
           Row{"xor r1, r0, 1; xor r1, r1, 1; st.weak y, r1", Verdict::forbidden, "a copy in disguise"},
           Row{"sub r1, r0, 0; st.weak y, r1", Verdict::forbidden, "sub hides no more than add"},
       }) {
    const Sketch test{"",
                      {std::string{"ld.weak r0, x;"} + row.code, "ld.weak r0, y; st.weak x, r0"},
                      "exists (P0:r0 == 1 /\\ P1:r0 == 1)"};
    const Judge judge{test.parse()};
    EXPECT_EQ(to_string(judge.grade({{1, 1}}).verdict), to_string(row.verdict)) << row.why;
    EXPECT_EQ(to_string(judge.answer()), row.verdict == Verdict::weak ? "allowed" : to_string(row.verdict)) << row.why;
    EXPECT_EQ(to_string(judge.grade({{77, 77}}).verdict), "forbidden") << "nothing wrote 77: " << row.why;
  }
}

TEST(Answer, ExchangesCanReadEachOtherUnlessMorallyStrong) {
  const auto answer = [](const std::string& atomic) {
    const Sketch test{"", {atomic + " r0, x, 1", atomic + " r0, x, 2"}, "exists (P0:r0 == 2 /\\ P1:r0 == 1)"};
    return to_string(Judge{test.parse()}.answer());
  };
  EXPECT_EQ(answer("atom.cta.exch"), "allowed");
  EXPECT_EQ(answer("atom.gpu.exch"), "forbidden");
  EXPECT_EQ(answer("atom.cta.add"), "forbidden") << "a sum does depend on what was read";
}

TEST(Answer, SignednessChangesNoVerdict) {
  const auto racing = [](const std::string& init, const std::string& type) {
    return Sketch{init, {"st.weak" + type + " x, -1", "ld.weak r0, x"}, "forall (P1:r0 == 0 \\/ P1:r0 == -1)"}.parse();
  };
  EXPECT_EQ(Judge{racing("x;", "")}.target_allowed(), false) << "an untyped cell has no bytes to tear";
  for (const dogcat::Test& test : {racing("u32 x;", ""), racing("s32 x;", ""), racing("x;", ".s32")}) {
    EXPECT_EQ(Judge{test}.target_allowed(), true) << print_test(test);
    EXPECT_TRUE(parse_test(print_test(test)) == test) << print_test(test);
  }
  EXPECT_EQ(hash_test(racing("s32 x;", "")), hash_test(racing("x;", "")));
}

TEST(Answer, ANumberThatABodyStoresIsNoHybrid) {
  struct Row {
    const char* init;
    Value seen;
    bool hybrid;
    const char* why;
  };
  for (const Row& row : {Row{"", 200, false, "0xC8 is a byte of a cat, but there is no cat"},
                         Row{"", 192, false, "not even in its own place"}, Row{"", 0xD000, false, "nor a dog"},
                         Row{"b32 P0:v = cat;", 195, false, "a cat's 0xC3 is its top byte"},
                         Row{"b32 P0:v = dog;", 0xD100, true, "one byte of the dog, in its place"},
                         Row{"", 0xD1D0, true, "two in sequence"}}) {
    const Judge judge{parse_test(std::string{"PTX t { b32 x; b32 P0:r0; "} + row.init +
                                 " } P0@cta 0 { r0 = x; } ~exists hybrid(P0:r0)")};
    EXPECT_EQ(judge.is_target({{row.seen}}), row.hybrid) << row.why;
  }
}

}  // namespace
}  // namespace dogcat
