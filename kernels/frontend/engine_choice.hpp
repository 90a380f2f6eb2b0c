// engine_choice.hpp: which of the two engines runs a test.
#pragma once

#include "kernels/emit/emitter.hpp"
#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/cpp_options.hpp"

namespace dogcat {

// The engine for tables is a thousand times as fast, since an instance there is a lane and not a block. It can run
// bodies that wait only with spin_until, keep to their locations and their own lanes, and never meet at a barrier or
// trap.
[[nodiscard]] bool suits_table_engine(const Test& test);

// The engine for tables plays one grid, with a lane for each instance, and knows no asynchronous instruction.
[[nodiscard]] bool table_needs_waves(const Test& table);

// Its columns as compiled bodies. Throws Unsupported with the reason, or RunError.
[[nodiscard]] Test table_for_waves(const Test& table, int arch);

struct TableKernel {
  KernelSource source;
  CompiledKernel compiled;
};

// `test` has its workload, and may be a twin. Empty if it is to run in waves.
[[nodiscard]] std::optional<TableKernel> bodies_for_table_engine(const Test& test, const CppOptions& options, int arch);

}  // namespace dogcat
