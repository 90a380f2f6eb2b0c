#include "kernels/toolchain/nvrtc.hpp"

#include "kernels/toolchain/compiler_processes.hpp"
#include "litmus/support/error.hpp"

#ifdef DOGCAT_HAVE_CUDA

#include <fcntl.h>
#include <malloc.h>
#include <nvrtc.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "kernels/toolchain/fit.hpp"
#include "kernels/toolchain/process.hpp"
#include "kernels/toolchain/shared_library.hpp"

namespace dogcat {
namespace {

struct Nvrtc {
  SharedLibrary library;
  decltype(&nvrtcVersion) version = DOGCAT_SYMBOL(library, nvrtcVersion);
  decltype(&nvrtcGetErrorString) error_string = DOGCAT_SYMBOL(library, nvrtcGetErrorString);
  decltype(&nvrtcGetNumSupportedArchs) arch_count = DOGCAT_SYMBOL(library, nvrtcGetNumSupportedArchs);
  decltype(&nvrtcGetSupportedArchs) archs = DOGCAT_SYMBOL(library, nvrtcGetSupportedArchs);
  decltype(&nvrtcCreateProgram) create = DOGCAT_SYMBOL(library, nvrtcCreateProgram);
  decltype(&nvrtcDestroyProgram) destroy = DOGCAT_SYMBOL(library, nvrtcDestroyProgram);
  decltype(&nvrtcCompileProgram) compile = DOGCAT_SYMBOL(library, nvrtcCompileProgram);
  decltype(&nvrtcGetProgramLogSize) log_size = DOGCAT_SYMBOL(library, nvrtcGetProgramLogSize);
  decltype(&nvrtcGetProgramLog) log = DOGCAT_SYMBOL(library, nvrtcGetProgramLog);
  decltype(&nvrtcGetCUBINSize) cubin_size = DOGCAT_SYMBOL(library, nvrtcGetCUBINSize);
  decltype(&nvrtcGetCUBIN) cubin = DOGCAT_SYMBOL(library, nvrtcGetCUBIN);
  decltype(&nvrtcGetPTXSize) ptx_size = DOGCAT_SYMBOL(library, nvrtcGetPTXSize);
  decltype(&nvrtcGetPTX) ptx = DOGCAT_SYMBOL(library, nvrtcGetPTX);
  NvrtcInstallation installation;

