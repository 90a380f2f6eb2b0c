// compiled_workload.hpp: the workload of a test whose code a compiler made. No compiler is needed here.
#pragma once

#include "litmus/ir/test.hpp"
#include "litmus/ir/workload.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat {

// Grids are the test's launches, or its bodies, in order. Throws InputError, or Unsupported.
[[nodiscard]] Workload compiled_workload(const Test& test, const CompiledCode& code);

// Sets `code`, and `workload`, or else the `problem` that was Unsupported.
[[nodiscard]] Test with_code(Test test, CompiledCode code);

}  // namespace dogcat
