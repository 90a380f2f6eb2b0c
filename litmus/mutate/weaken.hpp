// weaken.hpp: the tests that ask the same question with a little less ordering.
#pragma once

#include <string>
#include <vector>

#include "litmus/mutate/edit.hpp"

namespace dogcat {

struct Weakening {
  Test test;           // keeps the original's name
  std::string change;  // completes "0 in 4e9; ...": "with P1's load of y relaxed"
  std::vector<Edit> edits;
};

// Every test that is one step weaker, in program order. A step takes one instruction's order or scope down the ladder,
// or drops the weakest fence, a proxy fence, a wait for completion or a whole barrier. C++ bodies have no weakenings.
[[nodiscard]] std::vector<Weakening> one_step_weakenings(const Test& test);

// Not the cluster's: it may be all that keeps a block alive while another uses its memory.
[[nodiscard]] bool can_drop_barrier(const Instruction& instruction);
// A barrier goes as a whole: threads left waiting at half of one would hang.
[[nodiscard]] std::vector<Edit> dropping_barrier(const Test& test, int barrier);

}  // namespace dogcat
