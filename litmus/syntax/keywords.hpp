// keywords.hpp: the words for each enumeration, shared by the parser and the printer.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "litmus/ir/test.hpp"

namespace dogcat::syntax {

// The words stand in the order of the enumeration.
template <typename Enum, std::size_t Count>
struct Keywords {
  std::array<std::string_view, Count> words;

  [[nodiscard]] std::string operator[](Enum value) const { return std::string{words.at(static_cast<int>(value))}; }
  [[nodiscard]] std::optional<Enum> find(std::string_view word) const {
    for (std::size_t i = 0; i < Count; ++i) {
      if (words[i] == word) return static_cast<Enum>(i);
    }
    return std::nullopt;
  }
};

inline constexpr Keywords<Scope, 4> scopes{{"cta", "cluster", "gpu", "sys"}};
inline constexpr Keywords<Order, 8> orders{
    {"weak", "volatile", "mmio", "relaxed", "acquire", "release", "acq_rel", "sc"}};
inline constexpr Keywords<Proxy, 6> proxies{{"generic", "surface", "texture", "constant", "alias", "nc"}};
inline constexpr Keywords<Space, 3> spaces{{"global", "shared", "host"}};
inline constexpr Keywords<Spelling, 3> spellings{{"ptx", "cuda", "atomic_ref"}};
inline constexpr Keywords<Arithmetic, 13> arithmetics{
    {"add", "sub", "mul", "div", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"}};
inline constexpr Keywords<Relation, 6> relations{{"eq", "ne", "lt", "le", "gt", "ge"}};
inline constexpr Keywords<Relation, 6> relation_symbols{{"==", "!=", "<", "<=", ">", ">="}};
inline constexpr Keywords<Quantifier, 3> quantifiers{{"exists", "~exists", "forall"}};

}  // namespace dogcat::syntax
