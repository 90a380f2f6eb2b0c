// statement.hpp: an instruction as it is written, in a table or by a compiler, before its names are looked up.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "litmus/ir/instruction_table.hpp"
#include "litmus/syntax/constants.hpp"

namespace dogcat::syntax {

// A register, a constant or a symbol.
struct Token {
  Word word;                // without its '%'
  bool marked = false;      // it had one
  bool negated = false;     // `!p`
  std::int64_t offset = 0;  // `x+4`
};

// The registers that instructions use without naming them, and the one that takes an unwanted result.
inline constexpr std::string_view carry_register = "CC";
inline constexpr std::string_view sink_register = "_";

struct WrittenAddress {
  StateSpace space = StateSpace::generic;
  Token base;
  bool bracketed = false;
  std::optional<Token> index;  // `a[3]`, `a[t]`
};

struct Statement {
  Instruction instruction;  // all but its types, and what the tokens below stand for
  Word mnemonic;
  const InstructionForm* form = nullptr;
  std::optional<Type> type;  // of one element of a vector, but of the whole of a split access
  int alignment = 0;
  bool counts_threads = false;  // a barrier in real PTX's spelling, whose second operand is not the tables'
  bool has_policy = false;      // `.L2::cache_hint`, which adds an operand
  bool expects_bytes = false;   // an arrival whose operand is not its count
  bool multicasts = false;

  std::optional<Token> guard;
  std::vector<Token> results;
  std::vector<Token> operands;
  std::array<WrittenAddress, 3> addresses;  // as Instruction::addresses() orders them
  Word label;
};

// What the readers below throw at an instruction that dogcat does not know. In a table it is the writer's slip, and
// in compiled code PTX that dogcat does not support.
struct Refusal {
  std::size_t offset = 0;
  std::string message;
  std::string hint;
};

// An opcode with its qualifiers, which may come in any order: `ld.relaxed.gpu.global.u32`.
[[nodiscard]] Statement read_mnemonic(Scanner& scanner, Dialect dialect);
// The mnemonic and its operands, after any guard.
[[nodiscard]] Statement read_statement(Scanner& scanner, Dialect dialect);
[[nodiscard]] std::optional<Token> read_guard(Scanner& scanner, Dialect dialect);
[[nodiscard]] Token read_token(Scanner& scanner, Dialect dialect, std::string_view hint);
// Likewise, with any offset: `x+4`.
[[nodiscard]] Token read_offset_token(Scanner& scanner, Dialect dialect, std::string_view hint);

// Why no atomic does this to the type, if none does.
[[nodiscard]] std::optional<Refusal> atomic_problem(Arithmetic operation, Type type);

// "tid.x", "laneid".
[[nodiscard]] std::optional<Special> special_named(std::string_view name);

}  // namespace dogcat::syntax
