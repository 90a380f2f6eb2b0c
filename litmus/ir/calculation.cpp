#include "litmus/ir/calculation.hpp"

namespace dogcat {

Type operand_type(const Instruction& instruction, int /*operand*/) { return instruction.type; }

Type result_type(const Instruction& instruction, int /*result*/) { return instruction.type; }

Value calculate(const Instruction& compute, std::span<const Value> operands, int /*result*/) {
  return apply(compute.arithmetic, compute.type, operands[0], operands[1]);
}

std::optional<Value> updated_value(const Instruction& atomic, bool in_shared_memory, Value old, Value first,
                                   Value second) {
  if (atomic.arithmetic == Arithmetic::cas) return old == first ? std::optional{second} : std::nullopt;
  // Single-precision atomics flush subnormals on global memory, and keep them on shared memory.
  const bool flush = atomic.type == Type{TypeKind::floating, 4} && !in_shared_memory;
  return apply(atomic.arithmetic, atomic.type, old, first, flush);
}

}  // namespace dogcat
