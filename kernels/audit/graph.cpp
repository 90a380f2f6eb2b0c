#include "kernels/audit/graph.hpp"

#include <algorithm>
#include <array>

namespace dogcat::audit {

NodeSet Graph::after(std::span<const int> starts, const std::function<bool(int)>& stops) const {
  NodeSet seen(successors_.size());
  std::vector<int> pending{starts.begin(), starts.end()};
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    for (const int next : successors_[node]) {
      if (seen[next]) continue;
      seen[next] = true;
      if (!stops || !stops(next)) pending.push_back(next);
    }
  }
  return seen;
}

NodeSet Graph::reachable() const {
  if (successors_.empty()) return {};
  NodeSet seen = after(std::array{0});
  seen[0] = true;
  return seen;
}

// The edges that lead a depth-first search back to a node on its stack.
std::set<Graph::Edge> Graph::back_edges() const {
  if (successors_.empty()) return {};
  std::set<Edge> edges;
  NodeSet seen(successors_.size());
  NodeSet on_stack(successors_.size());
  std::vector<std::pair<int, std::size_t>> stack{{0, 0}};
  seen[0] = on_stack[0] = true;
  while (!stack.empty()) {
    const int node = stack.back().first;
    const std::size_t edge = stack.back().second++;
    if (edge == successors_[node].size()) {
      on_stack[node] = false;
      stack.pop_back();
    } else if (const int next = successors_[node][edge]; on_stack[next]) {
      edges.emplace(node, next);
    } else if (!seen[next]) {
      seen[next] = on_stack[next] = true;
      stack.emplace_back(next, 0);
    }
  }
  return edges;
}

Graph Graph::reversed() const {
  std::vector<std::vector<int>> predecessors(successors_.size());
  for (std::size_t node = 0; node < successors_.size(); ++node) {
    for (const int next : successors_[node]) predecessors[next].push_back(static_cast<int>(node));
  }
  return Graph{std::move(predecessors)};
}

// A body is what lies between a back edge's two ends. Leaving the other back edges out keeps an outer loop from leaking
// into one that can be entered in the middle.
std::vector<Graph::Loop> Graph::loops() const {
  const std::set<Edge> edges = back_edges();
  const Graph forwards = without(edges);
  const Graph backwards = reversed();
  std::vector<Loop> loops;
  for (const Edge& edge : edges) {
    const int head = edge.second;
    NodeSet body(successors_.size());
    if (edge.first != head) {
      const NodeSet below_head = forwards.after(std::array{head});
      body = backwards.after(std::array{edge.first}, [&](int node) { return !below_head[node]; });
      body &= below_head;
    }
    body[edge.first] = body[head] = true;
    loops.push_back({edge, std::move(body)});
  }
  return loops;
}

Graph Graph::without(const std::set<Edge>& edges) const {
  Graph rest = *this;
  for (const auto& [from, to] : edges) std::erase(rest.successors_[from], to);
  return rest;
}

Graph Graph::without_back_edges() const { return without(back_edges()); }

bool holds_any(const NodeSet& set, std::span<const int> nodes) {
  return std::any_of(nodes.begin(), nodes.end(), [&](int node) { return set[node]; });
}

}  // namespace dogcat::audit
