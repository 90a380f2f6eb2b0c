// nvrtc.hpp: NVIDIA's run-time compiler, opened on first use. DOGCAT_NVRTC names a library to use instead of any other.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/toolchain/compiler.hpp"
#include "kernels/toolchain/search.hpp"
#include "litmus/support/embedded.hpp"

namespace dogcat {

struct NvrtcInstallation {
  std::filesystem::path library;
  int major = 0;
  int minor = 0;
  std::vector<int> archs;  // ascending
  Paths include_dirs;
  [[nodiscard]] bool at_least(int wanted_major, int wanted_minor) const {
    return major > wanted_major || (major == wanted_major && minor >= wanted_minor);
  }
};

[[nodiscard]] std::span<const EmbeddedFile> standard_header_stand_ins();

// Both throw RunError if NVRTC is missing.
[[nodiscard]] const NvrtcInstallation& nvrtc_installation();
[[nodiscard]] CompiledKernel run_nvrtc(const std::string& source, std::span<const EmbeddedFile> headers,
                                       std::span<const std::string> options);

}  // namespace dogcat
