// dead_code.hpp: what a thread can never execute, whatever it reads. A compiler may drop that.
#pragma once

#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat::audit {

// For each instruction, whether constants alone keep control from it, or keep its guard false.
[[nodiscard]] std::vector<bool> dead_instructions(const Thread& thread);

}  // namespace dogcat::audit
