// emitter.hpp: from a test to the CUDA source of its kernel.
#pragma once

#include <string>

#include "kernels/device/plan.h"
#include "kernels/emit/codebook.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

struct KernelSource {
  // Each instruction stands under a `#line` of its own (source_lines.hpp), which is how the audit finds it.
  std::string source;
  std::string entry = "litmus";  // takes one engine::Arguments
  int min_arch = 70;             // 90 stands for sm_90
  engine::Layout layout{};
  Codebook codebook;
};

// Throws Unsupported, with the reason, for a test that can be checked but not run on one GPU.
[[nodiscard]] KernelSource emit_kernel(const Test& written);

}  // namespace dogcat
