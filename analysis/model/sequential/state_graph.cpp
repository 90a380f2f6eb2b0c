#include "analysis/model/sequential/state_graph.hpp"

#include <algorithm>
#include <utility>

namespace dogcat::model {
namespace {

// Tarjan's algorithm, without recursion. Names each state's strongly connected component by one of its states.
std::vector<int> find_components(const StateGraph& graph) {
  const int size = static_cast<int>(graph.states.size());
  std::vector<int> component(size, -1);
  std::vector<int> number(size, 0);
  std::vector<int> lowest(size, 0);
  std::vector<int> unassigned;
  std::vector<std::pair<int, std::size_t>> path;
  int numbered = 0;
  const auto enter = [&](int state) {
    number[state] = lowest[state] = ++numbered;
    unassigned.push_back(state);
    path.emplace_back(state, 0);
  };
  for (int root = 0; root < size; ++root) {
    if (number[root] == 0) enter(root);
    while (!path.empty()) {
      const auto [state, edge] = path.back();
      if (edge < graph.states[state].edges.size()) {
        const int next = graph.states[state].edges[edge].to;
        if (number[next] == 0) {
          enter(next);
          continue;
        }
        if (component[next] < 0) lowest[state] = std::min(lowest[state], lowest[next]);
        ++path.back().second;
        continue;
      }
      path.pop_back();
      while (lowest[state] == number[state] && component[state] < 0) {
        component[unassigned.back()] = state;
        unassigned.pop_back();
      }
    }
  }
  return component;
}

}  // namespace

std::optional<int> find_fair_cycle(const StateGraph& graph) {
  const std::vector<int> component = find_components(graph);
  std::vector<ThreadSet> moving(graph.states.size());
  for (std::size_t state = 0; state < graph.states.size(); ++state) {
    for (const StateGraph::Edge& edge : graph.states[state].edges) {
      if (component[edge.to] == component[state]) moving[component[state]] |= thread_bit(edge.thread);
    }
  }
  // A thread that does not move within a component is able in all its states or in none.
  for (int state = 0; state < std::ssize(graph.states); ++state) {
    if (moving[state] != 0 && (graph.states[state].able & ~moving[state]) == 0) return state;
  }
  return std::nullopt;
}

}  // namespace dogcat::model
