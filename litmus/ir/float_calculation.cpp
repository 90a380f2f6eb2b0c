#include "litmus/ir/float_calculation.hpp"

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>

#include "litmus/ir/float_format.hpp"

namespace dogcat {
namespace {

constexpr Type f32_type{TypeKind::floating, 4};

Rounding rounding_of(Modifiers modifiers) {
  if (modifiers.has(Modifier::rna)) return Rounding::nearest_away;
  return static_cast<Rounding>(std::max(modifiers.among(Modifier::rn, Modifier::rpi), 0) % 4);
}

double read_float(Value bits, Type type, bool flush) {
  return decode_float(flush ? flush_subnormal(bits, type) : bits, type);
}

Value write_float(long double number, Type type, Modifiers modifiers, bool flush) {
  if (modifiers.has(Modifier::sat)) number = number > 0 ? std::min(number, 1.0L) : 0;
  if (modifiers.has(Modifier::relu) && number <= 0) number = 0;
  if (modifiers.has(Modifier::satfinite) && std::fabs(number) > largest_float(type)) {
    number = std::copysign(largest_float(type), number);
  }
  const Value bits = encode_float(number, type, rounding_of(modifiers));
  return flush ? flush_subnormal(bits, type) : bits;
}

// An inexact sum is given an odd last bit, so that rounding it again to a narrower float is as good as rounding once.
double sum_rounded_to_odd(double left, double right) {
  const double sum = left + right;
  const double part = sum - left;
  const double error = (left - (sum - part)) + (right - part);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<std::uint64_t>(sum) & 1) != 0) return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

double least_or_greatest(const Instruction& instruction, double left, double right) {
  const Modifiers modifiers = instruction.modifiers;
  if (modifiers.has(Modifier::keep_nan) && std::isunordered(left, right)) return left + right;
  const bool signs_differ = std::signbit(left) != std::signbit(right);
  if (modifiers.has(Modifier::abs)) {
    left = std::fabs(left);
    right = std::fabs(right);
  }
  // -0.0 is less than +0.0.
  const bool left_is_less = left < right || (left == right && std::signbit(left));
  double chosen = left_is_less == (instruction.arithmetic == Arithmetic::min) ? left : right;
  if (std::isunordered(left, right)) chosen = std::isnan(left) ? right : left;
  return modifiers.has(Modifier::xorsign) ? std::copysign(chosen, signs_differ ? -1.0 : 1.0) : chosen;
}

double float_function(const Instruction& instruction, double a, double b, double c) {
  const Function function = instruction.function;
  if (function == Function::arithmetic) {
    if (instruction.arithmetic == Arithmetic::add) return a + b;
    if (instruction.arithmetic == Arithmetic::sub) return a - b;
    if (instruction.arithmetic == Arithmetic::mul) return a * b;
    if (instruction.arithmetic != Arithmetic::div) return least_or_greatest(instruction, a, b);
    // div.approx multiplies by a reciprocal, which is 0 for the largest divisors.
    return instruction.modifiers.has(Modifier::approx) && std::fabs(b) > 0x1p126 ? a * std::copysign(0.0, b) : a / b;
  }
  if (function == Function::mad) {
    const bool rounds_twice =
        instruction.type.bytes < 8 && rounding_of(instruction.modifiers) == Rounding::nearest_even;
    return rounds_twice ? sum_rounded_to_odd(a * b, c) : std::fma(a, b, c);
  }
  if (function == Function::abs) return std::fabs(a);
  if (function == Function::neg) return -a;
  if (function == Function::rcp) return 1 / a;
  if (function == Function::sqrt) return std::sqrt(a);
  if (function == Function::rsqrt) return 1 / std::sqrt(a);
  if (function == Function::sin) return std::sin(a);
  if (function == Function::cos) return std::cos(a);
  if (function == Function::lg2) return std::log2(a);
  return function == Function::ex2 ? std::exp2(a) : std::tanh(a);
}

// A double is wide enough that rounding to it, and then in the same way to a narrower float, rounds correctly.
double rounded_function(const Instruction& instruction, const std::array<double, 3>& numbers) {
  const Rounding rounding = rounding_of(instruction.modifiers);
  if (rounding == Rounding::nearest_even) return float_function(instruction, numbers[0], numbers[1], numbers[2]);
  // Volatile keeps the arithmetic between the two changes of mode.
  const volatile double* const inputs = numbers.data();
  std::fesetround(rounding == Rounding::toward_zero ? FE_TOWARDZERO
                  : rounding == Rounding::up        ? FE_UPWARD
                                                    : FE_DOWNWARD);
  const volatile double result = float_function(instruction, inputs[0], inputs[1], inputs[2]);
  std::fesetround(FE_TONEAREST);
  return result;
}

Value float_to_integer(const Instruction& cvt, double number) {
  const Value top_bit = Value{1} << (8 * cvt.type.bytes - 1);
  if (std::isnan(number)) return cvt.type.bytes == 8 || cvt.source_type.bytes == 8 ? top_bit : 0;
  const bool is_signed = cvt.type.kind == TypeKind::signed_int;
  const auto greatest = static_cast<long double>(is_signed ? top_bit - 1 : all_ones(cvt.type.bytes));
  const long double whole = round_to_integer(number, rounding_of(cvt.modifiers));
  return static_cast<Value>(static_cast<__int128>(std::clamp(whole, is_signed ? -greatest - 1 : 0, greatest)));
}

}  // namespace

