// reader.hpp: from the PTX that a compiler wrote to a Module.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/ir/module.hpp"

namespace dogcat {

struct KernelSignature {
  std::string name;       // as in the PTX
  std::string demangled;  // "void total<true>(unsigned int*, int)", or the name again if it is not mangled
  std::vector<Variable> parameters;
  std::vector<Type> parameter_types;  // as declared; b8 for a struct. Some compilers declare floats as bits
  std::optional<std::array<int, 3>> required_threads;  // .reqntid
  std::optional<std::array<int, 3>> most_threads;      // .maxntid
  std::optional<std::array<int, 3>> required_cluster;  // .reqnctapercluster
};

struct PtxRequest {
  std::vector<std::string> kernels;          // by their names in the PTX; Module::kernels has them in this order
  std::vector<std::string> library_folders;  // whose files are SourceLine::in_library, besides the usual ones
};

// Both throw InputError for malformed or oversized text, and Unsupported for a module that is so as a whole.
[[nodiscard]] std::vector<KernelSignature> list_kernels(std::string_view text, const std::string& file);
// Only the requested kernels, and what they call, are translated. An instruction that dogcat does not support becomes
// a trap that is `unsupported`, since libraries are full of paths that no thread takes.
[[nodiscard]] Module read_ptx(std::string_view text, const std::string& file, const PtxRequest& request);

}  // namespace dogcat
