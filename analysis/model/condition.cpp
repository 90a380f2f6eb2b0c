#include "analysis/model/condition.hpp"

#include <algorithm>

namespace dogcat::model {
namespace {

constexpr double largest_mix_tried_whole = 16;

}  // namespace

Condition::Condition(const Program& program, const Findings& findings, const Hybrids& hybrids)
    : program_{program}, findings_{findings}, hybrids_{hybrids}, untyped_{is_untyped(program)} {
  collect_constants(program.test.condition);
  if (program.test.filter) collect_constants(*program.test.filter);
}

void Condition::collect_constants(const Formula& formula) {
  for (const Formula& child : formula.children) collect_constants(child);
  if (formula.kind != Formula::Kind::comparison) return;
  compares_observables_ |= formula.left.observable && formula.right.observable;
  for (const Term& term : {formula.left, formula.right}) {
    if (!term.observable) constants_.push_back(term.constant);
  }
}

bool Condition::satisfies(const Formula& formula, const Outcome& outcome) const {
  return evaluate(formula, program_.test, program_.observed, outcome,
                  [&](std::span<const Observable> parts) { return hybrids_.is_hybrid(parts, outcome); });
}

bool Condition::counts(const Outcome& outcome) const {
  return outcome.timed_out == 0 && (!program_.test.filter || satisfies(*program_.test.filter, outcome));
}

bool Condition::is_target(const Outcome& outcome) const {
  const Test& test = program_.test;
  return counts(outcome) && satisfies(test.condition, outcome) == (test.quantifier != Quantifier::forall);
}

std::vector<Value> Condition::values_to_try(const Pattern& pattern, int index) const {
  const Mix& mix = pattern[index];
  if (!untyped_ && mix.size() <= largest_mix_tried_whole) return mix.members();
  std::vector<Value> wanted = mix.samples();
  if (untyped_) {
    wanted.clear();
    for (const Outcome& whole : findings_.allowed) wanted.push_back(whole.values[index]);
  }
  wanted.insert(wanted.end(), constants_.begin(), constants_.end());
  for (const Mix& other : pattern) {
    if (!compares_observables_ || untyped_) break;
    for (const Value value : other.samples()) wanted.push_back(value);
  }
  std::vector<Value> values;
  for (const Value value : wanted) {
    if (mix.has(value) && std::find(values.begin(), values.end(), value) == values.end()) values.push_back(value);
  }
  return values;
}

// The formula's truth, if the first `assigned` values settle it.
std::optional<bool> Condition::decide(const Formula& formula, const Outcome& outcome, int assigned) const {
  const auto is_assigned = [&](const std::optional<Observable>& observable) {
    const auto end = program_.observed.begin() + assigned;
    return !observable || std::find(program_.observed.begin(), end, *observable) != end;
  };
  if (formula.children.empty()) {
    if (!is_assigned(formula.left.observable) || !is_assigned(formula.right.observable) ||
        !std::all_of(formula.parts.begin(), formula.parts.end(), is_assigned)) {
      return std::nullopt;
    }
    return satisfies(formula, outcome);
  }
  if (formula.kind == Formula::Kind::negation) {
    const std::optional<bool> inner = decide(formula.children.front(), outcome, assigned);
    return inner ? std::optional{!*inner} : std::nullopt;
  }
  const bool decisive = formula.kind == Formula::Kind::disjunction;
  std::optional<bool> result = !decisive;
  for (const Formula& child : formula.children) {
    const std::optional<bool> truth = decide(child, outcome, assigned);
    if (truth == decisive) return decisive;
    if (!truth) result.reset();
  }
  return result;
}

bool Condition::search(Wanted wanted, const std::vector<std::vector<Value>>& values, Outcome& outcome, int assigned,
                       Budget& budget) const {
  const Test& test = program_.test;
  budget.spend(20 + 4 * (std::ssize(constants_) + std::ssize(values)));
  if (assigned == std::ssize(values)) return wanted == Wanted::target ? is_target(outcome) : counts(outcome);
  if (wanted == Wanted::target &&
      decide(test.condition, outcome, assigned) == (test.quantifier == Quantifier::forall)) {
    return false;
  }
  if (test.filter && decide(*test.filter, outcome, assigned) == false) return false;
  for (const Value value : values[assigned]) {
    outcome.values[assigned] = value;
    if (search(wanted, values, outcome, assigned + 1, budget)) return true;
  }
  return false;
}

std::optional<Outcome> Condition::find_target(const Pattern& pattern, Budget& budget) const {
  return find(Wanted::target, pattern, budget);
}

bool Condition::counts_some(const Pattern& pattern, Budget& budget) const {
  return find(Wanted::any_counted, pattern, budget).has_value();
}

std::optional<Outcome> Condition::find(Wanted wanted, const Pattern& pattern, Budget& budget) const {
  std::vector<std::vector<Value>> values;
  values.reserve(pattern.size());
  if (untyped_) budget.spend(std::ssize(pattern) * std::ssize(findings_.allowed));
  for (int index = 0; index < std::ssize(pattern); ++index) values.push_back(values_to_try(pattern, index));
  Outcome outcome{.values = std::vector<Value>(pattern.size())};
  if (!search(wanted, values, outcome, 0, budget)) return std::nullopt;
  return outcome;
}

}  // namespace dogcat::model
