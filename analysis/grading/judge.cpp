#include "analysis/grading/judge.hpp"

#include "analysis/explain/explanation.hpp"
#include "analysis/model/verdicts.hpp"
#include "litmus/support/text.hpp"

namespace dogcat {

struct Judge::State : model::Verdicts {
  using Verdicts::Verdicts;
};

Judge::Judge(const Test& test) {
  try {
    state_ = std::make_shared<const State>(test);
  } catch (const model::PastLimits& refusal) {
    state_ = std::make_shared<const State>(test, refusal);
  }
}

OutcomeResult Judge::grade(const Outcome& outcome) const { return state_->grade(outcome); }

bool Judge::counts(const Outcome& outcome) const { return state_->condition().counts(outcome); }

bool Judge::can_trace(const Outcome& outcome) const { return state_->hybrids().can_trace(outcome); }

bool Judge::is_target(const Outcome& outcome) const { return state_->condition().is_target(outcome); }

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
