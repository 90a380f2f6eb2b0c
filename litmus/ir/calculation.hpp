// calculation.hpp: the values that instructions compute.
#pragma once

#include <optional>
#include <span>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

inline constexpr int most_operands = 4;  // of a `compute` or a collective

// The types in which an instruction takes an operand, and gives a result.
[[nodiscard]] Type operand_type(const Instruction& instruction, int operand);
[[nodiscard]] Type result_type(const Instruction& instruction, int result);
// Whether the operand may be written `!p`.
[[nodiscard]] bool can_be_negated(const Instruction& instruction, int operand);
[[nodiscard]] Value calculate(const Instruction& compute, std::span<const Value> operands, int result);
// The hardware's result may differ from calculate()'s in its last bits: ex2, sin, div.approx and the like.
[[nodiscard]] inline bool is_approximate(const Instruction& compute) {
  return compute.modifiers.has(Modifier::approx) || compute.modifiers.has(Modifier::full);
}

// What an atomic writes to one element; nothing for a compare-and-swap that fails (§8.4).
[[nodiscard]] std::optional<Value> updated_value(const Instruction& atomic, bool in_shared_memory, Value old,
                                                 Value first, Value second);

}  // namespace dogcat
