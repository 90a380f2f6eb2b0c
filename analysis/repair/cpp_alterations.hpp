// cpp_alterations.hpp: finds the words of a C++ statement that made an instruction, and changes them.
#pragma once

#include "analysis/repair/cpp_outline.hpp"
#include "analysis/repair/medium.hpp"

namespace dogcat::repair {

struct CppAlteration {
  std::span<const Document> documents;
  int document = 0;
  const CppOutline& outline;
  const Instruction& instruction;
  Alteration alteration;
  std::string variable;  // that the instruction accesses, if known
  std::string type;      // of what it moves, in C++
};

[[nodiscard]] std::optional<Rewrite> alter_statement(const CppAlteration& wanted, const CppStatement& statement);

// An atomic's scope is part of its type: this changes the nearest one that is named before the statement.
[[nodiscard]] std::optional<Rewrite> alter_declared_scope(const CppAlteration& wanted, const CppStatement& statement);

}  // namespace dogcat::repair
