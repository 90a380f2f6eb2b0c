// types.cpp: gives every location, access and register its type, and every constant its value.
#include "litmus/support/limits.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

void widen(std::optional<Type>& type, std::optional<Type> candidate) {
  if (candidate && (!type || candidate->bytes > type->bytes)) type = candidate;
}

// The type of each of the `count` registers or constants that carry an instruction's data.
Type carried_type(const InstructionDraft& each, std::size_t count) {
  const bool whole_vector = !each.instruction.split && each.instruction.elements > 1 && count == 1;
  return whole_vector ? Type{TypeKind::bits, each.type->bytes * each.instruction.elements} : *each.type;
}

void type_locations(Draft& draft) {
  std::vector<std::optional<Type>> widest(draft.locations.size());
  for (const ThreadDraft& thread : draft.threads) {
    for (const InstructionDraft& each : thread.code) {
      if (!each.instruction.accesses_memory() || !each.type) continue;
      const int location = each.instruction.address.location;
      widen(widest[location], draft.test.locations[location].count > 1 ? each.type : carried_type(each, 1));
    }
  }
  std::size_t elements = 0;
  const int most = draft.test.launches.empty() ? limits::elements : limits::launch_elements;
  for (std::size_t i = 0; i < draft.locations.size(); ++i) {
    const LocationDraft& declared = draft.locations[i];
    Location& location = draft.test.locations[i];
    draft.source.limit(declared.offset, elements += location.count, most, "elements in all locations");
    location.type = declared.type.value_or(widest[i].value_or(Type{}));
    location.initial.clear();
    for (const Word& word : declared.initial) {
      location.initial.push_back(read_constant(draft.source, word, location.type));
    }
    const Value fill = location.initial.empty() ? 0 : location.initial.front();
    location.initial.resize(location.count, fill);
  }
}

void type_access(const Draft& draft, InstructionDraft& each) {
  Instruction& access = each.instruction;
  const Location& location = draft.test.locations[access.address.location];
  each.type = each.type.value_or(location.type);
  access.type = *each.type;
  access.address.offset += each.element * location.type.bytes;
  if (each.alignment > 0 && each.alignment < access.type.bytes) {
    access.split = true;
    access.elements = access.type.bytes / each.alignment;
    access.type = {TypeKind::bits, each.alignment};
  }
  if (access.address.offset + access.bytes() > location.bytes()) {
    draft.source.fail(each.location.offset,
                      "this access ends at byte " + std::to_string(access.address.offset + access.bytes()) + ", and " +
                          each.location.quoted() + " has " + std::to_string(location.bytes()),
                      "declare a wider location or an array, such as 'b128 x;' or 'u32 x[8];'");
  }
}

// A register without a declared type takes the widest that is written to it; failing that, that of its first use.
void infer_register_types(ThreadDraft& thread) {
  std::vector<std::optional<Type>> types(thread.registers.size());
  const auto known = [&](int index) {
    return thread.registers[index].type ? thread.registers[index].type : types[index];
  };
  for (const InstructionDraft& each : thread.code) {
    if (!each.type) continue;
    for (const int result : each.instruction.results) {
      widen(types[result], carried_type(each, each.instruction.results.size()));
    }
  }
  const auto pass_through_untyped = [&](const InstructionDraft& each) {
    if (each.type || each.instruction.results.empty()) return;
    for (const Operand& operand : each.instruction.operands) {
      if (operand.is_register()) widen(types[each.instruction.results[0]], known(operand.reg));
    }
  };
  for (const InstructionDraft& each : thread.code) pass_through_untyped(each);
  for (const InstructionDraft& each : thread.code) {
    for (const Operand& operand : each.instruction.operands) {
      if (each.type && operand.is_register() && !known(operand.reg)) {
        types[operand.reg] = carried_type(each, each.instruction.operands.size());
      }
    }
  }
  for (const InstructionDraft& each : thread.code) pass_through_untyped(each);
  for (int i = 0; i < std::ssize(types); ++i) thread.registers[i].type = known(i).value_or(Type{});
}

void type_registers(Draft& draft, int index) {
  ThreadDraft& thread = draft.threads[index];
  infer_register_types(thread);
  for (std::size_t i = 0; i < thread.registers.size(); ++i) {
    const RegisterDraft& declared = thread.registers[i];
    Register& each = draft.test.threads[index].registers[i];
    if (!declared.defined) {
      draft.source.fail(declared.offset, "'" + each.name + "' is no constant, and no register that the thread sets",
                        draft.find_location(each.name) ? "load the location into a register first"
                                                       : "check the spelling, or declare it in the init block");
    }
    each.type = *declared.type;
    if (declared.initial) each.initial = read_constant(draft.source, *declared.initial, each.type);
  }
}

// An untyped move or sum works in the type of its result, and an untyped branch in that of its wider register.
Type implied_type(const Thread& thread, const Instruction& instruction) {
  if (!instruction.results.empty()) return thread.registers[instruction.results[0]].type;
  std::optional<Type> type;
  for (const Operand& operand : instruction.operands) {
    if (instruction.opcode == Opcode::branch && operand.is_register()) widen(type, thread.registers[operand.reg].type);
  }
  return type.value_or(Type{});
}

void check_arithmetic(const Source& source, const InstructionDraft& each) {
  using enum Arithmetic;
  const Instruction& instruction = each.instruction;
  if (!instruction.updates() && instruction.opcode != Opcode::compute) return;
  const Arithmetic operation = instruction.arithmetic;
  const bool on_bits =
      operation == bit_and || operation == bit_or || operation == bit_xor || operation == inc || operation == dec;
  if (on_bits && instruction.type.kind == TypeKind::floating) {
    source.fail(each.offset, "'" + arithmetics[operation] + "' is not defined on floats", "give it an integer type");
  }
  if (instruction.updates() && instruction.type.bytes == 16 && operation != exch && operation != cas) {
    source.fail(each.offset, "the only 128-bit atomics are '.exch' and '.cas'", "use a type of 32 or 64 bits");
  }
}

void finish_instruction(const Source& source, Thread& thread, InstructionDraft& each) {
  Instruction& instruction = each.instruction;
  if (!instruction.accesses_memory()) {
    instruction.type = each.type.value_or(implied_type(thread, instruction));
    each.type = instruction.type;
  }
  check_arithmetic(source, each);
  for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
    if (instruction.operands[i].is_register()) continue;
    instruction.operands[i].constant =
        read_constant(source, each.operands[i], carried_type(each, each.operands.size()));
  }
  for (const int result : instruction.results) {
    const Register& target = thread.registers[result];
    const Type carried = carried_type(each, instruction.results.size());
    // Dropping bytes of a load unseen would hide the very tearing that a test looks for.
    if (instruction.accesses_memory() && target.type.bytes < carried.bytes) {
      source.fail(each.offset, "'" + target.name + "' is " + to_string(target.type) + ", too narrow for this access",
                  "declare it as " + to_string(carried) + ", or without a type");
    }
  }
  thread.code.push_back(instruction);
}

}  // namespace

void resolve_types(Draft& draft) {
  type_locations(draft);
  for (int i = 0; i < std::ssize(draft.threads); ++i) {
    for (InstructionDraft& each : draft.threads[i].code) {
      if (each.instruction.accesses_memory()) type_access(draft, each);
    }
    type_registers(draft, i);
    draft.test.threads[i].code.reserve(draft.threads[i].code.size());
    for (InstructionDraft& each : draft.threads[i].code) finish_instruction(draft.source, draft.test.threads[i], each);
  }
}

}  // namespace dogcat::syntax
