// kernel_facts.hpp: what a kernel's PTX tells of the launch that it expects.
#pragma once

#include <optional>
#include <vector>

#include "litmus/ir/launch.hpp"
#include "litmus/ptx/reader.hpp"
#include "litmus/workload/compiled_code.hpp"

namespace dogcat::starter {

struct KernelFacts {
  Dim3 blocks{2, 1, 1};
  Dim3 threads{64, 1, 1};
  bool requires_threads = false;
  bool has_dynamic_shared = false;
  bool is_cooperative = false;
  // For each parameter that an address is made from, the type of the first such access.
  std::vector<std::optional<Type>> pointees;
  std::vector<bool> is_read;  // for each parameter
};

// A small launch in which warps and blocks can race, if the kernel is written for several, and within the kernel's
// bounds. Throws as read_ptx() does.
[[nodiscard]] KernelFacts facts_of(const CompiledCode& code, const KernelSignature& signature);

}  // namespace dogcat::starter
