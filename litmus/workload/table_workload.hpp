// table_workload.hpp: a table as a workload, with one kernel for each column.
#pragma once

#include "litmus/ir/test.hpp"
#include "litmus/ir/workload.hpp"

namespace dogcat {

// Lane t plays thread t.
[[nodiscard]] Workload table_workload(const Test& test);

}  // namespace dogcat
