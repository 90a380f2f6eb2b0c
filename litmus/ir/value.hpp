// value.hpp: typed values of up to 128 bits, and the arithmetic that the checker and the CPU back end share.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace dogcat {

// A bit pattern, zero-extended from its type's width. Memory is little-endian.
using Value = unsigned __int128;

// `floating` is f32 and f64. The kinds from `half` on are narrower floats; a type with room for two holds a pair.
// clang-format off
enum class TypeKind : std::uint8_t {
  bits, unsigned_int, signed_int, floating, predicate,
  half, bfloat, tf32, e4m3, e5m2,
};
// clang-format on

// The default, s32, is the type of the dialect's untyped cells.
struct Type {
  TypeKind kind = TypeKind::signed_int;
  int bytes = 4;  // 1, 2, 4, 8 or 16; floats have 4 or 8
  auto operator<=>(const Type&) const = default;
};

[[nodiscard]] constexpr bool is_narrow_float(Type type) { return type.kind >= TypeKind::half; }
[[nodiscard]] constexpr bool is_float(Type type) { return type.kind == TypeKind::floating || is_narrow_float(type); }

// `exch` yields its second operand. `cas` takes two operands, and is not handled by apply().
enum class Arithmetic : std::uint8_t { add, sub, mul, div, bit_and, bit_or, bit_xor, min, max, inc, dec, exch, cas };
enum class Relation : std::uint8_t { eq, ne, lt, le, gt, ge };

[[nodiscard]] constexpr Value all_ones(int bytes) { return bytes >= 16 ? ~Value{0} : (Value{1} << (8 * bytes)) - 1; }

[[nodiscard]] constexpr Value slice_of(Value value, int offset, int bytes) {
  return (value >> (8 * offset)) & all_ones(bytes);
}
[[nodiscard]] constexpr std::uint8_t byte_of(Value value, int index) {
  return static_cast<std::uint8_t>(value >> (8 * index));
}

// The constants `dog` and `cat`: byte i is 0xD0 + i and 0xC0 + i, so every byte names its writer and its place.
[[nodiscard]] Value dog_value(int bytes);
[[nodiscard]] Value cat_value(int bytes);

// Sign-extends from a signed type, zero-extends from any other, then truncates. Floats keep their bits.
[[nodiscard]] Value convert(Value value, Type from, Type to);

// Integers wrap, and division by zero gives all ones. Floats round to nearest even; `flush_subnormals` turns subnormal
// inputs and results into a zero of the same sign.
[[nodiscard]] Value apply(Arithmetic operation, Type type, Value left, Value right, bool flush_subnormals = false);

// `eq` and `ne` compare bits, so -0.0 differs from 0.0. The others order the values as numbers of `type`.
[[nodiscard]] bool compare(Relation relation, Type type, Value left, Value right);

// The PTX suffix without its dot: "u32", "f64", "b128".
[[nodiscard]] std::string to_string(Type type);

// As in results: decimal integers, zero-padded "0x..." for bits, and a float's shortest exact form.
[[nodiscard]] std::string format_value(Value value, Type type);

}  // namespace dogcat
