// engine_choice.hpp: which of the two engines runs a compiled test.
#pragma once

#include "kernels/emit/emitter.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/cpp_options.hpp"

namespace dogcat {

// The engine for tables is a thousand times as fast, since an instance there is a lane and not a block. It can run
// bodies that wait only with spin_until, keep to their locations and their own lanes, and never meet at a barrier or
// trap.
[[nodiscard]] bool suits_table_engine(const Test& test);

struct TableKernel {
  KernelSource source;
  CompiledKernel compiled;
};

// `test` has its workload, and may be a twin. Empty if it is to run in waves.
[[nodiscard]] std::optional<TableKernel> bodies_for_table_engine(const Test& test, const CppOptions& options, int arch);

}  // namespace dogcat
