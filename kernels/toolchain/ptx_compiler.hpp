// ptx_compiler.hpp: the user's own CUDA C++ to PTX with line information, cached on disk. It takes nvcc, which knows
// host code and the standard library, or else NVRTC. DOGCAT_NVCC names another nvcc, or is "none". Safe on any thread.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kernels/toolchain/cpp_options.hpp"

namespace dogcat {

struct PtxOrLog {
  std::string ptx;  // empty if the source does not compile
  std::string log;
  bool by_nvcc = false;
};

// `folder` is where the source looks first for a name in quotes.
// Throws RunError if there is no compiler.
[[nodiscard]] PtxOrLog compile_to_ptx(const std::string& source, const std::filesystem::path& folder,
                                      const CppOptions& options);

// `#line 7 "file"`, and a new line.
[[nodiscard]] std::string line_directive(int line, const std::string& file);

// Empty if there is none. Throws RunError if DOGCAT_NVCC names something else.
[[nodiscard]] std::optional<std::filesystem::path> nvcc_path(int arch = 0);

}  // namespace dogcat
