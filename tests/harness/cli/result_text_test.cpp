#include "harness/cli/terminal/result_text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>

#include "litmus/syntax/parser.hpp"

namespace dogcat {
namespace {

using testing::HasSubstr;
using testing::Not;

dogcat::Test asking(const std::string& quantifier) {
  return parse_test(R"(PTX t { @outcome "data stale" P0:r0 == 0; @timeout "flag never seen"; } P0@cta 0; ld r0, x; )" +
                    quantifier + " P0:r0 == 0");
}

OutcomeResult outcome(int value, std::uint64_t count, Verdict verdict) {
  return {
      .state = {{"P0:r0", std::to_string(value)}}, .count = count, .verdict = verdict, .matches_condition = value == 0};
}

TestResult seen(std::uint64_t count, Verdict verdict) {
  constexpr std::uint64_t iterations = 4'000'000'000;
  TestResult result{.name = "t",
                    .condition = "exists P0:r0 == 0",
                    .status = Status::pass,
                    .iterations = iterations,
                    .target = {.allowed = verdict != Verdict::forbidden, .count = count},
                    .outcomes = {outcome(1, iterations - count, Verdict::sequential)}};
  if (count > 0) result.outcomes.push_back(outcome(0, count, verdict));
  return result;
}

std::string in_a_log(const TestResult& result) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::tmpfile(), std::fclose};
  return result_text(asking("exists"), result, {}, Terminal{file.get()});
}

TEST(ResultText, SaysWhatWasSeenAndHowItStands) {
  struct Row {
    std::string quantifier;
    std::uint64_t count;
    Verdict verdict;
    std::string finding;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"exists", 124'000'000, Verdict::weak, "data stale: 3.1%, allowed"},
           {"exists", 42, Verdict::weak, "data stale: 42 in 4.0e9, allowed"},
           {"exists", 42, Verdict::unspecified, "data stale: 42 in 4.0e9, unspecified"},
           {"exists", 42, Verdict::forbidden, "data stale: 42 in 4.0e9, forbidden"},
           {"exists", 0, Verdict::weak, "data stale: 0 in 4.0e9, not ruled out"},
           {"exists", 0, Verdict::forbidden, "data stale: forbidden, 0 in 4.0e9; no control"},
           {"~exists", 0, Verdict::weak, "data stale: claimed absent, 0 in 4.0e9"},
           {"~exists", 1, Verdict::weak, "data stale: 1 in 4.0e9, claimed never to happen"},
       }) {
    EXPECT_EQ(finding_text(asking(row.quantifier), seen(row.count, row.verdict)), row.finding);
  }
}

TEST(ResultText, AnUnseenOutcomeIsCalledAllowedOnlyIfTheModelListsIt) {
  TestResult result = seen(0, Verdict::weak);
  result.unseen = {outcome(0, 0, Verdict::weak)};
  EXPECT_EQ(finding_text(asking("exists"), result), "data stale: 0 in 4.0e9, though allowed");
}

TEST(ResultText, AZeroComesWithItsControlAndASpinWithItsWords) {
  TestResult result = seen(0, Verdict::forbidden);
  result.control = {.change = "without the fence", .iterations = 1'000'000'000, .count = 20'000'000};
  EXPECT_THAT(finding_text(asking("exists"), result), HasSubstr("0 in 4.0e9; without the fence, 2.0e7"));
  result.outcomes[0].timed_out = {"P0"};
  EXPECT_THAT(finding_text(asking("exists"), result), HasSubstr("flag never seen: 100%"));
}

TEST(ResultText, AFailureShowsItsRareOutcomeAmongManyAndWhy) {
  TestResult result = seen(1, Verdict::forbidden);
  result.status = Status::fail;
  result.explanation = "the fence orders the loads";
  result.outcomes.back().hybrids = {{"P0:r0", {{0xd0, "dog"}, {0xc1, "initial"}}}};
  for (int value = 2; value < 100; ++value) result.outcomes.push_back(outcome(value, 1000, Verdict::sequential));
  const std::string text = in_a_log(result);
  EXPECT_THAT(text, HasSubstr("forbidden\n        P0:r0   c1  d0\n               cat dog\n"));
  EXPECT_THAT(text, HasSubstr("and 84 more outcomes"));
  EXPECT_THAT(text, HasSubstr("the fence orders the loads"));
}

TEST(ResultText, AChangedKernelIsReportedEvenInAPass) {
  TestResult result = seen(0, Verdict::weak);
  result.audit = {Audit::State::changed, {"the spin loop is gone"}};
  EXPECT_THAT(in_a_log(result), HasSubstr("audit: the spin loop is gone"));
}

TEST(ResultText, ATestCannotSendCommandsToTheTerminal) {
  TestResult result = seen(1, Verdict::forbidden);
  result.status = Status::fail;
  result.name = result.description = result.reason = result.explanation = result.outcomes[0].words = "\x1b[2J";
  EXPECT_THAT(in_a_log(result), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace dogcat
