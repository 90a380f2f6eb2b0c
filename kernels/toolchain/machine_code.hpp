// machine_code.hpp: a cubin's instructions, without the names and line tables around them.
#pragma once

#include <string>
#include <string_view>

namespace dogcat {

// Equal for two cubins if, and only if, the GPU executes the same instructions for both. Empty if it is no ELF file.
[[nodiscard]] std::string machine_code_of(std::string_view cubin);

}  // namespace dogcat
