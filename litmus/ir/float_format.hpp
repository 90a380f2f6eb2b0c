// float_format.hpp: between numbers and the bits of PTX's floats, one float at a time.
#pragma once

#include "litmus/ir/value.hpp"

namespace dogcat {

enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up, nearest_away };

// How many floats a value of the type holds: 2 for f16x2 and the like, or else 1.
[[nodiscard]] constexpr int floats_in(Type type) {
  return type.kind >= TypeKind::e4m3 || (is_narrow_float(type) && type.kind != TypeKind::tf32 && type.bytes == 4) ? 2
                                                                                                                  : 1;
}
[[nodiscard]] constexpr Type single_float(Type type) { return {type.kind, type.bytes / floats_in(type)}; }

// `type` is a single_float(). A NaN of under 64 bits is encoded as PTX's canonical one.
[[nodiscard]] double decode_float(Value bits, Type type);
[[nodiscard]] Value encode_float(long double number, Type type, Rounding rounding = Rounding::nearest_even);
[[nodiscard]] double largest_float(Type type);
// A subnormal becomes a zero of the same sign.
[[nodiscard]] Value flush_subnormal(Value bits, Type type);

[[nodiscard]] long double round_to_integer(long double number, Rounding rounding);

}  // namespace dogcat
