// state_graph.hpp: the states of a machine that runs a test, and the search for a fair cycle among them.
#pragma once

#include <optional>
#include <vector>

#include "analysis/model/barrier.hpp"

namespace dogcat::model {

struct StateGraph {
  struct Edge {
    int to = 0;
    int thread = 0;
  };
  struct State {
    ThreadSet able = 0;  // the threads that fair scheduling must let move
    std::vector<Edge> edges;
  };
  std::vector<State> states;
};

// A state on a cycle in which every thread that can move does.
[[nodiscard]] std::optional<int> find_fair_cycle(const StateGraph& graph);

}  // namespace dogcat::model
