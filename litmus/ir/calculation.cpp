#include "litmus/ir/calculation.hpp"

#include <algorithm>
#include <array>

#include "litmus/ir/float_calculation.hpp"
#include "litmus/ir/float_format.hpp"
#include "litmus/ir/instruction_table.hpp"
#include "litmus/ir/module.hpp"

namespace dogcat {
namespace {

using Wide = __int128;

constexpr Type u32_type{TypeKind::unsigned_int, 4};

Type type_in_role(const Instruction& instruction, std::string_view roles, int index) {
  const Type type = instruction.type;
  switch (index < std::ssize(roles) ? roles[index] : 'p') {
    case 't': return type;
    case 's': return instruction.source_type;
    case 'w': return {type.kind, instruction.modifiers.has(Modifier::wide) ? 2 * type.bytes : type.bytes};
    case 'u':
    case 'r': return u32_type;
    case 'a': return {TypeKind::unsigned_int, 8};
    case 'm': return {TypeKind::bits, 16};
    case 'e': {
      const auto parts = static_cast<int>(std::max(instruction.operands.size(), instruction.results.size()));
      return {TypeKind::bits, type.bytes / parts};
    }
    default: return predicate_type;
  }
}

Wide number_of(Value value, Type type) { return static_cast<Wide>(convert(value, type, {TypeKind::bits, 16})); }
Value low_bits(Value count) { return count >= 128 ? ~Value{0} : (Value{1} << static_cast<int>(count)) - 1; }

// The low `count` bits, extended by the highest of them if the type is signed.
Value extend_bits(Value value, Value count, Type type) {
  const bool negative = type.kind == TypeKind::signed_int && (value & low_bits(count) & ~(low_bits(count) >> 1)) != 0;
  return negative ? value | ~low_bits(count) : value & low_bits(count);
}

Value saturate(Wide number, Type type) {
  const bool is_signed = type.kind == TypeKind::signed_int;
  const auto greatest = static_cast<Wide>(all_ones(type.bytes) >> (is_signed ? 1 : 0));
  return static_cast<Value>(std::clamp(number, is_signed ? -greatest - 1 : 0, greatest));
}

// left + right or left - right, with the carry as the last operand and the second result. After a subtraction the
// carry is set if there was no borrow. The manual says otherwise, but nvcc's own 128-bit division reads it so.
Value sum_with_carry(const Instruction& in, Value left, Value right, std::span<const Value> operands, int result) {
  const bool subtracts = in.arithmetic == Arithmetic::sub;
  if (in.modifiers.has(Modifier::sat)) {
    return saturate(number_of(left, in.type) + (subtracts ? -1 : 1) * number_of(right, in.type), in.type);
  }
  const Value carry = in.modifiers.has(Modifier::carry_in) ? operands.back() : Value{subtracts};
  const Value sum = left + (subtracts ? ~right & all_ones(in.type.bytes) : right) + carry;
  return result == 0 ? sum : sum >> (8 * in.type.bytes) & 1;
}

Value product(const Instruction& in, Value left, Value right) {
  const bool of_24_bits = in.function == Function::mul24 || in.function == Function::mad24;
  const int bits = of_24_bits ? 24 : 8 * in.type.bytes;
  const Value whole = extend_bits(left, bits, in.type) * extend_bits(right, bits, in.type);
  if (in.modifiers.has(Modifier::wide)) return whole;
  return whole >> (!in.modifiers.has(Modifier::hi) ? 0 : of_24_bits ? 16 : bits) & all_ones(in.type.bytes);
}

Value integer_arithmetic(const Instruction& in, std::span<const Value> operands, int result) {
  if (in.arithmetic == Arithmetic::mul) return product(in, operands[0], operands[1]);
  if (in.arithmetic <= Arithmetic::sub) return sum_with_carry(in, operands[0], operands[1], operands, result);
  const Value value = apply(in.arithmetic, in.type, operands[0], operands[1]);
  return in.modifiers.has(Modifier::relu) && number_of(value, in.type) < 0 ? 0 : value;
}

Value dot_product(const Instruction& in, std::span<const Value> operands) {
  const int terms = in.function == Function::dp4a ? 4 : 2;
  const Value bytes = operands[1] >> (in.modifiers.has(Modifier::hi) ? 16 : 0);
  Value sum = operands[2];
  for (int term = 0; term < terms; ++term) {
    sum += extend_bits(operands[0] >> (term * 32 / terms), 32 / terms, in.type) *
           extend_bits(bytes >> (8 * term), 8, in.source_type);
  }
  return sum;
}

Value look_up_bits(std::span<const Value> operands) {
  Value bits = 0;
  for (int row = 0; row < 8; ++row) {
    const auto input = [&](int index) { return (row >> (2 - index) & 1) != 0 ? operands[index] : ~operands[index]; };
    if ((operands[3] >> row & 1) != 0) bits |= input(0) & input(1) & input(2);
  }
  return bits;
}

Value shift_right(Type type, Value value, Value count) {
  if (number_of(value, type) < 0 && type.kind == TypeKind::signed_int) {
    return static_cast<Value>(number_of(value, type) >> static_cast<int>(std::min<Value>(count, 127)));
  }
  return count > 127 ? 0 : value >> static_cast<int>(count);
}

int clamped_or_wrapped(const Instruction& in, Value count) {
  return static_cast<int>(in.modifiers.has(Modifier::clamp) ? std::min<Value>(count, 32) : count & 31);
}

Value find_top_bit(const Instruction& in, Value value) {
  if (number_of(value, in.type) < 0) value = ~value & all_ones(in.type.bytes);
  if (value == 0) return ~Value{0};
  const int top = 63 - std::countl_zero(static_cast<std::uint64_t>(value));
  return in.modifiers.has(Modifier::shiftamt) ? 8 * in.type.bytes - 1 - top : top;
}

Value find_nth_bit(Value mask, Value base, Wide offset) {
  if (offset == 0) return base < 32 && (mask >> static_cast<int>(base) & 1) != 0 ? base : ~Value{0};
  const int step = offset > 0 ? 1 : -1;
  for (int position = static_cast<int>(std::min<Value>(base, 32)); position >= 0 && position < 32; position += step) {
    if ((mask >> position & 1) != 0) offset -= step;
    if (offset == 0) return position;
  }
  return ~Value{0};
}

Value reverse_bits(Value value, int bits) {
  Value reversed = 0;
  for (int bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

Value permute_bytes(const Instruction& in, std::span<const Value> operands) {
  // For each mode from .f4e to .rc16, and each value of the selector's low bits, the general selector that it means.
  constexpr std::array<std::array<unsigned, 4>, 6> modes{{{0x3210, 0x4321, 0x5432, 0x6543},
                                                          {0x5670, 0x6701, 0x7012, 0x0123},
                                                          {0x0000, 0x1111, 0x2222, 0x3333},
                                                          {0x3210, 0x3211, 0x3222, 0x3333},
                                                          {0x0000, 0x1110, 0x2210, 0x3210},
                                                          {0x1010, 0x3232, 0x1010, 0x3232}}};
  const int mode = in.modifiers.among(Modifier::f4e, Modifier::rc16);
  const auto selector = mode < 0 ? static_cast<unsigned>(operands[2]) : modes[mode][operands[2] & 3];
  Value bytes = 0;
  for (int index = 0; index < 4; ++index) {
    const int choice = static_cast<int>(selector >> (4 * index) & 15);
    const unsigned byte = byte_of(operands[1] << 32 | operands[0], choice & 7);
    bytes |= Value{choice < 8 ? byte : (byte >> 7) * 0xFF} << (8 * index);
  }
  return bytes;
}

// Of `setp` and `set`. `half` picks one float of a pair.
bool compared(const Instruction& in, Type type, std::span<const Value> operands, int half) {
  if (is_float(type)) {
    const Type single = single_float(type);
    return compare_floats(in.modifiers, single, slice_of(operands[0], half * single.bytes, single.bytes),
                          slice_of(operands[1], half * single.bytes, single.bytes));
  }
  const int ordinary = in.modifiers.among(Modifier::eq, Modifier::ge);
  if (ordinary >= 0) return compare(static_cast<Relation>(ordinary), type, operands[0], operands[1]);
  constexpr std::array as_unsigned{Relation::le, Relation::ge, Relation::lt, Relation::gt};
  return compare(as_unsigned[in.modifiers.among(Modifier::ls, Modifier::hi)], {TypeKind::bits, type.bytes}, operands[0],
                 operands[1]);
}

bool predicate_at(const Instruction& in, std::span<const Value> operands, int index) {
  return (operands[index] != 0) != in.operands[index].negated;
}

bool combined(const Instruction& in, bool truth, std::span<const Value> operands) {
  const int connective = in.modifiers.among(Modifier::with_and, Modifier::with_xor);
  if (connective < 0) return truth;
  const bool other = predicate_at(in, operands, 2);
  return std::array{truth && other, truth || other, truth != other}[connective];
}

// The second result is of the upper floats of a pair, or else of the opposite comparison.
bool set_predicate(const Instruction& in, std::span<const Value> operands, int result) {
  const bool pair = floats_in(in.type) == 2;
  return combined(in, compared(in, in.type, operands, pair ? result : 0) != (!pair && result == 1), operands);
}

Value set_value(const Instruction& in, std::span<const Value> operands) {
  const Type part{in.type.kind, in.type.bytes / floats_in(in.source_type)};
  const Value truth = is_float(part) ? encode_float(1, part) : all_ones(part.bytes);
  Value value = 0;
  for (int half = 0; half < floats_in(in.source_type); ++half) {
    if (combined(in, compared(in, in.source_type, operands, half), operands)) value |= truth << (8 * half * part.bytes);
  }
  return value;
}

bool is_not_negative(const Instruction& slct, Value value) {
  if (!is_float(slct.source_type)) return number_of(value, slct.source_type) >= 0;
  Modifiers comparison = slct.modifiers;
  comparison.add(Modifier::ge);
  return compare_floats(comparison, slct.source_type, value, 0);
}

Value packed(const Instruction& in, std::span<const Value> operands) {
  Value whole = 0;
  for (std::size_t i = 0; i < operands.size(); ++i) whole |= operands[i] << (i * 8 * in.type.bytes / operands.size());
  return whole;
}

StateSpace named_space(Modifiers modifiers) {
  using enum StateSpace;
  constexpr std::array spaces{generic, global, shared, shared, shared, local, constant, parameter};
  return spaces[1 + modifiers.among(Modifier::global, Modifier::param)];
}

Value converted_address(const Instruction& cvta, Value address) {
  const Value window = addresses::window(named_space(cvta.modifiers));
  if (window == 0) return address;
  // An address outside the window has no meaning in it, and so becomes one that hits nothing.
  if (cvta.modifiers.has(Modifier::to)) return address >> 32 == window >> 32 ? address - window : 0xFFFF0000;
  return window + (address & all_ones(4));
}

Value rank_of_owner(Value shared_address, Value own_rank) {
  const Value block = (shared_address & all_ones(4)) >> addresses::shared_offset_bits;
  return block == 0 ? own_rank : block - 1;
}

bool is_in_space(const Instruction& isspacep, Value address, Value own_rank) {
  const StateSpace space = named_space(isspacep.modifiers);
  if (addresses::space_of(static_cast<std::uint64_t>(address)) != space) return false;
  return space != StateSpace::shared || isspacep.modifiers.has(Modifier::shared_cluster) ||
         rank_of_owner(address, own_rank) == own_rank;
}

// It may leave bits above the result's width.
Value work_out(const Instruction& in, std::span<const Value> operands, int result) {
  const Type type = in.type;
  const int bits = 8 * type.bytes;
  const Value a = operands[0];
  const Value b = operands.size() > 1 ? operands[1] : 0;
  const Value c = operands.size() > 2 ? operands[2] : 0;
  switch (in.function) {
    case Function::arithmetic:
      return is_float(type) ? calculate_floats(in, operands) : integer_arithmetic(in, operands, result);
    case Function::mad:
    case Function::mad24:
      return is_float(type) ? calculate_floats(in, operands)
                            : sum_with_carry(in, product(in, a, b), c, operands, result);
    case Function::mul24: return product(in, a, b);
    case Function::sad: return c + (number_of(a, type) < number_of(b, type) ? b - a : a - b);
    case Function::rem: return b == 0 ? ~Value{0} : static_cast<Value>(number_of(a, type) % number_of(b, type));
    case Function::abs: return is_float(type) ? calculate_floats(in, operands) : number_of(a, type) < 0 ? -a : a;
    case Function::neg: return is_float(type) ? calculate_floats(in, operands) : -a;
    case Function::dp4a:
    case Function::dp2a: return dot_product(in, operands);
    case Function::bit_not: return type == predicate_type ? Value{a == 0} : ~a;
    case Function::cnot: return Value{a == 0};
    case Function::lop3: return look_up_bits(operands);
    case Function::shl: return b > 127 ? 0 : a << static_cast<int>(b);
    case Function::shr: return shift_right(type, a, b);
    case Function::shf:
      return (b << 32 | a) >>
             (in.modifiers.has(Modifier::l) ? 32 - clamped_or_wrapped(in, c) : clamped_or_wrapped(in, c));
    case Function::popc: return std::popcount(static_cast<std::uint64_t>(a));
    case Function::clz: return std::countl_zero(static_cast<std::uint64_t>(a)) - (64 - bits);
    case Function::bfind: return find_top_bit(in, a);
    case Function::fns: return find_nth_bit(a, b, number_of(c, Type{}));
    case Function::brev: return reverse_bits(a, bits);
    case Function::bfe: return extend_bits(shift_right(type, a, b & 0xFF), c & 0xFF, type);
    case Function::bfi: {
      const int position = static_cast<int>(std::min<Value>(c & 0xFF, bits));
      const Value field = low_bits(operands[3] & 0xFF) << position;
      return (b & ~field) | (a << position & field);
    }
    case Function::bmsk: return low_bits(clamped_or_wrapped(in, b)) << clamped_or_wrapped(in, a);
    case Function::szext: return extend_bits(a, clamped_or_wrapped(in, b), type);
    case Function::prmt: return permute_bytes(in, operands);
    case Function::rcp:
    case Function::sqrt:
    case Function::rsqrt:
    case Function::sin:
    case Function::cos:
    case Function::lg2:
    case Function::ex2:
    case Function::tanh:
    case Function::copysign: return calculate_floats(in, operands);
    case Function::testp: return Value{test_float(in, a)};
    case Function::setp: return Value{set_predicate(in, operands, result)};
    case Function::set: return set_value(in, operands);
    case Function::selp: return predicate_at(in, operands, 2) ? a : b;
    case Function::slct: return is_not_negative(in, c) ? a : b;
    case Function::cvt:
      if (is_float(type) || is_float(in.source_type)) return convert_floats(in, operands);
      return in.modifiers.has(Modifier::sat) ? saturate(number_of(a, in.source_type), type)
                                             : convert(a, in.source_type, type);
    case Function::pack: return packed(in, operands);
    case Function::unpack: return a >> (result * bits / static_cast<int>(in.results.size()));
    case Function::cvta: return converted_address(in, a);
    case Function::isspacep: return Value{is_in_space(in, a, b)};
    case Function::mapa:
      // No cluster has a block of rank 30.
      return (in.modifiers.empty() ? a & ~all_ones(4) : 0) |
             addresses::in_block(static_cast<std::uint64_t>(a), static_cast<int>(std::min<Value>(b, 30)));
    case Function::getctarank: break;
  }
  return rank_of_owner(a, b);
}

}  // namespace

Type operand_type(const Instruction& instruction, int operand) {
  if (instruction.accesses_memory()) return instruction.carried_type(instruction.operands.size());
  return type_in_role(instruction, roles_of(instruction).operands, operand);
}

Type result_type(const Instruction& instruction, int result) {
  if (instruction.accesses_memory()) return instruction.carried_type(instruction.results.size());
  return type_in_role(instruction, roles_of(instruction).results, result);
}

bool can_be_negated(const Instruction& instruction, int operand) {
  const Function function = instruction.function;
  if (function == Function::setp || function == Function::set || function == Function::selp) return operand == 2;
  return instruction.collective != Collective::none && operand_type(instruction, operand) == predicate_type;
}

Value calculate(const Instruction& compute, std::span<const Value> operands, int result) {
  if (compute.is_plain_arithmetic()) return apply(compute.arithmetic, compute.type, operands[0], operands[1]);
  return work_out(compute, operands, result) & all_ones(result_type(compute, result).bytes);
}

std::optional<Value> updated_value(const Instruction& atomic, bool in_shared_memory, Value old, Value first,
                                   Value second) {
  if (atomic.arithmetic == Arithmetic::cas) return old == first ? std::optional{second} : std::nullopt;
  if (is_narrow_float(atomic.type) && atomic.arithmetic != Arithmetic::exch) {
    return calculate_floats(atomic, std::array{old, first});
  }
  // Single-precision atomics flush subnormals on global memory, and keep them on shared memory.
  const bool flush = atomic.type == Type{TypeKind::floating, 4} && !in_shared_memory;
  return apply(atomic.arithmetic, atomic.type, old, first, flush);
}

}  // namespace dogcat
