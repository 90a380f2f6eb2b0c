// cpp_types.hpp: the scalar and vector types of CUDA C++, by their names.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "litmus/ir/value.hpp"

namespace dogcat {

struct CppType {
  Type element;  // raw bits for a float of 16 bits or less
  int elements = 1;
};

// From tokens such as {"const", "unsigned", "long"}, {"std", ":", ":", "size_t"} or {"float4"}. Empty for any other.
[[nodiscard]] std::optional<CppType> cpp_type_named(std::span<const std::string_view> tokens);

}  // namespace dogcat
