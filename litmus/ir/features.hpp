// features.hpp: whether a table keeps to the part of PTX that the simpler tools understand.
#pragma once

#include <string_view>

#include "litmus/ir/test.hpp"

namespace dogcat {

// Every access has a fixed address, and control flow is jumps, branches and listed barriers. Only then can a table's
// executions be enumerated from its text; any other has to be run as a Workload.
[[nodiscard]] bool is_enumerable(const Test& test);

// The first thing in a table that the GPU and CPU back ends cannot run, such as "a computed address"; or empty.
[[nodiscard]] std::string_view feature_without_back_end(const Test& test);

}  // namespace dogcat
