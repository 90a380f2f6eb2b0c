// build_hash.hpp: the part of a C++ test's identity that its text does not show.
#pragma once

#include <string>

#include "kernels/toolchain/cpp_options.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

// Identifies the macros (-D) and the content of the user's sources and headers, wherever they lie. Empty for a test
// without C++. It needs no compiler, and so counts a header under an `#if` that is false too.
[[nodiscard]] std::string build_hash(const Test& test, const CppOptions& options);

}  // namespace dogcat