Value calculate_floats(const Instruction& instruction, std::span<const Value> operands) {
  if (instruction.function == Function::copysign) {
    const Value magnitude = all_ones(instruction.type.bytes) >> 1;
    return (operands[0] & ~magnitude) | (operands[1] & magnitude);
  }
  const Type single = single_float(instruction.type);
  const bool flush = instruction.modifiers.has(Modifier::ftz);
  Value result = 0;
  for (int offset = 0; offset < instruction.type.bytes; offset += single.bytes) {
    std::array<double, 3> numbers{};
    for (std::size_t i = 0; i < std::min(operands.size(), numbers.size()); ++i) {
      numbers[i] = read_float(slice_of(operands[i], offset, single.bytes), single, flush);
    }
    result |= write_float(rounded_function(instruction, numbers), single, instruction.modifiers, flush) << (8 * offset);
  }
  return result;
}

Value convert_floats(const Instruction& cvt, std::span<const Value> operands) {
  const Type from = single_float(cvt.source_type);
  const Type to = single_float(cvt.type);
  const bool flush = cvt.modifiers.has(Modifier::ftz);
  if (!is_float(from)) {
    const auto whole = static_cast<__int128>(convert(operands[0], from, {TypeKind::bits, 16}));
    return write_float(static_cast<long double>(whole), to, cvt.modifiers, false);
  }
  Value result = 0;
  for (int half = 0; half < floats_in(cvt.type); ++half) {
    // Of two operands, the first goes to the upper half.
    const Value bits = operands.size() == 2 ? operands[1 - half] : slice_of(operands[0], half * from.bytes, from.bytes);
    const double number = read_float(bits, from, flush && from == f32_type);
    if (!is_float(to)) return float_to_integer(cvt, number);
    const bool to_whole = cvt.modifiers.among(Modifier::rni, Modifier::rpi) >= 0;
    result |= write_float(to_whole ? round_to_integer(number, rounding_of(cvt.modifiers)) : number, to, cvt.modifiers,
                          flush && to == f32_type)
              << (8 * half * to.bytes);
  }
  return result;
}

bool compare_floats(Modifiers modifiers, Type type, Value left, Value right) {
  const double a = read_float(left, type, modifiers.has(Modifier::ftz));
  const double b = read_float(right, type, modifiers.has(Modifier::ftz));
  const int comparison = modifiers.among(Modifier::eq, Modifier::geu);
  if (comparison < 0) return std::isunordered(a, b) == modifiers.has(Modifier::nan);
  if (std::isunordered(a, b)) return comparison >= static_cast<int>(Modifier::equ);
  return std::array{a == b, a != b, (a < b), a <= b, (a > b), a >= b}[comparison % 6];
}

bool test_float(const Instruction& testp, Value bits) {
  const double number = decode_float(bits, testp.type);
  const bool subnormal = flush_subnormal(bits, testp.type) != bits;
  // PTX counts the zeros as normal.
  const std::array classes{std::isfinite(number),
                           std::isinf(number),
                           !std::isnan(number),
                           std::isnan(number),
                           std::isfinite(number) && !subnormal,
                           subnormal};
  return classes[testp.modifiers.among(Modifier::finite, Modifier::subnormal)];
}

}  // namespace dogcat
