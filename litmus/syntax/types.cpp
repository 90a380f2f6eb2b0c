// types.cpp: gives every location, access and register its type, and every constant its value.
#include <algorithm>

#include "litmus/ir/calculation.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/statement.hpp"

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

// These two need the instruction's type to be known.
Type type_read(const InstructionDraft& each, int operand) {
  return each.instruction.accesses_memory() ? carried_type(each, each.operands.size())
                                            : operand_type(each.instruction, operand);
}

Type type_written(const InstructionDraft& each, int result) {
  return each.instruction.accesses_memory() ? carried_type(each, each.instruction.results.size())
                                            : result_type(each.instruction, result);
}

void type_locations(Draft& draft) {
  std::vector<std::optional<Type>> widest(draft.locations.size());
  for (const ThreadDraft& thread : draft.threads) {
    for (const InstructionDraft& each : thread.code) {
      const auto [address, source, signal] = each.instruction.addresses();
      if (signal != nullptr && signal->location >= 0) widen(widest[signal->location], Type{TypeKind::bits, 8});
      if (address == nullptr || !each.type || address->location < 0) continue;
      widen(widest[address->location],
            draft.test.locations[address->location].count > 1 ? each.type : carried_type(each, 1));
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
  if (access.address.location < 0 && !each.type) {
    draft.source.fail(each.offset, "an access through a register needs a type", "add one, such as '.u32'");
  }
  if (!each.type) each.type = draft.test.locations[access.address.location].type;
  access.type = *each.type;
  if (each.alignment > 0 && each.alignment < access.type.bytes) {
    access.split = true;
    access.elements = access.type.bytes / each.alignment;
    access.type = {TypeKind::bits, each.alignment};
  }
}

void place_in_location(const Draft& draft, InstructionDraft& each, int index) {
  Address* address = each.instruction.address_at(index);
  if (address == nullptr || address->location < 0) return;
  const Location& location = draft.test.locations[address->location];
  const std::size_t where = each.addresses[index].name.offset;
  address->offset += each.addresses[index].element * location.type.bytes;
  // How far a copy reaches is known only when it runs.
  const int end = address->offset + (index == 2 ? 8 : each.instruction.copies() ? 1 : each.instruction.bytes());
  if (address->reg >= 0) {
    address->scale = location.type.bytes;
  } else if (address->offset < 0) {
    draft.source.fail(where, "this access begins before '" + location.name + "'", "check its offset");
  } else if (end > location.bytes()) {
    draft.source.fail(where,
                      "this access ends at byte " + std::to_string(end) + ", and '" + location.name + "' has " +
                          std::to_string(location.bytes()),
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
    for (int result = 0; result < std::ssize(each.instruction.results); ++result) {
      widen(types[each.instruction.results[result]], type_written(each, result));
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
    for (int index = 0; index < std::ssize(each.instruction.operands); ++index) {
      const Operand& operand = each.instruction.operands[index];
      if (each.type && operand.is_register() && !known(operand.reg)) types[operand.reg] = type_read(each, index);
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
  const Instruction& instruction = each.instruction;
  if (instruction.updates()) {
    if (const auto problem = atomic_problem(instruction.arithmetic, instruction.type)) {
      source.fail(each.offset, problem->message, problem->hint);
    }
  } else if (instruction.opcode == Opcode::compute && form_of(instruction) == nullptr) {
    source.fail(each.offset,
                "this is not defined on " + (is_float(instruction.type) ? "floats" : to_string(instruction.type)),
                "give it another type");
  }
}

// A register that nothing sets holds 0, and so a slip in its name would silently skip an instruction or fault.
void check_guard_and_address(const Draft& draft, int index, const InstructionDraft& each) {
  const ThreadDraft& thread = draft.threads[index];
  const auto check = [&](int reg, const std::string& role, const std::string& hint) {
    const auto writes = [&](const InstructionDraft& other) {
      return std::ranges::count(other.instruction.results, reg) != 0;
    };
    if (thread.registers[reg].observable || thread.registers[reg].initial || std::ranges::any_of(thread.code, writes))
      return;
    draft.source.fail(each.offset,
                      "nothing sets the " + role + " '" + draft.test.threads[index].registers[reg].name + "'", hint);
  };
  const Instruction& instruction = each.instruction;
  if (instruction.guard) check(instruction.guard->reg, "predicate", "write 'setp.eq.u32 p, r0, 0' before it");
  if (instruction.guard && thread.registers[instruction.guard->reg].type != predicate_type) {
    draft.source.fail(each.offset, "this instruction's guard is no predicate", "set it with 'setp' alone");
  }
  for (const Address* address : instruction.addresses()) {
    if (address == nullptr || address->reg < 0) continue;
    check(address->reg, "address", "name the location itself, or write 'mov.u64 %rd1, x' before it");
  }
  if (instruction.action == AsyncAction::copy && instruction.operands[1].is_register() &&
      thread.registers[instruction.operands[1].reg].type == predicate_type) {
    draft.source.fail(each.offset, "in a table, a copy takes the size of its source",
                      "make it of the predicate with 'selp'");
  }
}

void finish_instruction(const Source& source, Thread& thread, InstructionDraft& each) {
  Instruction& instruction = each.instruction;
  if (!instruction.accesses_memory()) {
    instruction.type = each.type.value_or(implied_type(thread, instruction));
    each.type = instruction.type;
  }
  check_arithmetic(source, each);
  for (int i = 0; i < std::ssize(instruction.operands); ++i) {
    Operand& operand = instruction.operands[i];
    if (operand.is_register() || operand.special != Special::none || operand.location >= 0) continue;
    operand.constant = read_constant(source, each.operands[i], type_read(each, i));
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
      if (each.type) each.instruction.type = *each.type;
      if (each.instruction.accesses_memory()) type_access(draft, each);
      for (int index = 0; index < 3; ++index) place_in_location(draft, each, index);
    }
    type_registers(draft, i);
    draft.test.threads[i].code.reserve(draft.threads[i].code.size());
    for (InstructionDraft& each : draft.threads[i].code) {
      check_guard_and_address(draft, i, each);
      finish_instruction(draft.source, draft.test.threads[i], each);
    }
  }
}

}  // namespace dogcat::syntax
