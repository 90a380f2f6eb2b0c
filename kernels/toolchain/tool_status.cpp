#include "kernels/toolchain/tool_status.hpp"

#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

ToolStatus probe(const std::string& name, std::string (*describe)()) {
  try {
    return {.name = name, .found = true, .detail = describe()};
  } catch (const RunError& error) {
    return {.name = name, .detail = error.what(), .hint = error.hint()};
  }
}

std::string describe_compiler() { return compiler_version() + ", " + nvrtc_installation().library.string(); }

std::string describe_libcudacxx() {
  std::error_code ignored;
  for (const auto& folder : nvrtc_installation().include_dirs) {
    if (std::filesystem::exists(folder / "cuda/atomic", ignored)) return folder;
  }
  throw RunError{"not installed; only tests that use cuda::atomic_ref need it",
                 "install the CUDA toolkit's headers, or `pip install nvidia-cuda-cccl`"};
}

std::string describe_cache() {
  const DiskCache& cache = kernel_cache();
  if (cache.problem().empty()) return cache.folder();
  throw RunError{"off, since " + cache.folder().string() + " cannot be used: " + cache.problem(),
                 "set DOGCAT_CACHE_DIR to a folder of your own"};
}

}  // namespace

std::vector<ToolStatus> toolchain() {
  std::vector<ToolStatus> tools{probe("compiler", describe_compiler)};
  if (tools.front().found) tools.push_back(probe("libcu++", describe_libcudacxx));
  tools.push_back(probe("disassembler", [] { return disassembler_path().string(); }));
  tools.push_back(probe("kernel cache", describe_cache));
  return tools;
}

}  // namespace dogcat
