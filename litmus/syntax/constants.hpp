// constants.hpp: the names of types, and constants, which mean nothing until their type is known.
#pragma once

#include <optional>
#include <string_view>

#include "litmus/syntax/scanner.hpp"

namespace dogcat::syntax {

// Tables add instructions and shorthands to PTX, and give a few of its spellings a meaning of their own.
enum class Dialect : std::uint8_t { table, compiled };

// "u32", "F64", "b128", "pred", "bf16x2".
[[nodiscard]] std::optional<Type> type_named(std::string_view word);

// A number, or one of `dog`, `cat`, `ones` and `inf`.
[[nodiscard]] bool is_constant(std::string_view word);

// Fails if the constant is malformed, or does not fit the type. As in PTX, compiled code may have octal, and
// its constants are cut or rounded to the type.
[[nodiscard]] Value read_constant(const Source& source, const Word& word, Type type, Dialect dialect = Dialect::table);

}  // namespace dogcat::syntax
