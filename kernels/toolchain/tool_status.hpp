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

// Never throws, and does not start the driver.
[[nodiscard]] std::vector<ToolStatus> toolchain();

}  // namespace dogcat
