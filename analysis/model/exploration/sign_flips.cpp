#include "analysis/model/exploration/sign_flips.hpp"

#include <algorithm>
#include <utility>

namespace dogcat::exploration {
namespace {

constexpr std::uint32_t sign_bit = std::uint32_t{1} << 31;

// Whether the instruction takes nothing but the sign from its first operand.
bool tests_sign(const Instruction& instruction) {
  if (instruction.operands.size() != 2 || instruction.operands[1].is_register()) return false;
  if (instruction.operands[1].special != Special::none || instruction.opcode != Opcode::compute) return false;
  const auto constant = static_cast<std::uint32_t>(instruction.operands[1].constant);
  if (instruction.is_plain_arithmetic()) return instruction.arithmetic == Arithmetic::bit_and && constant == sign_bit;
  if (instruction.function != Function::setp || instruction.type != Type{TypeKind::signed_int, 4}) return false;
  const auto has = [&](Modifier modifier) { return instruction.modifiers.has(modifier); };
  return constant == 0 ? has(Modifier::lt) || has(Modifier::ge)
                       : constant == ~0U && (has(Modifier::gt) || has(Modifier::le));
}

bool works_bit_by_bit(const Instruction& instruction) {
  const Arithmetic arithmetic = instruction.arithmetic;
  return instruction.opcode == Opcode::move ||
         (instruction.opcode == Opcode::compute && instruction.is_plain_arithmetic() &&
          (arithmetic == Arithmetic::bit_xor || arithmetic == Arithmetic::bit_and || arithmetic == Arithmetic::bit_or));
}

}  // namespace

RegisterSet sign_only_registers(const Kernel& kernel, const RegisterSet& observed) {
  RegisterSet sign_only{observed.size()};
  for (int reg = 0; reg < observed.size(); ++reg) {
    if (kernel.registers[reg].type.bytes == 4 && !observed[reg]) sign_only.add(reg);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    const auto needs_whole = [&](int reg) {
      changed |= reg >= 0 && sign_only[reg];
      if (reg >= 0) sign_only.remove(reg);
    };
    for (auto instruction = kernel.code.rbegin(); instruction != kernel.code.rend(); ++instruction) {
      for (const Address* address : instruction->addresses()) needs_whole(address == nullptr ? -1 : address->reg);
      const bool passes_on = works_bit_by_bit(*instruction) && sign_only[instruction->results.front()];
      if (instruction->type.bytes == 4 && (passes_on || tests_sign(*instruction))) continue;
      for (const Operand& operand : instruction->operands) needs_whole(operand.reg);
    }
  }
  return sign_only;
}

bool flips_only_at_ends_of_rounds(const Run& run, const History& counter) {
  if (!counter.state.always_ordered || counter.state.order_origins != 0) return false;
  for (int start = 0, end = 0; start < counter.last(); start = end) {
    std::uint64_t sum = static_cast<std::uint32_t>(run.write(counter, start).written.value) & ~sign_bit;
    std::uint32_t least = ~std::uint32_t{0};
    // A round ends where a thread has seen it whole before its next update.
    do {
      const Record& update = run.write(counter, ++end);
      const bool adds = update.operation != nullptr && update.operation->updates() &&
                        update.operation->instruction->arithmetic == Arithmetic::add;
      if (!adds || update.seen_before < start) return false;
      const auto step = static_cast<std::uint32_t>(update.written.value - update.read);
      sum += step;
      least = std::min(least, step);
    } while (end < counter.last() && run.write(counter, end + 1).seen_before < end);
    if (sum - least >= sign_bit) return false;
  }
  return true;
}

}  // namespace dogcat::exploration
