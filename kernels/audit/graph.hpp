// graph.hpp: paths between numbered instructions, a kernel's or those of a test's FlowGraph. Node 0 is the entry.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <utility>
#include <valarray>
#include <vector>

namespace dogcat::audit {

using NodeSet = std::valarray<bool>;  // std::vector<bool> is slow here, where little is inlined

class Graph {
 public:
  using Edge = std::pair<int, int>;
  struct Loop {
    Edge back_edge;
    NodeSet body;
  };

  explicit Graph(std::vector<std::vector<int>> successors) : successors_{std::move(successors)} {}

  // The nodes that a path of at least one edge leads to. A path ends at a node where `stops` holds.
  [[nodiscard]] NodeSet after(std::span<const int> starts, const std::function<bool(int)>& stops = {}) const;
  [[nodiscard]] NodeSet reachable() const;
  [[nodiscard]] std::vector<Loop> loops() const;
  [[nodiscard]] Graph without(const std::set<Edge>& edges) const;
  [[nodiscard]] Graph without_back_edges() const;

 private:
  [[nodiscard]] std::set<Edge> back_edges() const;
  [[nodiscard]] Graph reversed() const;

  std::vector<std::vector<int>> successors_;
};

[[nodiscard]] bool holds_any(const NodeSet& set, std::span<const int> nodes);

}  // namespace dogcat::audit
