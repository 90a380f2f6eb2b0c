#include "analysis/model/verdicts.hpp"

#include <algorithm>
#include <utility>

#include "analysis/model/exploration/exploration.hpp"
#include "analysis/model/vacuity.hpp"

namespace dogcat::model {
namespace {

constexpr std::size_t most_listed_hybrids = 32;

// C++ promises only "one or more" instructions for a volatile access. Up to 64 bits, compilers make it one
// `.volatile`; of 128 they make vectors or pieces, and a store that is not volatile at all.
Test as_its_language_promises(Test test) {
  if (test.spelling == Spelling::ptx) return test;
  for (Thread& thread : test.threads) {
    for (Instruction& step : thread.code) {
      const bool is_wide = step.accesses_memory() && !step.updates() && step.type.bytes > 8;
      if (is_wide && step.order == Order::volatile_ && !thread.placement.host) step.order = Order::weak;
    }
  }
  return test;
}

}  // namespace

Verdicts::Verdicts(Test test, Depth depth)
    : test_{as_its_language_promises(std::move(test))},
      program_{test_},
      findings_{check(program_, depth)},
      hybrids_{program_, findings_},
      condition_{program_, findings_, hybrids_} {
  finish(depth);
}

Verdicts::Verdicts(Test test, const PastLimits& /*refusal*/)
    : test_{std::move(test)},
      program_{test_},
      findings_{
          .silence = "the test is too big for the checker", .past_limits = true, .complete = false, .decisive = false},
      hybrids_{program_, findings_},
      condition_{program_, findings_, hybrids_} {
  finish(Depth::everything);
}

void Verdicts::finish(Depth depth) {
  names_.reserve(program_.observed.size());
  for (const Observable& observable : program_.observed) names_.push_back(name_of(test_, observable));
  find_target();
  if (!target_ && depth == Depth::everything) vacuity_ = why_vacuous(program_, findings_, hybrids_, condition_);
}

void Verdicts::find_target() {
  for (const std::set<Outcome>* outcomes : {&findings_.sequential, &findings_.allowed}) {
    for (const Outcome& outcome : *outcomes) {
      if (!condition_.is_target(outcome)) continue;
      target_ = outcome;
      return;
    }
  }
  try {
    Budget budget{optional_steps};
    for (const Pattern& pattern : findings_.torn) {
      target_ = condition_.find_target(pattern, budget);
      if (target_) return;
    }
  } catch (const OutOfBudget&) {
    findings_.decisive = false;
    findings_.caveats.emplace_back("the condition was not tried on every class of torn values");
  }
}

bool Verdicts::is_allowed(const Outcome& outcome) const {
  return findings_.allowed.contains(outcome) ||
         std::any_of(findings_.torn.begin(), findings_.torn.end(),
                     [&](const Pattern& pattern) { return matches(pattern, outcome.values); });
}

Verdict Verdicts::verdict(const Outcome& outcome) const {
  const bool has_say = outcome.timed_out == 0 && findings_.silence.empty() && !findings_.undefined.contains(outcome);
  if (has_say && findings_.sequential.contains(outcome)) return Verdict::sequential;
  if (has_say && is_allowed(outcome)) return Verdict::weak;
  if (findings_.doubt.empty() && hybrids_.find_unwritten(outcome) >= 0) return Verdict::forbidden;
  const bool is_sure = has_say && findings_.complete && !findings_.met_unusual_float;
  return is_sure && !findings_.open.contains(outcome) ? Verdict::forbidden : Verdict::unspecified;
}

OutcomeResult Verdicts::grade(const Outcome& outcome) const {
  OutcomeResult result{.verdict = verdict(outcome), .hybrids = hybrids_.find(outcome)};
  result.hybrid = !result.hybrids.empty();
  result.matches_condition = condition_.counts(outcome) && condition_.satisfies(test_.condition, outcome);
  result.state.reserve(names_.size());
  for (std::size_t index = 0; index < names_.size(); ++index) {
    result.state.emplace_back(names_[index],
                              format_value(outcome.values[index], type_of(test_, program_.observed[index])));
  }
  if (outcome.timed_out != 0) {
    for (int thread = 0; thread < program_.threads(); ++thread) {
      if (((outcome.timed_out >> thread) & 1) != 0) result.timed_out.push_back("P" + std::to_string(thread));
    }
    result.words = test_.timeout_words;
    return result;
  }
  const auto name = std::find_if(test_.outcome_names.begin(), test_.outcome_names.end(),
                                 [&](const OutcomeName& one) { return condition_.satisfies(one.formula, outcome); });
  if (name != test_.outcome_names.end()) result.words = name->words;
  return result;
}

bool Verdicts::has_open_target() const {
  return std::any_of(findings_.open.begin(), findings_.open.end(),
                     [&](const Outcome& outcome) { return condition_.is_target(outcome); });
}

Answer Verdicts::answer() const {
  if (target_) return Answer::allowed;
  if (has_open_target()) return Answer::unspecified;
  if (!vacuity_.empty()) return Answer::vacuous;
  if (findings_.past_limits) return Answer::unchecked;
  if (!findings_.silence.empty() || (!findings_.doubt.empty() && !findings_.decisive)) return Answer::unspecified;
  return findings_.decisive ? Answer::forbidden : Answer::undecided;
}

std::optional<bool> Verdicts::target_allowed() const {
  if (!findings_.silence.empty() || (!target_ && (!findings_.decisive || has_open_target()))) return std::nullopt;
  return target_.has_value();
}

std::optional<bool> Verdicts::condition_holds() const {
  if (!target_ && !target_allowed()) return std::nullopt;
  return target_.has_value() == (test_.quantifier == Quantifier::exists);
}

bool Verdicts::may_not_end() const {
  return findings_.liveness == Liveness::may_hang || !findings_.blind_spins.empty() ||
         (findings_.exploration && !findings_.exploration->unpromised_waits.empty());
}

std::vector<Outcome> Verdicts::listed_outcomes() const {
  std::vector<Outcome> listed{findings_.allowed.begin(), findings_.allowed.end()};
  if (findings_.torn.empty() && listed.size() <= most_listed_hybrids) return listed;
  std::vector<Outcome> whole = listed;
  std::erase_if(whole, [&](const Outcome& outcome) {
    return !findings_.sequential.contains(outcome) && !hybrids_.find(outcome).empty();
  });
  return findings_.torn.empty() && listed.size() - whole.size() <= most_listed_hybrids ? listed : whole;
}

}  // namespace dogcat::model
