// build_hash.hpp: the part of a C++ test's identity that its text does not show.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "litmus/ir/test.hpp"

namespace dogcat {

// The build hash of C++ that has no macro and no header of the user's.
inline constexpr std::string_view plain_build = "none";

// Identifies the macros (-D) and the content of the user's sources and headers, wherever they lie. Empty for a test
// without C++. It needs no compiler, and so counts a header under an `#if` that is false too.
[[nodiscard]] std::string build_hash(const Test& test, std::span<const std::string> include_dirs,
                                     std::span<const std::string> defines);

}  // namespace dogcat
