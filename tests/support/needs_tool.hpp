// needs_tool.hpp: skips a test on a machine that lacks part of the CUDA toolchain.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "kernels/toolchain/tool_status.hpp"

namespace dogcat {

// For a fixture's SetUp(). The names are those of toolchain().
inline void skip_without(std::initializer_list<std::string> names) {
  for (const ToolStatus& tool : toolchain()) {
    for (const std::string& name : names) {
      if (tool.name == name && !tool.found) GTEST_SKIP() << name << ": " << tool.detail;
    }
  }
}

}  // namespace dogcat
