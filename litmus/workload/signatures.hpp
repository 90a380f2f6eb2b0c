// signatures.hpp: holds a launch against the kernels that a module defines. Errors point into the test.
#pragma once

#include <span>

#include "litmus/ir/test.hpp"
#include "litmus/ptx/reader.hpp"

namespace dogcat {

// "void ns::k<true>(int*, float)" in its parts. Of an unmangled kernel, only the name is known.
struct CppSignature {
  std::string name;
  std::vector<std::string> parameters;
};
[[nodiscard]] CppSignature split_signature(const KernelSignature& kernel);

// The kernel of that name whose parameters suit the arguments best.
[[nodiscard]] const KernelSignature& choose_kernel(const Test& test, const KernelLaunch& launch,
                                                   std::span<const KernelSignature> kernels);

// The kernel's parameter space, given the address of each location.
[[nodiscard]] std::vector<std::uint8_t> pack_arguments(const Test& test, const KernelLaunch& launch,
                                                       const KernelSignature& kernel,
                                                       std::span<const std::uint64_t> locations);

// Checks the launch against the kernel's launch bounds and __cluster_dims__, and returns its cluster, if it has one.
[[nodiscard]] std::optional<Dim3> checked_cluster(const Test& test, const KernelLaunch& launch,
                                                  const KernelSignature& kernel);

// The type that C++ gives a location's elements, and an argument.
[[nodiscard]] std::string cpp_type(Type type);
[[nodiscard]] std::string cpp_type(const Test& test, const LaunchArgument& argument);

[[noreturn]] void fail_at(const Test& test, const Position& position, const std::string& message,
                          const std::string& hint);

}  // namespace dogcat
