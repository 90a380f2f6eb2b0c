#include "litmus/ir/outcome.hpp"

#include <algorithm>
#include <stdexcept>

namespace dogcat {
namespace {

void collect(const Formula& formula, std::vector<Observable>& found) {
  if (formula.kind == Formula::Kind::comparison) {
    if (formula.left.observable) found.push_back(*formula.left.observable);
    if (formula.right.observable) found.push_back(*formula.right.observable);
  }
  found.insert(found.end(), formula.parts.begin(), formula.parts.end());
  for (const Formula& child : formula.children) collect(child, found);
}

bool evaluate_comparison(const Formula& formula, const Test& test, std::span<const Observable> order,
                         const Outcome& outcome) {
  const Type type = comparison_type(test, formula);
  const auto value_of = [&](const Term& term) {
    if (!term.observable) return term.constant;
    const auto found = std::find(order.begin(), order.end(), *term.observable);
    if (found == order.end()) throw std::logic_error{"a formula names a value that the outcome does not hold"};
    return convert(outcome.values.at(found - order.begin()), type_of(test, *term.observable), type);
  };
  return compare(formula.relation, type, value_of(formula.left), value_of(formula.right));
}

}  // namespace

std::vector<Observable> observables(const Test& test) {
  std::vector<Observable> found = test.also_observed;
  collect(test.condition, found);
  if (test.filter) collect(*test.filter, found);
  for (const OutcomeName& name : test.outcome_names) collect(name.formula, found);
  std::sort(found.begin(), found.end(), [](const Observable& left, const Observable& right) {
    return left.is_register() != right.is_register() ? left.is_register() : left < right;
  });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

Type type_of(const Test& test, const Observable& observable) {
  return observable.is_register() ? test.threads.at(observable.thread).registers.at(observable.index).type
                                  : test.locations.at(observable.index).type;
}

Type comparison_type(const Test& test, const Formula& comparison) {
  std::optional<Type> widest;
  for (const Term* term : {&comparison.left, &comparison.right}) {
    if (!term->observable) continue;
    const Type type = type_of(test, *term->observable);
    if (!widest || type.bytes > widest->bytes) widest = type;
  }
  return widest.value_or(Type{});
}

std::string name_of(const Test& test, const Observable& observable) {
  if (observable.is_register()) {
    return "P" + std::to_string(observable.thread) + ":" +
           test.threads.at(observable.thread).registers.at(observable.index).name;
  }
  const Location& location = test.locations.at(observable.index);
  return location.count == 1 ? location.name : location.name + "[" + std::to_string(observable.element) + "]";
}

std::vector<std::string> thread_names(std::uint32_t threads) {
  std::vector<std::string> names;
  for (int thread = 0; thread < max_threads; ++thread) {
    if (((threads >> thread) & 1) != 0) names.push_back("P" + std::to_string(thread));
  }
  return names;
}

bool evaluate(const Formula& formula, const Test& test, std::span<const Observable> order, const Outcome& outcome,
              const HybridPredicate& is_hybrid) {
  const auto holds = [&](const Formula& child) { return evaluate(child, test, order, outcome, is_hybrid); };
  switch (formula.kind) {
    case Formula::Kind::comparison: return evaluate_comparison(formula, test, order, outcome);
    case Formula::Kind::hybrid: return is_hybrid(formula.parts);
    case Formula::Kind::negation: return !holds(formula.children.at(0));
    case Formula::Kind::conjunction: return std::all_of(formula.children.begin(), formula.children.end(), holds);
    case Formula::Kind::disjunction: return std::any_of(formula.children.begin(), formula.children.end(), holds);
  }
  return false;
}

}  // namespace dogcat
