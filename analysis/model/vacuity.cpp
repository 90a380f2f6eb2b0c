#include "analysis/model/vacuity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/model/search/enumeration.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::model {
namespace {

// Evaluates formulas in three values, over all that the test's writes could leave behind in any order whatever.
class TextualTruth {
 public:
  TextualTruth(const Program& program, const Hybrids& hybrids, const Condition& condition)
      : program_{program}, hybrids_{hybrids}, condition_{condition} {}

  // A comparison that keeps the formula from ever being `wanted`, with the one truth value that it has.
  std::optional<std::pair<const Formula*, bool>> obstacle(const Formula& formula, bool wanted) {
    if (formula.children.empty()) {
      const std::optional<bool> truth = fixed_truth(formula);
      has_open_part_ |= !truth;
      if (truth == !wanted) return std::pair{&formula, *truth};
      return std::nullopt;
    }
    if (formula.kind == Formula::Kind::negation) return obstacle(formula.children.front(), !wanted);
    std::optional<std::pair<const Formula*, bool>> first;
    bool all = true;
    for (const Formula& child : formula.children) {
      const auto found = obstacle(child, wanted);
      all &= found.has_value();
      if (!first) first = found;
    }
    const bool needs_every_child = (formula.kind == Formula::Kind::conjunction) == wanted;
    return needs_every_child || all ? first : std::nullopt;
  }

  // Some comparison met so far could go either way.
  [[nodiscard]] bool has_open_part() const { return has_open_part_; }

 private:
  [[nodiscard]] std::optional<bool> fixed_truth(const Formula& leaf) const {
    const std::optional<Observable>& observable = leaf.left.observable ? leaf.left.observable : leaf.right.observable;
    if (leaf.kind != Formula::Kind::comparison || !observable || (leaf.left.observable && leaf.right.observable)) {
      return std::nullopt;
    }
    const auto index =
        std::find(program_.observed.begin(), program_.observed.end(), *observable) - program_.observed.begin();
    Outcome outcome{.values = std::vector<Value>(program_.observed.size())};
    std::optional<bool> truth;
    for (const Value value : hybrids_.conceivable_values(static_cast<int>(index))) {
      outcome.values[index] = value;
      const bool holds = condition_.satisfies(leaf, outcome);
      if (std::exchange(truth, holds) == !holds) return std::nullopt;
    }
    return truth;
  }

  const Program& program_;
  const Hybrids& hybrids_;
  const Condition& condition_;
  bool has_open_part_ = false;
};

// "No read returns 42" is a claim of its own. It is a slip only where it keeps another part from being tested.
std::string impossible_premise(const Program& program, const Hybrids& hybrids, const Condition& condition) {
  const Test& test = program.test;
  TextualTruth truth{program, hybrids, condition};
  auto obstacle = truth.obstacle(test.condition, test.quantifier != Quantifier::forall);
  if (const auto in_filter = test.filter ? truth.obstacle(*test.filter, true) : std::nullopt) obstacle = in_filter;
  if (!obstacle || !truth.has_open_part()) return {};
  return fmt::format("{} is {} whichever write is read", print_formula(test, *obstacle->first),
                     obstacle->second ? "true" : "false");
}

bool filter_leaves_nothing(const Findings& findings, const Condition& condition) {
  try {
    Budget budget{optional_steps};
    return std::none_of(findings.allowed.begin(), findings.allowed.end(),
                        [&](const Outcome& outcome) { return condition.counts(outcome); }) &&
           std::none_of(findings.torn.begin(), findings.torn.end(),
                        [&](const Pattern& pattern) { return condition.counts_some(pattern, budget); });
  } catch (const OutOfBudget&) {
    return false;
  }
}

// The loads of an observed register, if branches lead round all of them whichever writes are read.
std::string skipped_load(const Program& program) {
  std::vector<std::vector<int>> unreached;
  for (const Observable& observable : program.observed) {
    Provenance provenance = provenance_of(program, observable);
    if (!provenance.loads.empty() && !provenance.constants.empty()) unreached.push_back(std::move(provenance.loads));
  }
  if (unreached.empty()) return {};
  Calculator calculator;
  Budget budget{optional_steps / 10};
  Enumeration enumeration{program, {.loop_bound = 2, .prune = false}, budget, calculator};
  try {
    enumeration.run([&](const Candidate& candidate) {
      for (const int event : candidate.execution.all) {
        const int site = candidate.execution.operation(event).site;
        std::erase_if(unreached, [&](const auto& loads) { return std::count(loads.begin(), loads.end(), site) > 0; });
      }
      if (candidate.is_cut()) unreached.clear();
      return !unreached.empty();
    });
  } catch (const OutOfBudget&) {
    return {};
  }
  if (unreached.empty() || enumeration.could_tear()) return {};
  const ProgramPoint& load = program.sites[unreached.front().front()];
  return fmt::format("P{} never reaches `{}`", load.thread,
                     print_instruction(program.test, load.thread, *load.instruction));
}

std::string without_digits(std::string name) {
  std::erase_if(name, [](char character) { return character >= '0' && character <= '9'; });
  return name;
}

}  // namespace

std::string find_misspelling(const Program& program) {
  if (!program.has_code) return {};
  constexpr std::size_t shortest_word = 3;
  const std::vector<Location>& locations = program.test.locations;
  std::vector<bool> read(locations.size());
  std::vector<bool> written(locations.size());
  for (const PlacedOperation* access : program.accesses) {
    if (access->can_start_acquire() || access->kind == OperationKind::read) read[access->address.location] = true;
    if (access->writes()) written[access->address.location] = true;
  }
  for (const Observable& observable : program.observed) {
    if (!observable.is_register()) read[observable.index] = true;
  }
  // The init block comes first, so the later of two names is the likelier slip.
  for (std::size_t later = 0; later < locations.size(); ++later) {
    const std::string& name = locations[later].name;
    for (std::size_t earlier = 0; earlier < later && read[later] != written[later]; ++earlier) {
      const std::string& meant = locations[earlier].name;
      if (read[earlier] == read[later] || written[earlier] == written[later] ||
          std::max(name.size(), meant.size()) < shortest_word || without_digits(name) == without_digits(meant) ||
          nearest(name, std::span{&meant, 1}).empty()) {
        continue;
      }
      return fmt::format("nothing writes '{}', and nothing reads '{}': did you mean '{}' for '{}'?",
                         written[later] ? meant : name, written[later] ? name : meant, meant, name);
    }
  }
  return {};
}

std::string why_vacuous(const Program& program, const Findings& findings, const Hybrids& hybrids,
                        const Condition& condition) {
  std::vector<std::string> reasons;
  if (findings.complete && findings.silence.empty() && filter_leaves_nothing(findings, condition)) {
    const bool finishes = !findings.allowed.empty() || !findings.torn.empty();
    reasons.emplace_back(finishes ? "the filter leaves no outcome" : "no execution finishes");
  }
  if (!program.has_code) return join(reasons, "");
  if (reasons.empty()) reasons.push_back(impossible_premise(program, hybrids, condition));
  if (reasons.front().empty() && !findings.past_limits) reasons.front() = skipped_load(program);
  reasons.push_back(find_misspelling(program));
  std::erase(reasons, "");
  return join(reasons, "; ");
}

}  // namespace dogcat::model
