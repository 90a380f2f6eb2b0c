// wave_program.hpp: a compiled test's PTX, rewritten so that a GPU runs many instances of it at once: each with real
// blocks and memory of its own, with every loop bounded, and under stress.
#pragma once

#include "kernels/rewrite/instance_memory.hpp"
#include "kernels/rewrite/wave_plan.hpp"

namespace dogcat {

struct WaveProgram {
  InstanceMemory memory;
  WavePlan plan;
};

// `test` has its code and workload. Throws Unsupported with the reason.
[[nodiscard]] WaveProgram rewrite_for_waves(const Test& test);

}  // namespace dogcat
