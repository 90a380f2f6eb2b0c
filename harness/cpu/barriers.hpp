// barriers.hpp: block barriers for a machine that has none.
#pragma once

#include "litmus/ir/test.hpp"

namespace dogcat::cpu {

// Turns each barrier into a counter that its threads raise with release and await with acquire. New locations and
// registers come after the test's own. Throws Unsupported unless it is known beforehand who takes part.
[[nodiscard]] Test lower_barriers(const Test& test);

}  // namespace dogcat::cpu
