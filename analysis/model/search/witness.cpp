#include "analysis/model/search/witness.hpp"

#include <utility>

#include "analysis/model/search/enumeration.hpp"

namespace dogcat::model {
namespace {

// Returns whether to go on.
using ScenarioVisitor = std::function<bool(Scenario)>;

// Tries each choice of last writes for the observed cells of a finished candidate.
class Endings {
 public:
  Endings(const Candidate& candidate, bool tear, const Goal& goal, Budget& budget, const ScenarioVisitor& visit)
      : candidate_{candidate}, tear_{tear}, goal_{goal}, budget_{budget}, visit_{visit} {}

  bool choose_from(int cell) {
    const std::vector<Cell>& cells = candidate_.execution.program->cells;
    while (cell < std::ssize(cells) && !cells[cell].observed) ++cell;
    if (cell == std::ssize(cells)) return offer();
    const EventSet writes = candidate_.execution.writes_to(cell) | EventSet::of(initial_write);
    for (const int write : writes) {
      if (!choose(cell, EventSet::of(write))) return false;
    }
    return !tear_ || choose_mixes(cell, {}, writes);
  }

 private:
  bool choose_mixes(int cell, EventSet chosen, EventSet rest) {
    for (const int write : rest) {
      rest = rest.without(write);
      const EventSet writes = chosen | EventSet::of(write);
      if ((chosen.any() && !choose(cell, writes)) || !choose_mixes(cell, writes, rest)) return false;
    }
    return true;
  }

  bool choose(int cell, EventSet writes) {
    cells_.push_back(cell);
    chosen_.push_back(writes);
    const bool go_on = choose_from(cell + 1);
    cells_.pop_back();
    chosen_.pop_back();
    return go_on;
  }

  bool offer() {
    budget_.spend(40 + 16 * std::ssize(candidate_.execution.program->observed));
    std::optional<Outcome> outcome = goal_(final_values(candidate_, chosen_), budget_);
    if (!outcome) return true;
    Scenario scenario{.execution = candidate_.execution,
                      .outcome = std::move(*outcome),
                      .meetings = candidate_.meetings,
                      .arrivals = candidate_.arrivals};
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      for (const int write : chosen_[index]) scenario.last_writes.push_back({write, cells_[index]});
    }
    return visit_(std::move(scenario));
  }

  const Candidate& candidate_;
  bool tear_;
  const Goal& goal_;
  Budget& budget_;
  const ScenarioVisitor& visit_;
  std::vector<int> cells_;
  std::vector<EventSet> chosen_;
};

void for_each_scenario(const Program& program, EnumerationOptions options, const Goal& goal, Budget& budget,
                       const ScenarioVisitor& visit) {
  Calculator calculator;
  Enumeration{program, options, budget, calculator}.run([&](const Candidate& candidate) {
    return !candidate.all_finished() || Endings{candidate, options.tear, goal, budget, visit}.choose_from(0);
  });
}

// Simple executions first, as they make the clearest explanations.
std::vector<EnumerationOptions> search_plan(const Program& program, bool prune, int largest_bound) {
  std::vector<EnumerationOptions> plan;
  for (int bound = 1; bound <= (program.has_loops ? largest_bound : 1); bound *= 2) {
    plan.push_back({bound, false, prune});
    plan.push_back({bound, true, prune});
  }
  return plan;
}

std::optional<Witness> justify(const Scenario& scenario, Budget& budget) {
  const Execution& execution = scenario.execution;
  std::optional<Witness> witness;
  for_each_fence_order(execution, Causality{execution}, [&](const Causality& causality, bool complete) {
    if (witness || !has_coherence_order(execution, causality, budget, scenario.last_writes)) return false;
    if (!complete) return true;
    witness = {scenario, Precedence{execution.size()}, Precedence{execution.size()}, causality.synchronizations(),
               causality.base()};
    for (int region = 0; region < std::ssize(execution.program->regions); ++region) {
      const CoherenceSearch search{execution, causality, region, budget, scenario.last_writes};
      const Precedence co = search.find_order().value();
      const Precedence communication = program_and_communication_order(search.view(), co);
      for (const int event : search.view().accesses) {
        witness->coherence_order.add(co.before(event), event);
        witness->communication.add(communication.before(event), event);
      }
    }
    return false;
  });
  return witness;
}

}  // namespace

Goal goal_of(const Outcome& outcome) {
  return [outcome](const Pattern& pattern, Budget& /*budget*/) {
    return matches(pattern, outcome.values) ? std::optional{outcome} : std::nullopt;
  };
}

Scenarios find_scenarios(const Program& program, const Goal& goal, std::size_t most) {
  constexpr int largest_bound = 8;
  Scenarios found;
  Budget budget{optional_steps};
  try {
    for (const EnumerationOptions& options : search_plan(program, false, largest_bound)) {
      for_each_scenario(program, options, goal, budget, [&](Scenario scenario) {
        found.complete = found.scenarios.size() < most;
        if (found.complete) found.scenarios.push_back(std::move(scenario));
        return found.complete;
      });
      if (!found.scenarios.empty()) break;
    }
  } catch (const OutOfBudget&) {
    found.complete = false;
  }
  return found;
}

std::optional<Witness> find_witness(const Program& program, const Goal& goal, const ScenarioFilter& suits) {
  std::optional<Witness> witness;
  Budget budget{essential_steps};
  try {
    for (const EnumerationOptions& options : search_plan(program, true, max_events)) {
      for_each_scenario(program, options, goal, budget, [&](const Scenario& scenario) {
        if (!suits || suits(scenario, budget)) witness = justify(scenario, budget);
        return !witness;
      });
      if (witness) break;
    }
  } catch (const OutOfBudget&) {
    return std::nullopt;
  }
  return witness;
}

}  // namespace dogcat::model
