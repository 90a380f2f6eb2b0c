#include "analysis/model/axioms/orders.hpp"

namespace dogcat::model {

CoherenceSearch::CoherenceSearch(const Execution& execution, const Causality& causality, int region, Budget& budget,
                                 std::span<const LastWrite> last)
    : CoherenceSearch{{execution, causality, region}, budget, last} {
  region_ = region;
}

CoherenceSearch::CoherenceSearch(RegionView view, Budget& budget, std::span<const LastWrite> last)
    : view_{std::move(view)}, budget_{budget}, last_{last} {
  budget_.spend(view_.execution.size() + view_.accesses.count() * (1 + view_.accesses.count() / 2) +
                std::ssize(view_.strong_groups));
}

Finding CoherenceSearch::violation(const Precedence& co) const {
  const int accesses = view_.accesses.count();
  budget_.spend(4 + accesses * (2 + accesses / 4) + std::ssize(view_.strong_groups));
  for (const auto axiom : {causality, coherence, atomicity, sc_per_location}) {
    if (const Finding finding = axiom(view_, co)) return finding;
  }
  return overwritten_last(co);
}

Finding CoherenceSearch::overwritten_last(const Precedence& co) const {
  for (const LastWrite& last : last_) {
    for (const int write : view_.writes - last.excused) {
      if (view_.execution.operation(write).covers(last.cell) && co.has(last.write, write)) {
        return Violation{.rule = Rule::not_last, .write = last.write, .other = write};
      }
    }
  }
  return std::nullopt;
}

std::vector<std::pair<int, int>> CoherenceSearch::open_pairs(const Precedence& co) const {
  std::vector<std::pair<int, int>> pairs;
  for (const int write : view_.writes) {
    for (const int other : (view_.writes & view_.execution.events[write].morally_strong) - co.before(write)) {
      if (other < write && !co.has(write, other)) pairs.emplace_back(other, write);
    }
  }
  return pairs;
}

Precedence CoherenceSearch::with(Precedence co, int first, int second) const {
  co.add_transitively(EventSet::of(first), second, view_.writes);
  return co;
}

std::optional<Precedence> CoherenceSearch::forced_order() const {
  Precedence co = least_coherence_order(view_);
  // A shortcut for long chains of atomics: the other way round, each such pair would be a cycle per location.
  for (const auto& [read, write, cell] : view_.reads_from) {
    if (view_.writes.has(read) && view_.execution.morally_strong(read, write)) co = with(std::move(co), write, read);
  }
  if (violation(co)) return std::nullopt;
  for (const auto& [one, other] : open_pairs(co)) {
    if (co.relates(one, other)) continue;
    Precedence forward = with(co, one, other);
    Precedence backward = with(co, other, one);
    const bool forward_fails = violation(forward).has_value();
    const bool backward_fails = violation(backward).has_value();
    if (forward_fails && backward_fails) return std::nullopt;
    if (forward_fails) co = std::move(backward);
    if (backward_fails) co = std::move(forward);
  }
  return co;
}

std::optional<Precedence> CoherenceSearch::complete(const Precedence& co) const {
  const auto pairs = open_pairs(co);
  if (pairs.empty()) return co;
  const auto [one, other] = pairs.front();
  for (const Precedence& extended : {with(co, one, other), with(co, other, one)}) {
    if (violation(extended)) continue;
    if (auto order = complete(extended)) return order;
  }
  return std::nullopt;
}

std::optional<Precedence> CoherenceSearch::find_order() const {
  const std::optional<Precedence> forced = forced_order();
  return forced ? complete(*forced) : std::nullopt;
}

Survivors CoherenceSearch::survivors(const Precedence& co) const {
  const Program& program = *view_.execution.program;
  Survivors result;
  for (int cell = program.regions[region_].first_cell; cell < program.regions[region_].end_cell; ++cell) {
    if (!program.cells[cell].observed) continue;
    const EventSet writes = view_.execution.writes_to(cell);
    EventSet last = writes | EventSet::of(initial_write);
    for (const int write : writes) last = last - co.before(write);
    result.push_back(last);
  }
  return result;
}

// Spares the n! orders of n morally strong stores, of which only the last one shows.
bool CoherenceSearch::can_add_nothing(const Survivors& bound, const std::set<Survivors>& found) const {
  if (found.contains(bound)) return true;
  if (bound.size() != 1) return false;
  for (const int write : bound.front()) {
    const EventSet racing = bound.front().without(write) - view_.execution.events[write].morally_strong;
    if (racing.any() || !found.contains({EventSet::of(write)})) return false;
  }
  return true;
}

void CoherenceSearch::collect_survivors(const Precedence& co, std::set<Survivors>& found) const {
  Survivors bound = survivors(co);
  if (can_add_nothing(bound, found)) return;
  const auto pairs = open_pairs(co);
  if (pairs.empty()) {
    budget_.spend(16 * std::ssize(bound));
    found.insert(std::move(bound));
    return;
  }
  const auto [one, other] = pairs.front();
  for (const Precedence& extended : {with(co, one, other), with(co, other, one)}) {
    if (!violation(extended)) collect_survivors(extended, found);
  }
}

std::set<Survivors> CoherenceSearch::all_survivors() const {
  std::set<Survivors> found;
  if (const auto forced = forced_order()) collect_survivors(*forced, found);
  return found;
}

bool has_coherence_order(const Execution& execution, const Causality& causality, Budget& budget,
                         std::span<const LastWrite> last) {
  for (int region = 0; region < std::ssize(execution.program->regions); ++region) {
    if (!CoherenceSearch{execution, causality, region, budget, last}.find_order()) return false;
  }
  return true;
}

void for_each_fence_order(const Execution& execution, const Causality& causality, const FenceOrderVisitor& visit) {
  const auto open = fence_sc(execution, causality);
  if (!visit(causality, !open) || !open) return;
  for_each_fence_order(execution, causality.with_fence_order(open->first, open->second), visit);
  for_each_fence_order(execution, causality.with_fence_order(open->second, open->first), visit);
}

}  // namespace dogcat::model
