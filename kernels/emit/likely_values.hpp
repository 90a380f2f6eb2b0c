// likely_values.hpp: a quick guess at the values that a test's observables will take. It never decides a verdict.
#pragma once

#include <span>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

// For each observable, one to eight distinct values, the likelier first.
[[nodiscard]] std::vector<std::vector<Value>> likely_values(const Test& test, std::span<const Observable> observed);

}  // namespace dogcat
