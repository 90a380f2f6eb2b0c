// instruction_table.hpp: every instruction that dogcat knows, by the first word of its mnemonic.
#pragma once

#include <span>
#include <string_view>

#include "litmus/ir/instruction.hpp"

namespace dogcat {

// One letter for the type of each result or operand. Any past the letters is a predicate.
//   t the instruction's type      w the same, doubled by .wide     s its second type     e an equal part of t
//   u u32       a an address      p a predicate                    r the block's rank in its cluster, never written out
//   m a lane's fragment of a matrix: up to four registers in one value
struct Roles {
  std::string_view results;
  std::string_view operands;
};

// Sets of types, which `|` joins.
namespace types {
inline constexpr unsigned word = 1;     // 32-bit integers
inline constexpr unsigned integer = 3;  // of up to 64 bits
inline constexpr unsigned bits = 7;     // of any width
inline constexpr unsigned f32 = 8;
inline constexpr unsigned floating = 24;  // f32 and f64
inline constexpr unsigned half = 32;      // f16, bf16 and their pairs
inline constexpr unsigned other_float = 64;
inline constexpr unsigned predicate = 128;
[[nodiscard]] bool contains(unsigned set, Type type);
}  // namespace types

// What the word alone says. Qualifiers add the rest, and may pick a related opcode, as `fence.proxy` does.
struct InstructionForm {
  std::string_view name;
  Opcode opcode;
  Proxy proxy = Proxy::generic;
  Arithmetic arithmetic = Arithmetic::add;
  Relation relation = Relation::eq;
  Collective collective = Collective::none;
  bool tables_only = false;  // the tables' dialect has it, and PTX does not
  // The rest is for a `compute`, which may have several rows that differ in `types`.
  Function function = Function::arithmetic;
  Roles roles;
  unsigned types = 0;
  unsigned source_types = 0;
  // Groups such as "rn|rz|rm|rp! ftz sat". At most one of each may be given, and one must be if it ends in '!'.
  std::string_view modifiers;
  bool takes_carry = false;
};

[[nodiscard]] std::span<const InstructionForm> instruction_table();
// Null for an unknown word, or for a type that its instruction does not take.
[[nodiscard]] const InstructionForm* find_form(std::string_view name, std::optional<Type> type = std::nullopt);
// The row that a `compute` is printed by; null if there is none for its type.
[[nodiscard]] const InstructionForm* form_of(const Instruction& compute);
// For any instruction but an access.
[[nodiscard]] Roles roles_of(const Instruction& instruction);
// The word that an access is printed with: "ld", "sust".
[[nodiscard]] std::string_view access_name(const Instruction& access);

}  // namespace dogcat
