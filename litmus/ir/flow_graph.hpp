// flow_graph.hpp: where control can go in one thread's code. The only place that resolves labels and finds loops.
#pragma once

#include <span>
#include <vector>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

// Nodes are the instructions' indices, and end(), at which the thread has finished.
class FlowGraph {
 public:
  FlowGraph() = default;
  explicit FlowGraph(std::span<const Instruction> code);

  [[nodiscard]] int end() const { return static_cast<int>(nodes_.size()) - 1; }
  // The label that a jump or branch leads to; negative for any other instruction.
  [[nodiscard]] int target(int node) const { return nodes_[node].target; }
  [[nodiscard]] const std::vector<int>& successors(int node) const { return nodes_[node].successors; }
  [[nodiscard]] const std::vector<int>& predecessors(int node) const { return nodes_[node].predecessors; }

  // The first node that every way on from a forward branch passes; negative if one may loop or end first.
  [[nodiscard]] int join(int node) const;

  // A loop is the text from a label to a later jump back to it. Every cycle passes through the head of one.
  [[nodiscard]] bool jumps_back(int node) const { return target(node) >= 0 && target(node) < node; }
  [[nodiscard]] bool is_loop_head(int node) const { return nodes_[node].loop_head; }
  [[nodiscard]] bool in_loop(int node) const { return nodes_[node].in_loop; }
  [[nodiscard]] bool has_loops() const { return has_loops_; }
  // No guard, jump or exit can skip or repeat the instruction.
  [[nodiscard]] bool runs_once(int node) const { return nodes_[node].runs_once; }

 private:
  struct Node {
    int target = -1;
    bool loop_head = false;
    bool in_loop = false;
    bool runs_once = true;
    std::vector<int> successors;
    std::vector<int> predecessors;
  };

  std::vector<Node> nodes_{1};
  bool has_loops_ = false;
};

}  // namespace dogcat
