#include "analysis/report/findings/findings.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "analysis/grading/judge.hpp"
#include "litmus/catalog/selection.hpp"
#include "litmus/syntax/parser.hpp"
#include "litmus/syntax/printer.hpp"
#include "sample_results.hpp"

namespace dogcat::report {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// A built-in test by its name, or a test's text, that passed and showed its target so often in 1,000 iterations.
TestResult ran(const std::string& text, std::uint64_t count = 0) {
  const dogcat::Test test = text.starts_with("PTX") ? parse_test(text) : select_tests(std::span{&text, 1}).front();
  const Judge judge{test};
  TestResult result{.name = test.name,
                    .source = print_test(test),
                    .condition = to_string(test.quantifier) + " " + print_formula(test, test.condition),
                    .status = Status::pass,
                    .iterations = 1000,
                    .target = {.allowed = judge.target_allowed() != false, .count = count},
                    .outcomes = {{.count = 1000 - count, .verdict = Verdict::sequential}}};
  for (const Outcome& outcome : judge.allowed_outcomes()) result.unseen.push_back(judge.grade(outcome));
  if (count > 0) result.outcomes.push_back({.count = count, .verdict = Verdict::weak, .matches_condition = true});
  return result;
}

TestResult with(Status status, TestResult result) {
  result.status = status;
  result.reason = "its control stayed silent";
  if (status == Status::fail) result.failure = FailureKind::claim;
  return result;
}

std::string sentences(const Results& results) {
  std::string text;
  for (const DeviceFindings& group : findings_of(results)) {
    text += group.heading + "\n";
    for (const RunFinding& finding : group.findings) text += finding.text + "\n";
  }
  return text;
}

std::string flag_table(const std::string& branch, const std::string& condition) {
  return "PTX tearing/mine { u32 d = 0; u32 f = 0; } P0@cta 0 | P1@cta 1; st.weak d, 7 | L: ; st.volatile f, 1 | "
         "ld.volatile r0, f; | " +
         branch + "; | ld.weak r1, d; " + condition;
}

TEST(TestPatterns, AreToldByTheCodeAndTheCondition) {
  struct Row {
    std::string test;
    PatternKind kind;
    std::string_view why;
  };
  using enum PatternKind;
  for (const Row& row : std::initializer_list<Row>{
           {"idioms/look-back-fixed", whole_value, "whatever its suite"},
           {"idioms/look-back-broken", split_value, "two instructions"},
           {"atomics/add-read-u32-plain-global", read_of_atomic, "though it asks about the new value"},
           {"atomics/split-counter-global", split_atomic, "it asks for the torn value by number"},
           {"atomics/mixed-adds-global", other, "it asks about the right sum"},
           {"atomics/test-target-first-f32-global", counter, "a store stands in for an add"},
           {"atomics/lost-store-global", other, "its store is no add"},
           {"atomics/add-zero-negative-f32-global", zero_add, "one add of zero"},
           {"idioms/spin-lock-broken", flag, "a lock is a flag"},
           {"classic/SB-relaxed-gpu-two_blocks", other, "each thread writes and reads"},
           {flag_table("beq r0, 0, L", "forall (P1:r1 == 7)"), flag, "a claim of fresh data, whatever the name"},
           {flag_table("beq r0, 0, L", "exists (P1:r1 == 7)"), other, "fresh data is no harm"},
           {flag_table("", "exists (P1:r1 == 0)"), other, "the flag may not have been seen"},
           {flag_table("beq r0, 1, L", "exists (P1:r1 == 0)"), other, "it waits for the flag to be clear"},
       }) {
    EXPECT_EQ(pattern_of(ran(row.test)).kind, row.kind) << row.test << ": " << row.why;
  }
  EXPECT_EQ(pattern_of({.source = "not a test"}).kind, other);
}

TEST(RunFindingsText, ClaimsNoMoreThanTheCountsShow) {
  const std::string plain = "tearing/read-write-32-plain-global-two_blocks";
  const std::string strong = "tearing/read-write-64-volatile-global-two_blocks";
  const std::string unfenced = "flags/spin-volatile-none-plain-cached";
  TestResult missed = ran("flags/spin-plain-both-plain-cached");
  missed.outcomes[0].timed_out = {"P1"};
  TestResult stopped = ran(strong);
  stopped.complete = false;
  TestResult early = ran("async/copy-wait-broken", 570);
  early.outcomes[1].verdict = Verdict::unspecified;
  early.target.answer = Answer::allowed;
  TestResult unchecked = early;
  unchecked.target.answer = Answer::unchecked;
  struct Row {
    std::vector<TestResult> tests;
    std::string said;
    std::string not_said;
  };
  for (const Row& row : std::initializer_list<Row>{
           {{ran(strong)}, "Aligned 64-bit reads never tore (0 in 1,000), as PTX guarantees.", "32"},
           {{ran(plain)}, "but PTX does not guarantee that for plain accesses.", "as PTX guarantees"},
           {{ran(plain), ran(strong)},
            "32- and 64-bit reads never tore (0 in 2,000). PTX guarantees that, except",
            "split"},
           {{with(Status::inconclusive, ran(plain)), ran(strong)},
            "(0 in 1,000, leaving out 1 inconclusive test)",
            "32"},
           {{with(Status::inconclusive, ran(strong))}, "but that is inconclusive", "guarantee"},
           {{stopped}, "but that is inconclusive", "guarantee"},
           {{with(Status::fail, ran(plain, 30)), ran(strong)},
            "Aligned 32-bit reads tore (3.0%), which failed",
            "never"},
           {{ran(unfenced, 960)},
            "A volatile flag without fences gave stale data (96.0%): put `__threadfence()` on both sides.",
            "up to"},
           {{ran(unfenced)}, "never gave stale data (0 in 1,000), but PTX does not rule it out: put", "guarantees"},
           {{ran(unfenced), ran("flags/spin-relaxed-writer-plain-cached", 5)},
            "An atomic flag ordered on one side only gave stale data (0.5%)",
            "volatile"},
           {{ran("machine/host-message-cpu-relaxed", 5)}, "`__threadfence_system()`", "`__threadfence()`"},
           {{ran("flags/scope-fences-cta-two_blocks", 5)}, "scope leaves the other thread out gave", "both sides"},
           {{early}, "appeared (57.0%). PTX gives that no meaning", "allows"},
           {{unchecked}, "57.0%", "no meaning"},
           {{missed}, "plain flag ran out without seeing it (100%): make the flag `volatile` or atomic.", "stale"},
           {{ran("classic/SB-relaxed-gpu-two_blocks", 200)}, "\"both reads miss the writes\" appeared (20.0%)", "flag"},
           {{sample::with_status(Status::fail)},
            "MP failed: PTX forbids \"P1:r2=1 P1:r10=0\", which appeared (7 in 1.0e9)",
            "never"},
       }) {
    EXPECT_THAT(sentences(sample::results(row.tests)), AllOf(HasSubstr(row.said), Not(HasSubstr(row.not_said))));
  }
  EXPECT_EQ(sentences(sample::results({sample::with_status(Status::skipped), sample::with_status(Status::error)})), "");
}

TEST(RunFindingsText, AddUpOverCardsOfOneModelAndNoFurther) {
  const TestResult test = ran("tearing/read-write-64-volatile-global-two_blocks");
  Results results = sample::results({test, test, test});
  results.devices.insert(results.devices.end(), {sample::gpu("GPU-b"), {.kind = "cpu", .name = "Xeon"}});
  for (int device = 0; device < 3; ++device) results.tests[device].device = device;
  EXPECT_EQ(sentences(results),
            "Findings on 2 × Sample GPU\nAligned 64-bit reads never tore (0 in 2,000), as PTX guarantees.\n"
            "Findings on a CPU (Xeon), whose counts say nothing about any GPU\n"
            "Aligned 64-bit reads never tore (0 in 1,000), as PTX guarantees.\n");
}

TEST(RunFindingsText, WhatOneCardShowedIsNotUndoneByAnothersZero) {
  const std::string name = "atomics/lost-store-global";
  Results results = sample::results({ran(name), ran(name, 20)});
  results.devices.push_back(sample::gpu("GPU-b"));
  results.tests[1].device = 1;
  results.tests[1].outcomes[1].verdict = Verdict::sequential;
  EXPECT_THAT(sentences(results), AllOf(HasSubstr("the store is lost: 2.0%"), Not(HasSubstr("never"))));
}

TEST(RunFindingsText, APassIsToldFromSafety) {
  for (const auto& [result, tag] : std::initializer_list<std::pair<TestResult, std::string>>{
           {ran("tearing/split-read-64-halves-global", 39), "[unsafe] "},
           {ran("tearing/split-read-64-halves-global"), "[unsafe, though not seen] "},
           {ran("flags/spin-plain-both-plain-cached"), "[unsafe, though not seen] "},
           {ran("flags/spin-volatile-both-plain-cached"), "[guaranteed] "},
           {ran("tearing/vector-type-128-uint4"), "[never seen here] "},
           {ran("atomics/add-read-u32-plain-global", 500), "[only old or new seen here] "},
           {ran("classic/SB-relaxed-gpu-two_blocks", 1), "[reordered] "},
           {with(Status::inconclusive, ran("flags/spin-volatile-both-plain-cached")), ""},
       }) {
    EXPECT_EQ(conclusion_tag(assess(result)), tag) << result.name;
  }
}

}  // namespace
}  // namespace dogcat::report
