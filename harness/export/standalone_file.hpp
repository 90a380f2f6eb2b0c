// standalone_file.hpp: a test, the engine for tables and its stress settings as one CUDA file that needs only nvcc.
#pragma once

#include <string>

#include "harness/export/file_text.hpp"

namespace dogcat {

// Throws Unsupported for a test that no GPU can run, or that has a thread on the host.
[[nodiscard]] std::string standalone_file(const Test& test, const ExportSettings& settings);

}  // namespace dogcat
