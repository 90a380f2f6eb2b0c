// requirements.hpp: what a test's instructions need besides KernelSource::min_arch, so that it is skipped with a reason
// where it would otherwise fail to compile.
#pragma once

#include "kernels/toolchain/fit.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

// Throws Unsupported if this compiler cannot assemble the test for `arch`.
void require_assembles(const Test& test, int arch, CudaVersion compiler);

// The same for the NVRTC in use.
void require_assembles(const Test& test, int arch);

}  // namespace dogcat
