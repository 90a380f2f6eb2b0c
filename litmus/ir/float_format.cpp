#include "litmus/ir/float_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace dogcat {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "a 64-bit integer must be rounded only once");

struct FloatLayout {
  int exponent_bits;
  int fraction_bits;
  int unused_bits = 0;  // below the fraction
  bool has_infinity = true;

  [[nodiscard]] int least_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  [[nodiscard]] std::uint64_t sign() const { return std::uint64_t{1} << (exponent_bits + fraction_bits); }
  [[nodiscard]] std::uint64_t least_normal() const { return std::uint64_t{1} << fraction_bits; }
  [[nodiscard]] std::uint64_t past_largest() const { return sign() - (has_infinity ? least_normal() : 1); }
};

FloatLayout layout_of(Type type) {
  if (type.kind == TypeKind::half) return {5, 10};
  if (type.kind == TypeKind::bfloat) return {8, 7};
  if (type.kind == TypeKind::tf32) return {8, 10, 13};
  if (type.kind == TypeKind::e4m3) return {4, 3, 0, false};
  if (type.kind == TypeKind::e5m2) return {5, 2};
  return type.bytes == 4 ? FloatLayout{8, 23} : FloatLayout{11, 52};
}

}  // namespace

double decode_float(Value bits, Type type) {
  if (type.kind == TypeKind::floating) {
    return type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                           : std::bit_cast<double>(static_cast<std::uint64_t>(bits));
  }
  const FloatLayout layout = layout_of(type);
  const auto word = static_cast<std::uint64_t>(bits >> layout.unused_bits);
  const std::uint64_t magnitude = word & (layout.sign() - 1);
  const int scale = std::max(static_cast<int>(magnitude >> layout.fraction_bits) - 1, 0);
  double number = std::ldexp(static_cast<double>(magnitude - scale * layout.least_normal()),
                             scale + layout.least_exponent() - layout.fraction_bits);
  if (magnitude >= layout.past_largest()) {
    number = layout.has_infinity && magnitude == layout.past_largest() ? HUGE_VAL : std::nan("");
  }
  return (word & layout.sign()) != 0 ? -number : number;
}

long double round_to_integer(long double number, Rounding rounding) {
  switch (rounding) {
    case Rounding::nearest_even: break;
    case Rounding::toward_zero: return std::trunc(number);
    case Rounding::down: return std::floor(number);
    case Rounding::up: return std::ceil(number);
    case Rounding::nearest_away: return std::round(number);
  }
  return std::rint(number);
}

Value encode_float(long double number, Type type, Rounding rounding) {
  const FloatLayout layout = layout_of(type);
  if (std::isnan(number) && type.bytes < 8) return Value{layout.sign() - 1} << layout.unused_bits;
  if (type.kind == TypeKind::floating && (rounding == Rounding::nearest_even || std::isnan(number))) {
    return type.bytes == 4 ? Value{std::bit_cast<std::uint32_t>(static_cast<float>(number))}
                           : Value{std::bit_cast<std::uint64_t>(static_cast<double>(number))};
  }
  const bool negative = std::signbit(number);
  Value magnitude = layout.past_largest();
  if (std::isfinite(number)) {
    const int exponent = number == 0 ? layout.least_exponent() : std::max(std::ilogb(number), layout.least_exponent());
    const long double steps = round_to_integer(std::ldexp(number, layout.fraction_bits - exponent), rounding);
    // A fraction that rounds up to 2 carries into the exponent.
    const Value rounded = (static_cast<Value>(exponent - layout.least_exponent()) << layout.fraction_bits) +
                          static_cast<std::uint64_t>(std::fabs(steps));
    const bool stays_finite =
        rounding == Rounding::toward_zero || rounding == (negative ? Rounding::up : Rounding::down);
    magnitude = std::min(rounded, magnitude - (stays_finite ? 1 : 0));
  }
  return (magnitude | (negative ? layout.sign() : 0)) << layout.unused_bits;
}

double largest_float(Type type) {
  const FloatLayout layout = layout_of(type);
  return decode_float(Value{layout.past_largest() - 1} << layout.unused_bits, type);
}

Value flush_subnormal(Value bits, Type type) {
  const FloatLayout layout = layout_of(type);
  const bool subnormal = (bits >> layout.unused_bits & (layout.sign() - 1)) < layout.least_normal();
  return subnormal ? bits & Value{layout.sign()} << layout.unused_bits : bits;
}

}  // namespace dogcat
