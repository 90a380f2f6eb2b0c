// evaluator.hpp: what an instruction does. Everything that runs instructions calls execute(), with a machine of its own
// that says what values, registers and memory are:
//
//   using Word = ...;                                     a value, which the machine may not know yet
//   Word read(const Operand&, Type as);
//   void write(int reg, Word, Type from);
//   Word slice(Word, int width, int offset, Type part);   some bytes of a value of `width` bytes
//   Word join(Word low, Word high, int offset);
//   Word compute(const Instruction&, std::span<const Word> operands, int result);
//   std::optional<bool> decide(Relation, Type, const Operand&, const Operand&);   empty while it is not known
//   std::optional<Word> perform(const Operation&, Word first, Word second);       what it read; empty to wait
//   bool meet(const Instruction&);                        a barrier, collective or asynchronous; false to wait
//
// ConcreteMachine supplies the middle four where a Word is a plain Value.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "litmus/ir/calculation.hpp"
#include "litmus/ir/operation.hpp"

namespace dogcat {

// After `wait`, no register has changed, and the same instruction is executed again.
enum class Flow : std::uint8_t { next, jump, wait, exit, trap };

template <typename Machine>
class ConcreteMachine {
 public:
  using Word = Value;

  static Value slice(Value value, int /*width*/, int offset, Type part) { return slice_of(value, offset, part.bytes); }
  static Value join(Value low, Value high, int offset) { return low | high << (8 * offset); }
  static Value compute(const Instruction& instruction, std::span<const Value> operands, int result) {
    return calculate(instruction, operands, result);
  }
  std::optional<bool> decide(Relation relation, Type type, const Operand& left, const Operand& right) {
    Machine& machine = static_cast<Machine&>(*this);
    return compare(relation, type, machine.read(left, type), machine.read(right, type));
  }

 private:
  ConcreteMachine() = default;
  friend Machine;
};

namespace evaluation {

inline constexpr int most_elements = 16;

template <typename Machine>
auto value_to_write(Machine& machine, const Operation& operation) {
  const Instruction& write = *operation.instruction;
  const int size = write.type.bytes;
  if (write.elements == 1) return machine.read(write.operands[0], write.type);
  if (write.operands.size() == 1) {
    return machine.slice(machine.read(write.operands[0], write.carried_type(1)), write.bytes(),
                         operation.element * size, Type{TypeKind::bits, operation.bytes});
  }
  auto value = machine.read(write.operands[operation.element], write.type);
  for (int next = 1; next * size < operation.bytes; ++next) {
    value = machine.join(value, machine.read(write.operands[next], write.type), next * size);
  }
  return value;
}

template <typename Machine>
void deliver(Machine& machine, const Instruction& read, std::span<const typename Machine::Word> parts) {
  const int size = read.type.bytes;
  if (read.results.size() == 1) {
    auto value = parts.front();
    for (int next = 1; next < std::ssize(parts); ++next) value = machine.join(value, parts[next], next * size);
    machine.write(read.results.front(), value, read.carried_type(1));
    return;
  }
  for (int element = 0; element < std::ssize(read.results); ++element) {
    const auto value =
        parts.size() > 1 ? parts[element] : machine.slice(parts.front(), read.bytes(), element * size, read.type);
    machine.write(read.results[element], value, read.type);
  }
}

template <typename Machine, typename Operations>
Flow perform_all(Machine& machine, const Instruction& instruction, const Operations& operations) {
  using Word = typename Machine::Word;
  std::array<Word, most_elements> parts;
  std::size_t count = 0;
  for (const auto& operation : operations) {
    const Word first = operation.writes() ? value_to_write(machine, operation) : Word{};
    const bool swaps = operation.updates() && instruction.arithmetic == Arithmetic::cas;
    const std::optional<Word> read =
        machine.perform(operation, first, swaps ? machine.read(instruction.operands[1], instruction.type) : first);
    if (!read) return Flow::wait;
    parts[count++] = *read;
  }
  if (!instruction.results.empty()) deliver(machine, instruction, std::span<const Word>{parts.data(), count});
  return Flow::next;
}

template <typename Machine>
void compute_all(Machine& machine, const Instruction& instruction) {
  using Word = typename Machine::Word;
  std::array<Word, most_operands> operands;
  const int count = static_cast<int>(instruction.operands.size());
  for (int index = 0; index < count; ++index) {
    operands[index] = machine.read(instruction.operands[index], operand_type(instruction, index));
  }
  for (int result = 0; result < std::ssize(instruction.results); ++result) {
    machine.write(instruction.results[result],
                  machine.compute(instruction, std::span<const Word>(operands.data(), count), result),
                  result_type(instruction, result));
  }
}

}  // namespace evaluation

// `operations` are lower(instruction), or of a type derived from Operation, which perform() then receives.
template <typename Machine, typename Operations>
Flow execute(Machine& machine, const Instruction& instruction, const Operations& operations) {
  if (instruction.guard) {
    const Relation passes = instruction.guard->negated ? Relation::eq : Relation::ne;
    const std::optional<bool> on = machine.decide(passes, predicate_type, {.reg = instruction.guard->reg}, {});
    if (!on) return Flow::wait;
    if (!*on) return Flow::next;
  }
  switch (instruction.opcode) {
    case Opcode::load:
    case Opcode::store:
    case Opcode::atomic:
    case Opcode::reduction:
    case Opcode::fence:
    case Opcode::proxy_fence: return evaluation::perform_all(machine, instruction, operations);
    case Opcode::move:
      machine.write(instruction.results[0], machine.read(instruction.operands[0], instruction.type), instruction.type);
      break;
    case Opcode::compute: evaluation::compute_all(machine, instruction); break;
    case Opcode::label:
    case Opcode::pause: break;
    case Opcode::jump: return Flow::jump;
    case Opcode::branch: {
      const std::optional<bool> taken =
          machine.decide(instruction.relation, instruction.type, instruction.operands[0], instruction.operands[1]);
      if (!taken) return Flow::wait;
      return *taken ? Flow::jump : Flow::next;
    }
    case Opcode::barrier_sync:
    case Opcode::barrier_arrive:
    case Opcode::asynchronous:
    case Opcode::collective: return machine.meet(instruction) ? Flow::next : Flow::wait;
    case Opcode::exit: return Flow::exit;
    case Opcode::trap: return Flow::trap;
  }
  return Flow::next;
}

}  // namespace dogcat
