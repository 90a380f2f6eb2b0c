// float_calculation.hpp: calculate()'s work on floats.
#pragma once

#include <span>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

// Arithmetic and functions whose operands and result all have the instruction's type.
[[nodiscard]] Value calculate_floats(const Instruction& instruction, std::span<const Value> operands);
// `cvt`, from or to a float.
[[nodiscard]] Value convert_floats(const Instruction& cvt, std::span<const Value> operands);
// The comparison that `modifiers` name, of two single floats.
[[nodiscard]] bool compare_floats(Modifiers modifiers, Type type, Value left, Value right);
[[nodiscard]] bool test_float(const Instruction& testp, Value bits);

}  // namespace dogcat
