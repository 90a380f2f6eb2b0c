// conformance.hpp: the suite of tests that are forbidden, and allowed after any one weakening.
#pragma once

#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat::generator {

// Finding the set takes the checker and seconds, so conformance.txt keeps the names that `dogcat gen` printed, and a
// test of the program holds the two equal.
[[nodiscard]] const std::vector<Test>& conformance_suite();

}  // namespace dogcat::generator
