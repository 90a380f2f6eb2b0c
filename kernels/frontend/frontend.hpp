// frontend.hpp: from a test's C++ bodies or launches to the PTX that they compile to, and the workload that it makes.
#pragma once

#include <future>
#include <vector>

#include "kernels/toolchain/cpp_options.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

// A table comes back as it is. Any other test gets `code` and `workload`; or `problem`, if there is no compiler or
// dogcat does not support the test. Throws InputError for code that does not compile, or a launch that does not suit
// its kernel. Safe to call from many threads.
[[nodiscard]] Test with_workload(Test test, const CppOptions& options);

// The PTX of a test's sources, and the kernel that each launch names, whether or not its arguments suit it. `options`
// must have an architecture. Throws InputError as above, and RunError if there is no compiler.
[[nodiscard]] CompiledCode launched_code(const Test& test, const CppOptions& options);

// with_workload() for many, on all cores. Each result holds its test, or what compiling it threw.
[[nodiscard]] std::vector<std::future<Test>> with_workloads(const std::vector<Test>& tests, const CppOptions& options);

}  // namespace dogcat
