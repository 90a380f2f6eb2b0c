#include "litmus/ir/value.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "litmus/ir/float_format.hpp"

namespace dogcat {
namespace {

using Signed = __int128;

Value counting_bytes(unsigned first, int bytes) {
  Value value = 0;
  for (int i = 0; i < bytes; ++i) value |= Value{first + i} << (8 * i);
  return value;
}

Signed as_signed(Value value, int bytes) {
  const int unused = 128 - 8 * bytes;
  return static_cast<Signed>(value << unused) >> unused;
}

float as_float(Value value) { return std::bit_cast<float>(static_cast<std::uint32_t>(value)); }
double as_double(Value value) { return std::bit_cast<double>(static_cast<std::uint64_t>(value)); }
Value bits_of(float number) { return std::bit_cast<std::uint32_t>(number); }
Value bits_of(double number) { return std::bit_cast<std::uint64_t>(number); }

bool is_float_arithmetic(Arithmetic operation) {
  using enum Arithmetic;
  return operation == add || operation == sub || operation == mul || operation == div || operation == min ||
         operation == max;
}

template <typename Float>
Value apply_float(Arithmetic operation, Float left, Float right, bool flush_subnormals) {
  const auto flushed = [&](Float number) {
    return flush_subnormals && std::fpclassify(number) == FP_SUBNORMAL ? std::copysign(Float{0}, number) : number;
  };
  left = flushed(left);
  right = flushed(right);
  switch (operation) {
    case Arithmetic::add: return bits_of(flushed(left + right));
    case Arithmetic::sub: return bits_of(flushed(left - right));
    case Arithmetic::mul: return bits_of(flushed(left * right));
    case Arithmetic::div: return bits_of(flushed(left / right));
    // PTX orders -0.0 below +0.0, which fmin and fmax leave open.
    case Arithmetic::min: return left == right ? bits_of(left) | bits_of(right) : bits_of(std::fmin(left, right));
    case Arithmetic::max: return left == right ? bits_of(left) & bits_of(right) : bits_of(std::fmax(left, right));
    default: throw std::logic_error{"this operation is not defined on floats"};
  }
}

Value divide(Type type, Value left, Value right) {
  if (right == 0) return all_ones(type.bytes);
  if (type.kind != TypeKind::signed_int) return left / right;
  // The least number divided by -1 overflows.
  if (right == all_ones(type.bytes)) return Value{0} - left;
  return static_cast<Value>(as_signed(left, type.bytes) / as_signed(right, type.bytes));
}

Value apply_integer(Arithmetic operation, Type type, Value left, Value right) {
  switch (operation) {
    case Arithmetic::add: return left + right;
    case Arithmetic::sub: return left - right;
    case Arithmetic::mul: return left * right;
    case Arithmetic::div: return divide(type, left, right);
    case Arithmetic::bit_and: return left & right;
    case Arithmetic::bit_or: return left | right;
    case Arithmetic::bit_xor: return left ^ right;
    case Arithmetic::min: return compare(Relation::lt, type, left, right) ? left : right;
    case Arithmetic::max: return compare(Relation::gt, type, left, right) ? left : right;
    case Arithmetic::inc: return left >= right ? 0 : left + 1;
    case Arithmetic::dec: return left == 0 || left > right ? right : left - 1;
    case Arithmetic::exch: return right;
    case Arithmetic::cas: break;
  }
  throw std::logic_error{"cas takes two operands"};
}

template <typename Number>
bool holds(Relation relation, Number left, Number right) {
  switch (relation) {
    case Relation::eq: return left == right;
    case Relation::ne: return left != right;
    case Relation::lt: return left < right;
    case Relation::le: return left <= right;
    case Relation::gt: return left > right;
    case Relation::ge: return left >= right;
  }
  return false;
}

template <typename Float>
std::string format_float(Float number, Value bits) {
  // A NaN keeps its payload, so that different values never share a text.
  if (std::isnan(number)) return fmt::format("0{}{:0{}X}", sizeof(Float) == 4 ? 'f' : 'd', bits, 2 * sizeof(Float));
  std::string text = fmt::format("{}", number);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

}  // namespace

Value dog_value(int bytes) { return counting_bytes(0xD0, bytes); }
Value cat_value(int bytes) { return counting_bytes(0xC0, bytes); }

Value convert(Value value, Type from, Type to) {
  const Value extended = from.kind == TypeKind::signed_int ? static_cast<Value>(as_signed(value, from.bytes))
                                                           : value & all_ones(from.bytes);
  return extended & all_ones(to.bytes);
}

Value apply(Arithmetic operation, Type type, Value left, Value right, bool flush_subnormals) {
  const Value mask = all_ones(type.bytes);
  if (type.kind != TypeKind::floating || !is_float_arithmetic(operation)) {
    return apply_integer(operation, type, left & mask, right & mask) & mask;
  }
  return type.bytes == 4 ? apply_float(operation, as_float(left), as_float(right), flush_subnormals)
                         : apply_float(operation, as_double(left), as_double(right), flush_subnormals);
}

bool compare(Relation relation, Type type, Value left, Value right) {
  const bool by_bits = relation == Relation::eq || relation == Relation::ne;
  if (!by_bits && is_float(type) && floats_in(type) == 1) {
    return holds(relation, decode_float(left, type), decode_float(right, type));
  }
  if (type.kind == TypeKind::signed_int) {
    return holds(relation, as_signed(left, type.bytes), as_signed(right, type.bytes));
  }
  return holds(relation, left & all_ones(type.bytes), right & all_ones(type.bytes));
}

std::string to_string(Type type) {
  if (type.kind <= TypeKind::floating) return "busf"[static_cast<int>(type.kind)] + std::to_string(8 * type.bytes);
  constexpr std::array names{"pred", "f16", "bf16", "tf32", "e4m3x2", "e5m2x2"};
  const std::string name = names.at(static_cast<int>(type.kind) - static_cast<int>(TypeKind::predicate));
  return type.bytes == 4 && type.kind != TypeKind::tf32 ? name + "x2" : name;
}

std::string format_value(Value value, Type type) {
  value &= all_ones(type.bytes);
  if (is_narrow_float(type) && floats_in(type) == 1 && type.bytes == 2 && !std::isnan(decode_float(value, type))) {
    return format_float(static_cast<float>(decode_float(value, type)), value);
  }
  switch (type.kind) {
    case TypeKind::half:
    case TypeKind::bfloat:
    case TypeKind::tf32:
    case TypeKind::e4m3:
    case TypeKind::e5m2:
    case TypeKind::bits: return fmt::format("0x{:0{}x}", value, 2 * type.bytes);
    case TypeKind::predicate:
    case TypeKind::unsigned_int: return fmt::format("{}", value);
    case TypeKind::signed_int: return fmt::format("{}", as_signed(value, type.bytes));
    case TypeKind::floating: break;
  }
  return type.bytes == 4 ? format_float(as_float(value), value) : format_float(as_double(value), value);
}

}  // namespace dogcat
