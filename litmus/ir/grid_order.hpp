// grid_order.hpp: which of a test's grids wait for which.
#pragma once

#include <span>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

// One for each launch; or for each grid that the threads name, by its number and then by its GPU.
[[nodiscard]] std::vector<Submission> submissions_of(const Test& test);
// A thread's place among them; negative for a host thread.
[[nodiscard]] int submission_of(const Test& test, int thread);

// The earlier grids that one waits for. Those of different GPUs never wait for each other.
struct Prerequisites {
  std::vector<int> before_start;  // these have ended when it starts
  // Of a dependent launch, the others of its stream. They have ended when `griddepcontrol.wait` returns, and it may
  // start once the last has run `griddepcontrol.launch_dependents` in each block that has not ended.
  std::vector<int> before_wait;
};
[[nodiscard]] Prerequisites prerequisites_of(std::span<const Submission> submissions, int index);

// Each grid starts when the one before it has ended.
[[nodiscard]] bool is_serial(std::span<const Submission> submissions);
// Some GPU runs more than one grid.
[[nodiscard]] bool shares_a_gpu(std::span<const Submission> submissions);

// Of a location in global memory: the GPU that it names, or else the test's first.
[[nodiscard]] int gpu_holding(const Test& test, const Location& location);

}  // namespace dogcat
