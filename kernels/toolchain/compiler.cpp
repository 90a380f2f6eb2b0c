#include "kernels/toolchain/compiler.hpp"

#include <algorithm>

#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/user_files.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

std::string arch_name(int arch) { return "sm_" + std::to_string(arch); }

void require_arch(const NvrtcInstallation& nvrtc, int arch) {
  if (std::find(nvrtc.archs.begin(), nvrtc.archs.end(), arch) != nvrtc.archs.end()) return;
  std::string known;
  for (const int supported : nvrtc.archs) known += " " + arch_name(supported);
  const bool too_old = !nvrtc.archs.empty() && arch < nvrtc.archs.front();
  throw RunError{compiler_version() + " cannot compile for " + arch_name(arch) + "; it knows" + known,
                 std::string{"set DOGCAT_NVRTC to the libnvrtc of "} + (too_old ? "an older" : "a newer") + " toolkit"};
}

std::vector<std::string> options_for(const CompileRequest& request, const NvrtcInstallation& nvrtc) {
  std::vector<std::string> options{"--gpu-architecture=" + arch_name(request.arch), "--std=c++20",
                                   "--generate-line-info", "--device-int128"};
  // NVRTC's own cache would start the driver, in a process that may not want it.
  if (nvrtc.at_least(12, 9)) options.emplace_back("--no-cache");
  // Saves parsing the texture and runtime declarations, which only outside headers could need.
  const bool self_contained = !request.has_user_code && request.source.find("#include <") == std::string::npos;
  if (self_contained && nvrtc.at_least(12, 4)) options.emplace_back("--minimal");
  for (const std::string& folder : request.include_dirs) options.push_back("--include-path=" + folder);
  for (const auto& folder : nvrtc.include_dirs) options.push_back("--include-path=" + folder.string());
  for (const std::string& define : request.defines) options.push_back("--define-macro=" + define);
  return options;
}

// All that a kernel depends on besides its own source and options.
Digest digest_of_toolchain(const NvrtcInstallation& nvrtc) {
  Digest digest;
  digest.add(compiler_version()).add_file_identity(nvrtc.library);
  for (const auto& folder : nvrtc.include_dirs) digest.add_file_identity(folder / "cuda/atomic");
  for (const EmbeddedFile& header : device_files()) digest.add(header.path).add(header.text);
  return digest;
}

}  // namespace

CompiledKernel compile_kernel(const CompileRequest& request) {
  const NvrtcInstallation& nvrtc = nvrtc_installation();
  require_arch(nvrtc, request.arch);
  const std::vector<std::string> options = options_for(request, nvrtc);
  const UserFiles headers = request.has_user_code || !request.include_dirs.empty()
                                ? find_user_files(request.source, ".", {.include_dirs = request.include_dirs})
                                : UserFiles{};
  if (!headers.complete) return run_nvrtc(request.source, device_files(), options);

  static const Digest toolchain = digest_of_toolchain(nvrtc);
  Digest key = toolchain;
  key.add(request.source);
  for (const std::string& option : options) key.add(option);
  for (const auto& [path, text] : headers.texts) key.add(path.string()).add(text);
  if (auto entry = kernel_cache().find(key); entry && entry->size() == 2) {
    return {.cubin = std::move(entry->front()), .ptx = std::move(entry->back())};
  }
  CompiledKernel kernel = run_nvrtc(request.source, device_files(), options);
  kernel_cache().store(key, {kernel.cubin, kernel.ptx});
  return kernel;
}

std::string compiler_version() {
  const NvrtcInstallation& nvrtc = nvrtc_installation();
  return "NVRTC " + std::to_string(nvrtc.major) + "." + std::to_string(nvrtc.minor);
}

}  // namespace dogcat