  void check(nvrtcResult result, const char* doing) const {
    if (result != NVRTC_SUCCESS) throw RunError{std::string{"NVRTC failed "} + doing + ": " + error_string(result)};
  }
};

struct DestroyProgram {
  void operator()(nvrtcProgram program) const noexcept { static_cast<void>(destroy(&program)); }
  decltype(&nvrtcDestroyProgram) destroy;
};
using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

std::vector<const char*> c_strings(std::span<const std::string> strings) {
  std::vector<const char*> pointers;
  for (const std::string& text : strings) pointers.push_back(text.c_str());
  return pointers;
}

Program create_program(const Nvrtc& nvrtc, const std::string& source, std::span<const EmbeddedFile> headers) {
  std::vector<std::string> names;
  std::vector<std::string> texts;
  for (const EmbeddedFile& header : headers) {
    names.emplace_back(header.path);
    texts.emplace_back(header.text);
  }
  nvrtcProgram program = nullptr;
  nvrtc.check(nvrtc.create(&program, source.c_str(), "dogcat.cu", static_cast<int>(headers.size()),
                           c_strings(texts).data(), c_strings(names).data()),
              "to create a program");
  return Program{program, {nvrtc.destroy}};
}

std::string output(const Nvrtc& nvrtc, const Program& program, decltype(&nvrtcGetPTXSize) get_size,
                   decltype(&nvrtcGetPTX) get) {
  std::size_t size = 0;
  nvrtc.check(get_size(program.get(), &size), "to size its output");
  std::string bytes(size, '\0');
  if (size > 0) nvrtc.check(get(program.get(), bytes.data()), "to return its output");
  return bytes;
}

std::string as_text(std::string bytes) {
  bytes.erase(std::min(bytes.find('\0'), bytes.size()));
  return bytes;
}

// NVRTC opens its built-in headers by bare file name, which the loader finds in a wheel only if they are already open.
void preload_builtins(const NvrtcInstallation& found) {
  const auto name = "libnvrtc-builtins.so." + std::to_string(found.major) + "." + std::to_string(found.minor);
  std::string ignored;
  static_cast<void>(SharedLibrary::open(found.library.parent_path() / name, ignored));
}

NvrtcInstallation inspect_installation(const Nvrtc& nvrtc) {
  NvrtcInstallation found;
  std::error_code error;
  found.library = std::filesystem::canonical(nvrtc.library.path(), error);
  if (error) found.library = nvrtc.library.path();
  nvrtc.check(nvrtc.version(&found.major, &found.minor), "to give its version");
  if (found.major < 12) throw RunError{found.library.string() + " is too old", "dogcat needs CUDA 12.0 or later"};
  int count = 0;
  nvrtc.check(nvrtc.arch_count(&count), "to list its architectures");
  found.archs.resize(count);
  nvrtc.check(nvrtc.archs(found.archs.data()), "to list its architectures");
  found.include_dirs = cuda_include_dirs(found.library);
  preload_builtins(found);
  return found;
}

const Nvrtc& open_nvrtc(const std::filesystem::path& path) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, Nvrtc> opened;
  const std::lock_guard lock{mutex};
  if (const auto found = opened.find(path); found != opened.end()) return found->second;
  std::string why;
  const std::optional<SharedLibrary> library = SharedLibrary::open(path, why);
  if (!library) throw RunError{"cannot open NVRTC: " + why, "name a libnvrtc.so.12 or libnvrtc.so.13 by its path"};
  Nvrtc nvrtc{*library};
  nvrtc.installation = inspect_installation(nvrtc);
  return opened.emplace(path, std::move(nvrtc)).first->second;
}

// Otherwise each kernel's memory goes back to the system, and is faulted in again for the next.
void keep_freed_memory() {
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

CompiledKernel compile_program(const Nvrtc& nvrtc, const std::string& source, std::span<const EmbeddedFile> headers,
                               std::span<const std::string> options) {
  static std::once_flag once;
  std::call_once(once, keep_freed_memory);
  const Program program = create_program(nvrtc, source, headers);
  const nvrtcResult result = nvrtc.compile(program.get(), static_cast<int>(options.size()), c_strings(options).data());
  if (result == NVRTC_SUCCESS) {
    return {.cubin = output(nvrtc, program, nvrtc.cubin_size, nvrtc.cubin),
            .ptx = as_text(output(nvrtc, program, nvrtc.ptx_size, nvrtc.ptx))};
  }
  std::string log = as_text(output(nvrtc, program, nvrtc.log_size, nvrtc.log));
  log.erase(log.find_last_not_of(" \n") + 1);
  std::string hint;
  if (result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE) {
    hint = "libnvrtc-builtins must be installed beside " + nvrtc.installation.library.string();
  } else if (log.find("open source file \"cuda/") != std::string::npos) {
    hint = "this test needs libcu++: install the CUDA toolkit's headers, or `pip install nvidia-cuda-cccl`";
  }
  throw RunError{"the kernel does not compile:\n" + (log.empty() ? nvrtc.error_string(result) : log), hint};
}

// A precompiled header is good only in the process that made it. Its file is kept open and deleted, so that it ends
// with that process, however that ends. NVRTC checks that it fits the source. Throws RunError.
CompiledKernel compile_with_pch(const Nvrtc& nvrtc, const std::string& source, std::span<const EmbeddedFile> headers,
                                std::vector<std::string> options) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, Descriptor> precompiled;
  std::vector<std::string> key = options;
  key.push_back(nvrtc.installation.library);
  key.push_back(source.substr(0, source.find("\n\n")));
  const std::lock_guard lock{mutex};
  if (const auto found = precompiled.find(key); found != precompiled.end()) {
    if (found->second) options.push_back("--use-pch=/proc/self/fd/" + std::to_string(found->second.get()));
    return compile_program(nvrtc, source, headers, options);
  }
  const TemporaryFolder scratch;
  const std::filesystem::path file = scratch.path() / "headers.pch";
  options.push_back("--create-pch=" + file.string());
  CompiledKernel kernel = compile_program(nvrtc, source, headers, options);
  precompiled.emplace(std::move(key), open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return kernel;
}

const NvrtcInstallation& choose_nvrtc(int arch) {
  if (const auto chosen = environment_variable("DOGCAT_NVRTC")) {
    std::string why;
    if (SharedLibrary::open(*chosen, why)) return open_nvrtc(*chosen).installation;
    throw RunError{"cannot open the NVRTC that DOGCAT_NVRTC names: " + why,
                   "set it to the path of libnvrtc.so.12 or libnvrtc.so.13, or unset it"};
  }
  const auto knows_arch = [&](const NvrtcInstallation& nvrtc) { return arch == 0 || nvrtc.knows(arch); };
  const NvrtcInstallation* best = nullptr;
  for (const auto& candidate : nvrtc_candidates()) {
    try {
      const NvrtcInstallation& found = open_nvrtc(candidate).installation;
      // The driver is asked only where there is a choice.
      if (best == nullptr ||
          (knows_arch(found) &&
           (!knows_arch(*best) || (found.major < best->major && compiler_misfit({best->major, best->minor}, arch))))) {
        best = &found;
      }
      if (best->major == 12 && knows_arch(*best)) break;
    } catch (const RunError&) {
      continue;  // the loader knows of none by that name, or it is for another processor
    }
  }
  if (best != nullptr) return *best;
  throw RunError{
      "NVRTC, the CUDA run-time compiler, was not found: no libnvrtc.so.13 or libnvrtc.so.12 in LD_LIBRARY_PATH, "
      "CUDA_HOME, /usr/local/cuda, the conda or Python environment, or the system's folders",
      "install the CUDA toolkit or conda-forge's cuda-nvrtc and cuda-cccl, in a version no newer than `nvidia-smi` "
      "shows; or set DOGCAT_NVRTC to the library's path"};
}

}  // namespace

const NvrtcInstallation& nvrtc_installation(int arch) {
  static std::mutex mutex;
  static std::map<std::pair<int, std::optional<std::string>>, const NvrtcInstallation*> chosen;
  const std::lock_guard lock{mutex};
  // A worker may have been given another NVRTC than its parent had.
  const NvrtcInstallation*& installation = chosen[{arch, environment_variable("DOGCAT_NVRTC")}];
  if (installation == nullptr) installation = &choose_nvrtc(arch);
  return *installation;
}

const NvrtcInstallation& nvrtc_installation(const std::filesystem::path& library) {
  return open_nvrtc(library).installation;
}

CompiledKernel run_nvrtc(const NvrtcInstallation& nvrtc, const std::string& source,
                         std::span<const EmbeddedFile> headers, std::span<const std::string> options) {
  if (std::optional<CompiledKernel> kernel = CompilerProcesses::compile(nvrtc.library, source, headers, options))
    return std::move(*kernel);
  std::vector<std::string> others{options.begin(), options.end()};
  const Nvrtc& library = open_nvrtc(nvrtc.library);
  if (std::erase(others, "--pch") == 0) return compile_program(library, source, headers, others);
  try {
    return compile_with_pch(library, source, headers, others);
  } catch (const RunError&) {
    return compile_program(library, source, headers, others);  // the temporary folder may be full or read-only
  }
}

}  // namespace dogcat

#else

namespace dogcat {
namespace {

[[noreturn]] void refuse() {
  throw RunError{"this dogcat was built without a CUDA toolkit, so it cannot compile kernels",
                 "install CUDA 12 or 13 and build it again"};
}

}  // namespace

const NvrtcInstallation& nvrtc_installation(int /*arch*/) { refuse(); }

const NvrtcInstallation& nvrtc_installation(const std::filesystem::path& /*library*/) { refuse(); }

CompiledKernel run_nvrtc(const NvrtcInstallation& /*nvrtc*/, const std::string& /*source*/,
                         std::span<const EmbeddedFile> /*headers*/, std::span<const std::string> /*options*/) {
  refuse();
}

}  // namespace dogcat

#endif
