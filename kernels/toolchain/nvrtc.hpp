// nvrtc.hpp: NVIDIA's run-time compiler, opened on first use. DOGCAT_NVRTC names a library to use instead of any other.
#pragma once

#include <algorithm>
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
  [[nodiscard]] std::string name() const { return "NVRTC " + std::to_string(major) + "." + std::to_string(minor); }
  [[nodiscard]] bool knows(int arch) const { return std::ranges::binary_search(archs, arch); }
  [[nodiscard]] bool at_least(int wanted_major, int wanted_minor) const {
    return major > wanted_major || (major == wanted_major && minor >= wanted_minor);
  }
};

[[nodiscard]] std::span<const EmbeddedFile> standard_header_stand_ins();

// These throw RunError if NVRTC is missing. Each library is opened once.
// The first that suits the driver and `arch` (0 for any), or if none does, the nearest.
[[nodiscard]] const NvrtcInstallation& nvrtc_installation(int arch = 0);
[[nodiscard]] const NvrtcInstallation& nvrtc_installation(const std::filesystem::path& library);

// With "--pch" among the options, the `#include` lines at the top of `source` are parsed once in each process.
[[nodiscard]] CompiledKernel run_nvrtc(const NvrtcInstallation& nvrtc, const std::string& source,
                                       std::span<const EmbeddedFile> headers, std::span<const std::string> options);

}  // namespace dogcat
