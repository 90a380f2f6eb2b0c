// loops.hpp: which of a thread's loops are waits. Only a wait can hang: a loop that counts may just be long.
#pragma once

#include <vector>

#include "litmus/ir/flow_graph.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

// The text from a label to the last jump back to it.
struct Loop {
  int head = 0;
  int tail = 0;
  // Its turns change nothing that could end it or another thread's loop, so only another thread can end it.
  bool waits = false;

  [[nodiscard]] bool holds(int node) const { return node >= head && node <= tail; }
};

// In the order of their heads.
[[nodiscard]] std::vector<Loop> find_loops(const Test& test, int thread);

// Whether the thread has a loop that can run out of turns.
[[nodiscard]] bool can_time_out(const Thread& thread);

}  // namespace dogcat
