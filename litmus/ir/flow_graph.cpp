#include "litmus/ir/flow_graph.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace dogcat {

FlowGraph::FlowGraph(std::span<const Instruction> code) : nodes_(code.size() + 1) {
  std::unordered_map<std::string_view, int> labels;
  for (int node = 0; node < end(); ++node) {
    if (code[node].opcode == Opcode::label) labels.emplace(code[node].label, node);
  }
  // At each node, how many more stretches of text begin than end there: those that a jump crosses, and loops.
  std::vector<int> crossings(nodes_.size() + 1);
  std::vector<int> loops(nodes_.size() + 1);
  for (int node = 0; node < end(); ++node) {
    const Instruction& instruction = code[node];
    const bool leaves = instruction.opcode == Opcode::exit || instruction.opcode == Opcode::trap;
    const auto link = [&](int next) {
      nodes_[node].successors.push_back(next);
      nodes_[next].predecessors.push_back(node);
    };
    if (instruction.guard || !(leaves || instruction.opcode == Opcode::jump)) link(node + 1);
    if (!leaves && !instruction.jumps()) continue;
    const int next = leaves ? end() : nodes_[node].target = labels.at(instruction.label);
    link(next);
    ++crossings[std::min(node + 1, next)];
    --crossings[std::max(node + 1, next)];
    if (next > node) continue;
    has_loops_ = nodes_[next].loop_head = true;
    ++loops[next];
    --loops[node + 1];
  }
  for (int node = 0, crossing = 0, depth = 0; node < end(); ++node) {
    crossing += crossings[node];
    depth += loops[node];
    nodes_[node].runs_once = crossing == 0 && !code[node].guard;
    nodes_[node].in_loop = depth > 0;
  }
}

int FlowGraph::join(int node) const {
  if (target(node) <= node || successors(node).size() < 2) return -1;
  int furthest = target(node);
  for (int inside = node + 1; inside < furthest; ++inside) {
    if (jumps_back(inside)) return -1;
    furthest = std::max(furthest, std::ranges::max(successors(inside)));
  }
  return furthest == end() || in_loop(node) != in_loop(furthest) ? -1 : furthest;
}

}  // namespace dogcat
