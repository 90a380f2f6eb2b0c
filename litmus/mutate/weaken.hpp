// weaken.hpp: the tests that ask the same question with a little less ordering.
#pragma once

#include <string>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

struct Weakening {
  Test test;           // keeps the original's name
  std::string change;  // completes "0 in 4e9; ...": "with P1's load of y relaxed"
};

// Every test that is one step weaker, in program order. A step lowers one instruction's order (a fence from sc to
// acq_rel to nothing; an access from acq_rel to acquire or release, to relaxed, to weak), narrows its scope to the next
// one, or drops a proxy fence or a whole barrier. C++ bodies have no weakenings.
[[nodiscard]] std::vector<Weakening> one_step_weakenings(const Test& test);

}  // namespace dogcat
