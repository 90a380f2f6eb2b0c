// instruction_table.hpp: every instruction that dogcat knows, by the first word of its mnemonic.
#pragma once

#include <span>
#include <string_view>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

// What the word alone says. Qualifiers add the rest, and may pick a related opcode, as `fence.proxy` does.
struct InstructionForm {
  std::string_view name;
  Opcode opcode;
  Proxy proxy = Proxy::generic;
  Arithmetic arithmetic = Arithmetic::add;
  Relation relation = Relation::eq;
};

[[nodiscard]] std::span<const InstructionForm> instruction_table();
// Null for an unknown word.
[[nodiscard]] const InstructionForm* find_form(std::string_view name);
// The word that an access is printed with: "ld", "sust".
[[nodiscard]] std::string_view access_name(const Instruction& access);

}  // namespace dogcat
