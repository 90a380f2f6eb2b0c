// variables.hpp: gives a module's global, constant and shared variables their addresses and first values.
#pragma once

#include <set>

#include "litmus/ptx/outline.hpp"

namespace dogcat::ptx {

struct Symbol {
  StateSpace space = StateSpace::global;
  std::uint64_t address = 0;  // within its space
};

class Variables {
 public:
  Variables(const syntax::Source& source, const Outline& outline);

  // A variable or a function at the file's top level. These two throw a Shortfall for a variable that cannot be
  // modelled.
  [[nodiscard]] std::optional<Symbol> find(const std::string& name);
  // Shared variables join the module only when this is first asked about them.
  [[nodiscard]] Symbol symbol_of(const Declaration& declaration);
  // Where cooperative groups keep what the warps of a large tile share.
  [[nodiscard]] std::uint64_t reserved_shared();
  // The functions that a pointer may lead to, in the order of the file.
  [[nodiscard]] const std::set<const Routine*>& pointed_at();

  [[nodiscard]] const std::vector<Variable>& all() const { return variables_; }

 private:
  [[nodiscard]] std::optional<int> place(const Declaration& declaration);
  void initialize(const Declaration& declaration, int index);
  void read_values(syntax::Scanner& scanner, const Declaration& declaration, std::size_t dimension, std::int64_t offset,
                   std::vector<std::uint8_t>& bytes);
  [[nodiscard]] Value read_value(syntax::Scanner& scanner, Type type, int depth);

  const syntax::Source& source_;
  const Outline& outline_;
  std::map<std::string, const Declaration*> top_level_;
  std::map<std::size_t, std::optional<int>> placed_;  // by the declaration's offset; empty if it is refused
  std::map<StateSpace, int> used_slots_;
  std::set<const Routine*> pointed_at_;
  bool searched_code_ = false;
  std::size_t initial_bytes_ = 0;
  std::vector<Variable> variables_;
};

// As the source spells a function's or a variable's name; unchanged if it is not mangled.
[[nodiscard]] std::string demangle(const std::string& name);

}  // namespace dogcat::ptx
