// outline.hpp: the parts of a PTX file, and the statements of a function's body. It reads no instructions.
#pragma once

#include <map>

#include "litmus/ptx/reader.hpp"
#include "litmus/syntax/statement.hpp"

namespace dogcat::ptx {

// Thrown at valid PTX that dogcat cannot follow. Without words, it is about the operands of the instruction at hand.
struct Shortfall {
  std::string what;  // "a call to 'malloc'"
};

// One name of a `.reg`, `.param`, `.shared` ... directive.
struct Declaration {
  std::string name;  // with its '%', if it has one
  std::size_t offset = 0;
  std::optional<StateSpace> space;  // empty for a register
  std::optional<Type> type;  // empty for one that dogcat does not know, such as a texture's or a vector register's
  int alignment = 1;
  std::vector<int> dimensions;  // a vector's length is the last; 0 for `[]`
  int registers = 0;            // `%r<11>`
  bool is_extern = false;
  std::size_t initializer = syntax::none;  // where it begins

  // Capped far above any limit.
  [[nodiscard]] std::int64_t bytes() const;
};

struct Routine {
  syntax::Word name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  KernelSignature shape;            // only the directives about blocks and clusters
  std::size_t body = syntax::none;  // its '{'; none if it is only declared
  Position body_position;
};

struct Outline {
  std::vector<Routine> routines;  // in order, each once
  std::map<std::string_view, int> routine_numbers;
  std::vector<Declaration> variables;
  std::map<int, std::string> files;

  [[nodiscard]] const Routine* find_routine(std::string_view name) const;
};

struct BodyPart {
  enum class Kind : std::uint8_t { open, close, label, declaration, branch_targets, source_line, instruction };
  Kind kind = Kind::instruction;
  // A label's name, with or without targets. An instruction with its guard, and a declaration, up to their ';'.
  syntax::Word text;
  int line = 0;
  int column = 0;
};

// What a `.loc` says.
struct LineMark {
  using Place = std::array<int, 3>;  // file, line and column
  Place place{};
  std::optional<Place> inlined_at;
};

[[nodiscard]] Outline read_outline(const syntax::Source& source);
// From the body's own `open` to its `close`.
[[nodiscard]] std::vector<BodyPart> split_body(const syntax::Source& source, const Routine& routine);
// Up to the ';'.
[[nodiscard]] std::vector<Declaration> read_declarations(syntax::Scanner& scanner);
LineMark read_line_mark(syntax::Scanner& scanner);

[[nodiscard]] syntax::Token read_name(syntax::Scanner& scanner);
[[nodiscard]] inline std::string spelling_of(const syntax::Token& token) {
  return token.marked ? "%" + token.word.str() : token.word.str();
}

}  // namespace dogcat::ptx
