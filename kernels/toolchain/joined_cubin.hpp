// joined_cubin.hpp: many kernels in one file for nvdisasm, which takes one file and half a second to start. It holds
// their instructions and line tables byte for byte, and is not fit to run.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dogcat {

// Cubins can be joined if this is the same for them: their architecture and format. Empty for one that cannot be.
[[nodiscard]] std::string joining_kind(std::string_view cubin);

[[nodiscard]] std::string join_cubins(std::span<const std::string_view> cubins);

// From the disassembly of `count` joined cubins, what each would have given alone, less the closing list of symbols.
// Empty if it is not as expected.
[[nodiscard]] std::vector<std::string> split_listing(std::string_view listing, std::size_t count);

}  // namespace dogcat
