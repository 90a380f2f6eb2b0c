#include "analysis/grading/judge.hpp"

#include "analysis/diagnose/diagnosis.hpp"
#include "analysis/explain/explanation.hpp"
#include "analysis/grading/launch_faults.hpp"
#include "analysis/model/verdicts.hpp"
#include "litmus/support/text.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat {

struct Judge::State : model::Verdicts {
  using Verdicts::Verdicts;
};

Judge::Judge(const Test& test, bool stops_at_target) {
  try {
    state_ = std::make_shared<const State>(test, stops_at_target ? model::Depth::outcomes : model::Depth::everything);
  } catch (const model::PastLimits& refusal) {
    state_ = std::make_shared<const State>(test, refusal);
  }
}

// Where a whole kernel stopped, its memory means nothing, and the place stands for the outcome.
OutcomeResult Judge::grade(const Outcome& outcome) const {
  if (outcome.stop.empty()) return state_->grade(outcome);
  const Test& test = state_->test();
  OutcomeResult result{.verdict = Verdict::unspecified};
  for (const Observable& observable : observables(test)) result.state.emplace_back(name_of(test, observable), "?");
  const std::string place{outcome.stop};
  result.words = outcome.trapped              ? place
                 : test.timeout_words.empty() ? "the loop at " + place + " ran out"
                                              : test.timeout_words + " at " + place;
  if (!outcome.trapped) {
    result.timed_out = test.launches.empty() ? thread_names(outcome.timed_out) : std::vector<std::string>{"a thread"};
  }
  return result;
}

bool Judge::counts(const Outcome& outcome) const { return state_->condition().counts(outcome); }

bool Judge::can_trace(const Outcome& outcome) const { return state_->hybrids().can_trace(outcome); }

bool Judge::is_target(const Outcome& outcome) const {
  // What a twin that polls at too narrow a scope has to show is a flag that never comes.
  const auto narrows = [](const LineWeakening& each) { return each.kind == LineWeakening::Kind::scope; };
  const auto& code = state_->test().code;
  if (outcome.timed_out != 0 && code && std::ranges::any_of(code->weakenings, narrows)) return true;
  if (outcome.stop.empty()) return state_->condition().is_target(outcome);
  return outcome.trapped || (may_hang() && !state_->test().launches.empty());
}

std::string Judge::model_failure() const { return dogcat::model_failure(*state_); }

void Judge::fail_by_model(TestResult& result) const {
  result.status = Status::fail;
  result.failure = FailureKind::model;
  result.explanation = model::explain_target(*state_).text;
  result.source_lines = diagnose::annotated_lines(diagnose::violations_of(*state_));
}

bool Judge::may_deadlock() const { return dogcat::may_deadlock(*state_); }

bool Judge::may_fault() const { return dogcat::may_fault(*state_); }

bool Judge::may_hang() const { return state_->may_not_end(); }

Test Judge::aimed(Test test) const {
  if (!test.code) return test;
  auto code = std::make_shared<CompiledCode>(*test.code);
  code->racing_lines = racing_lines(*state_);
  test.code = std::move(code);
  return test;
}

std::optional<bool> Judge::target_allowed() const { return state_->target_allowed(); }

Answer Judge::answer() const { return state_->answer(); }

std::string Judge::why_no_answer() const {
  return answer() == Answer::vacuous ? state_->vacuity() : join(state_->findings().caveats, "; ");
}

bool Judge::target_sequential() const {
  return state_->target() && state_->findings().sequential.contains(*state_->target());
}

bool Judge::promises_termination() const { return state_->promises_termination(); }

std::vector<Outcome> Judge::allowed_outcomes() const { return state_->listed_outcomes(); }

std::string Judge::explain(const Outcome& outcome) const { return model::explain_outcome(*state_, outcome).text; }

}  // namespace dogcat
