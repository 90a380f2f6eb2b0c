// compiler.hpp: CUDA source to a cubin through NVRTC, cached on disk. Needs no GPU. Safe to call from many threads.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "litmus/support/embedded.hpp"

namespace dogcat {

// Source may include the files of kernels/device/ by their names, and libcu++.
struct CompileRequest {
  std::string source;
  int arch = 90;                          // 90 stands for sm_90
  std::vector<std::string> include_dirs;  // -I
  std::vector<std::string> defines;       // -D
  bool has_user_code = false;
};

struct CompiledKernel {
  std::string cubin;  // with line information, for the audit
  std::string ptx;
};

// Throws RunError with the compiler's log, or saying that NVRTC is missing and where it was sought.
[[nodiscard]] CompiledKernel compile_kernel(const CompileRequest& request);

// "NVRTC 13.0": the one that compiles for `arch`. Throws RunError if NVRTC is missing.
[[nodiscard]] std::string compiler_version(int arch = 0);

// The files of kernels/device/.
[[nodiscard]] std::span<const EmbeddedFile> device_files();

}  // namespace dogcat
