// line_table.hpp: mends a cubin's DWARF line table for nvdisasm.
#pragma once

#include <string>
#include <string_view>

namespace dogcat {

// CUDA 12.0's ptxas can say that a row was inlined at itself or at a later row, and on such a cycle nvdisasm never
// ends. In the result that row has no caller. Nothing else differs, and no byte moves.
[[nodiscard]] std::string without_inline_cycles(std::string_view table);

// The same for the table inside a cubin of an early CUDA 12.
[[nodiscard]] std::string with_mended_line_table(std::string_view cubin);

}  // namespace dogcat
