// refutation.hpp: why the axioms rule a scenario out.
#pragma once

#include <string>
#include <vector>

#include "analysis/explain/diagram.hpp"
#include "analysis/model/search/witness.hpp"

namespace dogcat::model {

// What goes wrong under one choice of the orders that an execution is free to choose.
struct Contradiction {
  std::string axiom;
  Chain chain;
  std::string conclusion;
};

struct Refutation {
  std::vector<Contradiction> cases;
  bool complete = true;  // false if there are more than `most`
};

// The scenarios that go wrong in the fewest places: they show what matters, and no more. Keeps their order.
[[nodiscard]] std::vector<const Scenario*> nearest_misses(const std::vector<Scenario>& scenarios);

[[nodiscard]] Refutation refute(const Scenario& scenario, std::size_t most);

}  // namespace dogcat::model
