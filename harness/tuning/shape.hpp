// shape.hpp: which tests are alike enough to share what tuning has learnt. Names take no part.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

// Who reads and writes what, and where, whatever the orderings, scopes and fences: "b0:W0,W1 b1:R1,R0".
[[nodiscard]] std::string shape_of(const Test& test);

// Whether two shapes differ only in where their threads are placed.
[[nodiscard]] bool same_accesses(std::string_view first, std::string_view second);

// For each thread with something to reorder: its place in the shape, and its orderings, scopes and fences. Tests with
// a link in common can show their outcomes in the same way.
[[nodiscard]] std::vector<std::string> links_of(const Test& test);

}  // namespace dogcat
