// declarations.hpp: the kernels and structs that a CUDA file spells out. PTX has no names for parameters, and nothing
// of a template that was never used. This reads tokens and expands no macro, so the compiler has the last word.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace dogcat::starter {

using Tokens = std::vector<std::string_view>;

// A parameter of a function or a template, or a member.
struct Declarator {
  Tokens type;
  std::string_view name;  // may be empty
  bool is_array = false;
  bool has_default = false;
};

struct KernelDeclaration {
  std::string name;  // with its namespaces
  bool is_template = false;
  std::vector<Declarator> template_parameters;
  std::vector<Declarator> parameters;
};

// Its views point into the source.
struct Declarations {
  std::vector<KernelDeclaration> kernels;
  std::map<std::string_view, std::vector<Declarator>> members;  // by the struct's own name
  bool launches_kernels = false;
};

[[nodiscard]] Declarations read_declarations(std::string_view source);

}  // namespace dogcat::starter
