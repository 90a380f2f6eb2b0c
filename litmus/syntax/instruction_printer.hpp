// instruction_printer.hpp: one instruction or constant of a table, as text that parses back to it.
#pragma once

#include <string>

#include "litmus/ir/test.hpp"

namespace dogcat::syntax {

[[nodiscard]] std::string print_constant(Value value, Type type);
// Unless `typed`, the default type is left out wherever it may be.
[[nodiscard]] std::string print_cell(const Test& test, int thread, const Instruction& instruction, bool typed);

}  // namespace dogcat::syntax
