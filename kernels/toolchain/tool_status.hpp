// tool_status.hpp: which of the CUDA tools that dogcat uses were found, and where.
#pragma once

#include <string>
#include <vector>

namespace dogcat {

struct ToolStatus {
  std::string name;  // "compiler", "libcu++", "disassembler" or "kernel cache"
  bool found = false;
  std::string detail;  // its version and place, or what is wrong
  std::string hint;    // if it is missing: what to do
};

// The tools for a GPU of `arch`, or 0 for any. Neither throws, nor starts the driver.
[[nodiscard]] std::vector<ToolStatus> toolchain(int arch = 0);
// Those of them that were found, but do not suit that GPU or the driver.
[[nodiscard]] std::vector<ToolStatus> misfit_tools(int arch);

}  // namespace dogcat
