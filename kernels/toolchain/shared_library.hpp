// shared_library.hpp: a library opened at run time. It is never closed: NVIDIA's keep threads and exit handlers.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace dogcat {

class SharedLibrary {
 public:
  // `name` is a path, or a file name for the loader to seek. If that fails, `why` gets the loader's message.
  [[nodiscard]] static std::optional<SharedLibrary> open(const std::string& name, std::string& why);

  // Throws RunError if the library lacks the symbol.
  [[nodiscard]] void* symbol(const char* name) const;
  [[nodiscard]] std::filesystem::path path() const;

 private:
  explicit SharedLibrary(void* handle) : handle_{handle} {}
  void* handle_;
};

// Where libcuda may be, or what DOGCAT_LIBCUDA names.
[[nodiscard]] std::vector<std::filesystem::path> driver_candidates();

}  // namespace dogcat

// The function `name` of `library`, typed as its header declares it. Takes the versioned name (cuMemAlloc_v2).
#define DOGCAT_SYMBOL(library, name) reinterpret_cast<decltype(&::name)>((library).symbol(#name))
