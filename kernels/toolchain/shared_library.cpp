#include "kernels/toolchain/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "litmus/support/environment.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name, std::string& why) {
  if (void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) return SharedLibrary{handle};
  why = dlerror();
  return std::nullopt;
}

void* SharedLibrary::symbol(const char* name) const {
  if (void* address = dlsym(handle_, name)) return address;
  throw RunError{path().string() + " is too old: it has no function " + name, "dogcat needs CUDA 12.0 or later"};
}

std::filesystem::path SharedLibrary::path() const {
  const link_map* map = nullptr;
  return dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

std::vector<std::filesystem::path> driver_candidates() {
  if (const auto chosen = environment_variable("DOGCAT_LIBCUDA")) return {*chosen};
  // Container runtimes and WSL mount the driver where the loader does not always look.
  return {"libcuda.so.1", "/usr/local/nvidia/lib64/libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"};
}

}  // namespace dogcat
