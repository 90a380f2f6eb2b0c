// shape.hpp: which tests are alike enough to share what tuning has learnt. Names take no part.
#pragma once

#include <string>
#include <string_view>

#include "litmus/ir/test.hpp"

namespace dogcat {

// Who reads and writes what, and where, whatever the orderings, scopes and fences: "b0:W0,W1 b1:R1,R0".
[[nodiscard]] std::string shape_of(const Test& test);

// Whether two shapes differ only in where their threads are placed.
[[nodiscard]] bool same_accesses(std::string_view first, std::string_view second);

// The other half: the accesses with their orderings, scopes and fences, wherever the threads are placed.
[[nodiscard]] std::string strength_of(const Test& test);

// Coarser still, and common to many shapes: the kinds of ordering that stand between a thread's accesses.
[[nodiscard]] std::string links_of(const Test& test);

}  // namespace dogcat
