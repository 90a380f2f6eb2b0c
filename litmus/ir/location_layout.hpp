// location_layout.hpp: a test's locations in a workload's memory.
#pragma once

#include "litmus/ir/test.hpp"
#include "litmus/ir/workload.hpp"

namespace dogcat {

// Where the block stands among the blocks of its cluster, in ascending order; 0 if it is in none.
[[nodiscard]] int rank_in_cluster(const Test& test, int gpu, int cta);

// Adds the locations to `module.variables`, and fills `locations` and `probes`. The probe of a register gets only its
// size: the caller knows where the register ends up.
void lay_out_locations(const Test& test, Workload& workload);

}  // namespace dogcat
