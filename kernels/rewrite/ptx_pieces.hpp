// ptx_pieces.hpp: PTX cut into statements whose text is kept, so that even those that dogcat cannot read pass through.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace dogcat::rewrite {

[[nodiscard]] inline bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

struct Piece {
  enum class Kind : std::uint8_t { instruction, directive, label, open, close };
  Kind kind = Kind::instruction;
  int line = 0;
  std::string guard;   // "%p1" or "!%p1"
  std::string opcode;  // with its qualifiers; a label's name; or the whole of a directive
  std::vector<std::string> operands;
  bool jumps_back = false;

  // The first word of the opcode, and whether a later one is `qualifier` or begins with `qualifier::`.
  [[nodiscard]] std::string_view name() const { return std::string_view{opcode}.substr(0, opcode.find('.')); }
  [[nodiscard]] bool has(std::string_view qualifier) const;
  [[nodiscard]] std::string text() const;
};

// Whatever stands at the top level.
struct Item {
  enum class Kind : std::uint8_t { directive, section, variable, function, kernel };
  Kind kind = Kind::directive;
  std::string name;
  std::string head;  // all of it but a function's body
  bool has_body = false;
  std::vector<Piece> body;
};

// For PTX that read_ptx() has accepted. Comments and `.loc` directives are left out.
[[nodiscard]] std::vector<Item> cut_into_items(std::string_view ptx);

// Replaces each identifier, such as `x` or `%tid.x`, by what `change` makes of it.
[[nodiscard]] std::string map_identifiers(std::string_view text,
                                          const std::function<std::string(const std::string&)>& change);
[[nodiscard]] std::vector<std::string> identifiers(std::string_view text);

// The names in a kernel's list of parameters.
[[nodiscard]] std::vector<std::string> parameter_names(const Item& kernel);

}  // namespace dogcat::rewrite
