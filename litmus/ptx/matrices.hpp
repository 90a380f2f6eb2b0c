// matrices.hpp: `ldmatrix`, `stmatrix`, `mma` and `wmma`, as the shuffles, weak accesses and products that they come
// to.
#pragma once

#include <string_view>
#include <vector>

#include "litmus/ptx/names.hpp"

namespace dogcat::ptx {

[[nodiscard]] bool is_matrix_instruction(std::string_view first_word);

// Reads one statement, up to its semicolon. Throws a Refusal or a Shortfall for a shape or a type that it does not
// know.
[[nodiscard]] std::vector<Instruction> read_matrix_instruction(syntax::Scanner& scanner, const Names& names,
                                                               Storage& storage);

}  // namespace dogcat::ptx
