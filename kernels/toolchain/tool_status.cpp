#include "kernels/toolchain/tool_status.hpp"

#include <array>
#include <functional>

#include "kernels/toolchain/disassembler.hpp"
#include "kernels/toolchain/disk_cache.hpp"
#include "kernels/toolchain/fit.hpp"
#include "kernels/toolchain/nvrtc.hpp"
#include "kernels/toolchain/ptx_compiler.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

ToolStatus probe(const std::string& name, const std::function<std::string()>& describe) {
  try {
    return {.name = name, .found = true, .detail = describe()};
  } catch (const RunError& error) {
    return {.name = name, .detail = error.what(), .hint = error.hint()};
  }
}

std::string describe_compiler(const NvrtcInstallation& nvrtc) { return nvrtc.name() + ", " + nvrtc.library.string(); }

std::string describe_libcudacxx(const NvrtcInstallation& nvrtc) {
  std::error_code ignored;
  for (const auto& folder : nvrtc.include_dirs) {
    if (std::filesystem::exists(folder / "cuda/atomic", ignored)) return folder;
  }
  throw RunError{"not installed; the tests that use cuda::atomic_ref need it, and `core` has some",
                 "install the CUDA toolkit's headers, or conda-forge's cuda-cccl"};
}

std::string describe_cache() {
  const DiskCache& cache = kernel_cache();
  if (cache.problem().empty()) return cache.folder();
  throw RunError{"off, since " + cache.folder().string() + " cannot be used: " + cache.problem(),
                 "set DOGCAT_CACHE_DIR to a folder of your own"};
}

ToolStatus misfit_status(const std::string& name, CudaVersion version, const Misfit& misfit, const char* how) {
  return {.name = name,
          .found = true,
          .detail = name + " " + version_text(version) + " " + misfit.why,
          .hint = "install " + misfit.wanted + "; " + how};
}

// Empty also if the tool is missing, which toolchain() tells.
std::optional<ToolStatus> nvrtc_misfit(int arch) {
  try {
    const NvrtcInstallation& nvrtc = nvrtc_installation(arch);
    const CudaVersion version{nvrtc.major, nvrtc.minor};
    std::optional<Misfit> misfit = compiler_misfit(version, arch);
    if (!misfit && !nvrtc.knows(arch)) misfit = {"cannot compile for sm_" + std::to_string(arch), "a newer CUDA"};
    if (!misfit) return std::nullopt;
    return misfit_status("NVRTC", version, *misfit, "DOGCAT_NVRTC can name its libnvrtc");
  } catch (const RunError&) {
    return std::nullopt;
  }
}

struct ToolProgram {
  const char* name;
  std::optional<std::filesystem::path> (*find)(int arch);
  std::optional<Misfit> (*misfit)(CudaVersion version, int arch);
  const char* how;
};

constexpr std::array tool_programs{
    ToolProgram{"nvcc", nvcc_path, compiler_misfit, "only C++ tests use it, and DOGCAT_NVCC=none leaves them to NVRTC"},
    ToolProgram{"ptxas", [](int arch) { return fitting_compiler("ptxas", arch); }, compiler_misfit,
                "only tests of whole kernels use it"},
    ToolProgram{"nvdisasm", [](int arch) { return std::optional{disassembler_path(arch)}; }, disassembler_misfit,
                "until then no test is audited"}};

std::optional<ToolStatus> program_misfit(const ToolProgram& program, int arch) {
  try {
    const std::optional<std::filesystem::path> path = program.find(arch);
    const std::optional<CudaVersion> version = path ? version_of_program(*path) : std::nullopt;
    if (!version) return std::nullopt;
    const std::optional<Misfit> misfit = program.misfit(*version, arch);
    if (!misfit) return std::nullopt;
    return misfit_status(program.name, *version, *misfit, program.how);
  } catch (const RunError&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<ToolStatus> toolchain(int arch) {
  std::vector<ToolStatus> tools{probe("compiler", [&] { return describe_compiler(nvrtc_installation(arch)); })};
  if (tools.front().found)
    tools.push_back(probe("libcu++", [&] { return describe_libcudacxx(nvrtc_installation(arch)); }));
  tools.push_back(probe("disassembler", [&] { return disassembler_path(arch).string(); }));
  tools.push_back(probe("kernel cache", describe_cache));
  return tools;
}

std::vector<ToolStatus> misfit_tools(int arch) {
  std::vector<ToolStatus> tools;
  if (std::optional<ToolStatus> tool = nvrtc_misfit(arch)) tools.push_back(std::move(*tool));
  for (const ToolProgram& program : tool_programs) {
    if (std::optional<ToolStatus> tool = program_misfit(program, arch)) tools.push_back(std::move(*tool));
  }
  return tools;
}

}  // namespace dogcat
