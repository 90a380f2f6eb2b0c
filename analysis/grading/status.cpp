#include "analysis/grading/status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/grading/controls.hpp"
#include "analysis/grading/statistics.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {
namespace {

constexpr std::size_t most_unseen_listed = 256;

struct OutcomeCounts {
  const Outcome* forbidden = nullptr;  // the first of each
  const Outcome* target = nullptr;
  const Outcome* trap = nullptr;
  std::uint64_t forbidden_count = 0;
  std::uint64_t finished = 0;
  std::uint64_t inside_filter = 0;
  std::uint64_t untraceable = 0;
};

OutcomeCounts grade_outcomes(const Judge& judge, const Histogram& histogram, TestResult& result) {
  OutcomeCounts counts;
  for (const auto& [outcome, count] : histogram) {
    OutcomeResult& graded = result.outcomes.emplace_back(judge.grade(outcome));
    graded.count = count;
    if (outcome.timed_out == 0) counts.finished += count;
    if (judge.counts(outcome)) counts.inside_filter += count;
    if (judge.counts(outcome) && !judge.can_trace(outcome)) counts.untraceable += count;
    if (graded.verdict == Verdict::forbidden) {
      if (counts.forbidden == nullptr) counts.forbidden = &outcome;
      counts.forbidden_count += count;
    }
    if (outcome.trapped && counts.trap == nullptr) counts.trap = &outcome;
    if (judge.is_target(outcome) && (!outcome.stopped_in_loop() || result.hang)) {
      if (counts.target == nullptr && outcome.stop.empty()) counts.target = &outcome;
      result.target.count += count;
    }
  }
  for (const Outcome& allowed : judge.allowed_outcomes()) {
    if (!histogram.contains(allowed) && result.unseen.size() < most_unseen_listed)
      result.unseen.push_back(judge.grade(allowed));
  }
  return counts;
}

bool must_end(const Test& test, const Judge& judge) {
  return !test.about_hangs &&
         (test.quantifier != Quantifier::exists || !test.launches.empty() || judge.promises_termination());
}

std::string why_inconclusive(const Test& test, const Judge& judge, const OutcomeCounts& counts,
                             double expected_sightings, const TestResult& result) {
  if (result.iterations == 0) return "it was stopped before its first iteration";
  const Answer answer = judge.answer();
  const bool claims = test.quantifier != Quantifier::exists;
  if (answer == Answer::vacuous && !(test.about_hangs && result.hang)) {
    return "its outcome is ruled out vacuously: " + judge.why_no_answer();
  }
  if (counts.target == nullptr && answer == Answer::undecided && !(test.is_compiled() && test.has_condition())) {
    return "the checker left it undecided: " + judge.why_no_answer();
  }
  if (counts.target == nullptr && answer == Answer::unchecked && !claims && !test.is_compiled()) {
    return "it is too big for the checker, and makes no claim to be judged by";
  }
  const bool changed = result.audit && result.audit->state == Audit::State::changed;
  if (test.about_compiler && changed) return "";
  if (changed)
    return "the compiler changed its accesses" +
           (result.audit->findings.empty() ? "" : ": " + result.audit->findings.front());
  if (counts.finished == 0 && !test.about_compiler && !(test.about_hangs && result.hang))
    return "a spin ran out in every iteration";
  if (counts.finished > 0 && counts.inside_filter == 0 && (claims || needs_control(test, judge)))
    return "its filter left out every iteration";
  if (counts.untraceable > 0 && counts.target == nullptr)
    return "hybrid(...) met bytes that it cannot trace: C++ bodies must write dog and cat";
  if (!result.control) return "";
  if (result.control->count == 0) {
    return fmt::format("its control stayed silent: {}, 0 in {} iterations", result.control->change,
                       result.control->iterations);
  }
  if (expected_sightings < least_expected_sightings)
    return "too few iterations: even its control would probably have stayed silent in so few";
  return "";
}

// Empty if the test is not short of one.
std::string why_no_control(const Test& test, const Judge& judge) {
  if (judge.answer() == Answer::unchecked && test.quantifier != Quantifier::exists) {
    return "no control: the test is too big for the checker, and is judged by its claim";
  }
  if (!needs_control(test, judge)) return "";
  return !test.has_condition() ? "no control: it has no condition that a weakening could break"
                               : "no control: no weakening of this test allows the outcome";
}

}  // namespace

void grade_result(const Test& test, const Judge& judge, const Histogram& histogram, double expected_sightings,
                  TestResult& result) {
  const OutcomeCounts counts = grade_outcomes(judge, histogram, result);
  result.target.allowed = judge.target_allowed() != false;
  result.target.answer = judge.answer();
  if (result.target.count == 0 && result.rounds > 0)
    result.target.rate_upper_bound = unseen_rate_upper_bound(result.rounds);

  if (counts.forbidden != nullptr) {
    result.status = Status::fail;
    result.failure = FailureKind::forbidden;
    result.reason = fmt::format("an outcome that the PTX memory model forbids appeared in {} of {} iterations",
                                counts.forbidden_count, result.iterations);
    result.explanation = judge.explain(*counts.forbidden);
  } else if (const std::string failure = judge.model_failure(); !failure.empty()) {
    judge.fail_by_model(result);
    result.reason = fmt::format("the model finds {}; this GPU went wrong in {} of {} iterations", failure,
                                result.target.count, result.iterations);
    if (!test.has_condition() && result.target.count == 0)
      result.reason += ", but the test has no condition by which to tell a wrong result";
  } else if (counts.trap != nullptr) {
    result.status = Status::fail;
    result.failure = FailureKind::claim;
    result.reason = fmt::format("a thread trapped: {}", counts.trap->stop);
  } else if (counts.target != nullptr && test.quantifier != Quantifier::exists) {
    result.status = Status::fail;
    result.failure = FailureKind::claim;
    result.reason = fmt::format("its claim was broken in {} of {} iterations", result.target.count, result.iterations);
    result.explanation = judge.explain(*counts.target);
  } else if (result.hang && must_end(test, judge)) {
    result.status = Status::fail;
    result.failure = FailureKind::hang;
    result.reason = fmt::format("a thread hangs: a spin ran out in {} of {} iterations",
                                result.iterations - counts.finished, result.iterations);
    result.explanation = fmt::format(
        "{} still waited after {} polls, long after every other thread had finished or begun to wait too.\n"
        "`dogcat check` says whether the model allows that. If this test is meant to hang, give it `@about hangs;`.\n",
        join(result.hang->threads, " and "), result.hang->polls);
    if (judge.answer() == Answer::vacuous) result.explanation += "By the model, " + judge.why_no_answer() + "\n";
  } else {
    result.reason = why_inconclusive(test, judge, counts, expected_sightings, result);
    result.status = result.reason.empty() ? Status::pass : Status::inconclusive;
    if (result.status == Status::pass && !result.control) result.reason = why_no_control(test, judge);
  }
}

}  // namespace dogcat
