#include "kernels/toolchain/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/machine_code.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/outline.hpp"
#include "kernels/toolchain/user_files.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

std::string arch_name(int arch) { return "sm_" + std::to_string(arch); }

void require_arch(const NvrtcInstallation& nvrtc, int arch) {
  if (nvrtc.knows(arch)) return;
  std::string known;
  for (const int supported : nvrtc.archs) known += " " + arch_name(supported);
  const bool too_old = !nvrtc.archs.empty() && arch < nvrtc.archs.front();
  throw RunError{nvrtc.name() + " cannot compile for " + arch_name(arch) + "; it knows" + known,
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
  // Parsing libcu++ is three quarters of such a kernel's cost.
  if (!self_contained && !request.has_user_code && nvrtc.at_least(12, 8)) options.emplace_back("--pch");
  for (const std::string& folder : request.include_dirs) options.push_back("--include-path=" + folder);
  for (const auto& folder : nvrtc.include_dirs) options.push_back("--include-path=" + folder.string());
  for (const std::string& define : request.defines) options.push_back("--define-macro=" + define);
  return options;
}

// All that a kernel depends on besides its own source and options.
Digest digest_of_toolchain(const NvrtcInstallation& nvrtc) {
  static const Digest engine = [] {
    Digest headers;
    for (const EmbeddedFile& header : device_files()) headers.add(header.path).add(header.text);
    return headers;
  }();
  Digest digest = engine;
  digest.add(nvrtc.name()).add_file_identity(nvrtc.library);
  for (const auto& folder : nvrtc.include_dirs) digest.add_file_identity(folder / "cuda/atomic");
  return digest;
}

// NVRTC takes no PTX, and a ptxas found elsewhere may be of another version. So the module travels as the inline
// assembly of a function that it closes at once. ptxas drops that function, and the one left open at the end.
// Empty if that fails, for whatever reason: compiling the source then says why.
std::optional<std::string> assemble_in_nvrtc(const NvrtcInstallation& nvrtc, std::string_view ptx,
                                             std::vector<std::string> options) {
  const std::size_t start = ptx.find('\n', ptx.find("\n.address_size") + 1);
  const std::string carrier = fmt::format(
      "__attribute__((used)) __device__ void carrier() {{ asm volatile(R\"ptx(}}{}.func rest() {{)ptx\"); }}\n",
      ptx.substr(start));
  std::replace(options.begin(), options.end(), std::string{"--generate-line-info"},
               std::string{"--ptxas-options=--generate-line-info"});
  try {
    std::string cubin = run_nvrtc(nvrtc, carrier, {}, options).cubin;
    if (!machine_code_of(cubin).empty()) return cubin;
  } catch (const RunError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// `key` stands for all but the source.
CompiledKernel compile_by_outline(const NvrtcInstallation& nvrtc, const std::string& source,
                                  const std::vector<std::string>& options, Digest key) {
  const Outline outline{source};
  if (!outline.has_blanks()) return run_nvrtc(nvrtc, source, device_files(), options);
  key.add("outline").add(outline.text());
  if (const auto entry = kernel_cache().find(key); entry && entry->size() == 1) {
    std::string ptx = outline.fill(entry->front());
    if (auto cubin = assemble_in_nvrtc(nvrtc, ptx, options)) return {.cubin = std::move(*cubin), .ptx = std::move(ptx)};
  }
  CompiledKernel kernel = run_nvrtc(nvrtc, outline.marked_source(), device_files(), options);
  kernel_cache().store(key, {kernel.ptx});
  kernel.ptx = outline.fill(kernel.ptx);
  return kernel;
}

}  // namespace

CompiledKernel compile_kernel(const CompileRequest& request) {
  const NvrtcInstallation& nvrtc = nvrtc_installation(request.arch);
  require_arch(nvrtc, request.arch);
  const std::vector<std::string> options = options_for(request, nvrtc);
  const UserFiles headers = request.has_user_code || !request.include_dirs.empty()
                                ? find_user_files(request.source, ".", {.include_dirs = request.include_dirs})
                                : UserFiles{};
  if (!headers.complete) return run_nvrtc(nvrtc, request.source, device_files(), options);

  Digest surroundings = digest_of_toolchain(nvrtc);
  for (const std::string& option : options) surroundings.add(option);
  for (const auto& [path, text] : headers.texts) surroundings.add(path.string()).add(text);
  const Digest key = Digest{surroundings}.add(request.source);
  if (auto entry = kernel_cache().find(key); entry && entry->size() == 2) {
    return {.cubin = std::move(entry->front()), .ptx = std::move(entry->back())};
  }
  CompiledKernel kernel = request.has_user_code ? run_nvrtc(nvrtc, request.source, device_files(), options)
                                                : compile_by_outline(nvrtc, request.source, options, surroundings);
  kernel_cache().store(key, {kernel.cubin, kernel.ptx});
  return kernel;
}

std::string compiler_version(int arch) { return nvrtc_installation(arch).name(); }

}  // namespace dogcat
