// forks.hpp: branches whose ways only compute, and then meet again.
//
// Such a branch is a selection. It steers nothing, and what it turns on passes to the registers that either way sets.
// The math library is full of them, and its arguments often come from approximate functions.
#pragma once

#include "analysis/model/exploration/code.hpp"
#include "litmus/ir/live_registers.hpp"

namespace dogcat::exploration {

// Fills in CodePoint::fork and CodePoint::in_math_library, and takes from `live` what only idle forks turn on.
void find_forks(KernelCode& code, const FlowGraph& flow, std::vector<RegisterSet>& live,
                const std::vector<Variable>& variables);

}  // namespace dogcat::exploration
