#include "analysis/grading/status.hpp"

#include <gmock/gmock.h>

#include "analysis/grading/controls.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/workload/compiled_workload.hpp"

namespace dogcat {
namespace {

auto built_in(const std::string& name) { return select_tests(std::vector{name}).at(0); }

TEST(Status, AZeroPassesOnlyIfTheRunCouldHaveShownTheOutcome) {
  const auto test = built_in("classic/MP-acquire_release-gpu-two_blocks");
  const Judge judge{test};
  const Outcome fresh{{1, 1}};
  struct Row {
    Outcome seen;
    std::uint64_t control_count;
    double expected;
    Audit::State audit;
    Status status;
    const char* why;
  };
  for (const Row& row :
       {Row{fresh, 500, 100, Audit::State::intact, Status::pass, "the control fired"},
        Row{fresh, 500, 100, Audit::State::not_audited, Status::pass, "no disassembler is no failure"},
        Row{fresh, 0, 0, Audit::State::intact, Status::inconclusive, "the control stayed silent"},
        Row{fresh, 500, 0.5, Audit::State::intact, Status::inconclusive, "too few iterations for the control's rate"},
        Row{fresh, 500, 100, Audit::State::changed, Status::inconclusive, "the accesses did not run as written"},
        Row{{{0, 0}, 0b10}, 500, 100, Audit::State::intact, Status::inconclusive, "no iteration finished"},
        Row{{{1, 0}}, 0, 0, Audit::State::changed, Status::fail, "a forbidden outcome fails whatever else is wrong"},
        Row{{{1, 99}}, 500, 100, Audit::State::intact, Status::fail, "nothing wrote 99"}}) {
    TestResult result{
        .iterations = 10, .rounds = 5, .control = ControlResult{.count = row.control_count}, .audit = Audit{row.audit}};
    grade_result(test, judge, {{row.seen, 10}}, row.expected, result);
    EXPECT_EQ(result.status, row.status) << row.why;
    EXPECT_EQ(result.reason.empty(), row.status == Status::pass) << row.why;
  }
}

TEST(Status, AClaimThatItsFilterNeverReachedIsInconclusive) {
  struct Row {
    const char* quantifier;
    Value flag;
    Status status;
    const char* why;
  };
  for (const Row& row : {Row{"forall", 0, Status::inconclusive, "the claim was never put to the test"},
                         Row{"forall", 1, Status::pass, "the claim held where the filter let it apply"},
                         Row{"exists", 0, Status::pass, "a question may go unanswered"}}) {
    const auto test = parse_test(std::string{"PTX t { x; } P0@cta 0 { flag = x; data = 1; } filter P0:flag == 1 "} +
                                 row.quantifier + " P0:data == P0:flag");
    TestResult result{.iterations = 10, .rounds = 5};
    grade_result(test, Judge{test}, {{{{row.flag, row.flag}}, 10}}, 0, result);
    EXPECT_EQ(result.status, row.status) << row.why;
  }
}

TEST(Status, AHybridClaimOfCppBodiesNeedsBytesThatNameTheirWriter) {
  const auto test = parse_test("PTX t { b32 x = ones; b32 P0:r0; } P0@cta 0 { r0 = x; } ~exists hybrid(P0:r0)");
  struct Row {
    Value seen;
    Status status;
    const char* why;
  };
  for (const Row& row :
       {Row{0x11112222, Status::inconclusive, "whole or torn, nobody can tell"},
        Row{0xffff2222, Status::inconclusive, "nor if only some bytes are known"},
        Row{dog_value(4), Status::pass, "a whole dog"}, Row{0, Status::pass, "the register was never assigned"},
        Row{0xffffd1d0, Status::fail, "half a dog"}}) {
    TestResult result{.iterations = 10, .rounds = 5};
    grade_result(test, Judge{test}, {{{{row.seen}}, 10}}, 0, result);
    EXPECT_EQ(result.status, row.status) << row.why;
  }
}

TEST(Status, AKernelWithNoConditionIsNotSaidToHaveGoneRight) {
  const std::string ptx =
      ".version 8.0\n.target sm_90\n.address_size 64\n.global .u32 x;\n"
      ".visible .entry k() { st.global.u32 [x], 1; ret; }\n";
  const auto test = with_code(parse_test("PTX k { } source \"k.ptx\" launch k<<<2, 1>>>()"),
                              {.ptx = ptx, .file = "k.ptx", .kernels = {"k"}});
  TestResult result{.iterations = 3, .rounds = 3};
  grade_result(test, Judge{test}, {{{}, 3}}, 0, result);
  EXPECT_EQ(result.failure, FailureKind::model);
  EXPECT_THAT(result.reason, testing::HasSubstr("0 of 3 iterations, but the test has no condition"));
}

TEST(Status, ABrokenClaimFailsThoughTheModelAllowsIt) {
  const auto test = built_in("tearing/read-write-64-plain-global-two_blocks");
  const Value torn = (cat_value(8) & ~all_ones(4)) | dog_value(4);
  TestResult result{.iterations = 3, .rounds = 1};
  grade_result(test, Judge{test}, {{{{torn}}, 1}, {{{dog_value(8)}}, 2}}, 0, result);
  EXPECT_EQ(result.failure, FailureKind::claim);
  EXPECT_EQ(result.target.count, 1U);
}

TEST(Controls, TheMostTellingTwinComesFirst) {
  struct Row {
    const char* name;
    ControlKind kind;
    const char* change;
  };
  for (const Row& row :
       {Row{"classic/SB-fence_sc-gpu-two_blocks", ControlKind::weakened, "with P0's fence at .cta scope"},
        Row{"classic/MP-acquire_release-gpu-two_blocks", ControlKind::weakened, "with P0's store to y relaxed"},
        Row{"classic/MP-fence_sc-cta-one_block", ControlKind::weakened, "without the fences"},
        Row{"idioms/ticket-lock-fixed", ControlKind::weakened, "with P0's load of serving relaxed"},
        Row{"machine/barrier-reuse-two", ControlKind::weakened, "without barrier 1"},
        Row{"ordering/poll-relaxed-block-ptx", ControlKind::swapped, "with a load of P1 moved ahead of its wait"},
        Row{"tearing/read-write-128-volatile-global-two_blocks", ControlKind::split, "with the accesses split"},
        Row{"classic/CoRR-relaxed-gpu-one_block", ControlKind::swapped, "with two accesses of P1 swapped"}}) {
    const std::vector<JudgedControl> controls = choose_controls(built_in(row.name), Judge{built_in(row.name)});
    ASSERT_FALSE(controls.empty()) << row.name;
    EXPECT_EQ(controls.front().control.kind, row.kind) << row.name;
    EXPECT_EQ(controls.front().control.change, row.change) << row.name;
  }
}

TEST(Controls, ACpuGetsAStepThatIsNoScopeAndTheWholeStripStandsBehind) {
  const auto test = built_in("classic/SB-fence_sc-gpu-two_blocks");
  const std::vector<JudgedControl> controls = choose_controls(test, Judge{test}, Scopes::ignored);
  ASSERT_GE(controls.size(), 2);
  EXPECT_EQ(controls[0].control.change, "with P0's fence acq_rel");
  EXPECT_EQ(controls[1].control.change, "without the fences");
}

TEST(Controls, EveryCoreTestThatNeedsOneHasOneThatObservesTheSame) {
  for (const auto& test : select_tests(std::vector<std::string>{"core"})) {
    if (!needs_control(test, Judge{test})) continue;
    const std::vector<JudgedControl> controls = choose_controls(test, Judge{test});
    EXPECT_FALSE(controls.empty()) << test.name;
    for (const JudgedControl& twin : controls)
      EXPECT_EQ(observables(twin.control.test), observables(test)) << test.name;
  }
}

}  // namespace
}  // namespace dogcat
