// witness.hpp: finds executions that end in a wanted outcome, to show the user.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/model/axioms/orders.hpp"
#include "analysis/model/search/candidate.hpp"

namespace dogcat::model {

// Picks a wanted outcome out of a class, if it holds one.
using Goal = std::function<std::optional<Outcome>(const Pattern&, Budget&)>;

[[nodiscard]] Goal goal_of(const Outcome& outcome);

// A way for the reads and the final values to give an outcome, which the axioms may or may not allow.
struct Scenario {
  Execution execution;
  std::vector<LastWrite> last_writes;
  Outcome outcome;
  std::vector<Meeting> meetings;
  std::vector<Arrival> arrivals;
};

struct Scenarios {
  std::vector<Scenario> scenarios;
  bool complete = true;  // these are all there are, with each loop taken once
};

// Up to `most` of them, unchecked; those with torn reads only if there are no others.
[[nodiscard]] Scenarios find_scenarios(const Program& program, const Goal& goal, std::size_t most);

// A scenario that satisfies the axioms.
struct Witness {
  Scenario scenario;
  Precedence coherence_order;
  Precedence communication;  // with program order
  std::vector<Synchronization> synchronizations;
  Precedence base_causality;
};

using ScenarioFilter = std::function<bool(const Scenario&, Budget&)>;

// Nothing if there is none, or the search runs out of budget.
[[nodiscard]] std::optional<Witness> find_witness(const Program& program, const Goal& goal,
                                                  const ScenarioFilter& suits = {});

}  // namespace dogcat::model
