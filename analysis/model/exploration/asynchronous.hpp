// asynchronous.hpp: mbarrier instructions, asynchronous copies and the waits for them.
//
// A copy is made at once, but its accesses stand outside program order (§8.9.1.1): they come before only what follows
// a sight of its completion. Those of the async proxy come after a generic access only through a proxy fence.
#pragma once

#include <vector>

#include "analysis/model/exploration/interpreter.hpp"

namespace dogcat::exploration {

// What such an instruction asks of memory. A copy's are its read, its write and the signal to its mbarrier.
[[nodiscard]] std::vector<Operation> asynchronous_operations(const Instruction& instruction);

// False if the lane has stopped.
[[nodiscard]] bool perform_asynchronous(Run& run, int lane, Interpreter& machine, const CodePoint& point);

}  // namespace dogcat::exploration
