// arithmetic.cpp: a test's register arithmetic and comparisons, as C++ expressions.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "kernels/emit/text.hpp"
#include "litmus/ir/calculation.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::emit {

namespace {

[[noreturn]] void refuse_arithmetic() {
  throw Unsupported{"some of its register arithmetic can be checked, and run on the CPU, but not on a GPU"};
}

std::string applied(Arithmetic operation, Type type, const std::string& left, const std::string& right) {
  static const std::map<Arithmetic, const char*> symbols{
      {Arithmetic::add, "+"},     {Arithmetic::sub, "-"},    {Arithmetic::mul, "*"},    {Arithmetic::div, "/"},
      {Arithmetic::bit_and, "&"}, {Arithmetic::bit_or, "|"}, {Arithmetic::bit_xor, "^"}};
  const bool floating = type.kind == TypeKind::floating;
  const std::string a = as_number(left, type);
  const std::string b = as_number(right, type);
  if (!floating && (operation == Arithmetic::min || operation == Arithmetic::max)) {
    return fmt::format("({} {} {} ? {} : {})", a, operation == Arithmetic::min ? '<' : '>', b, left, right);
  }
  if (!symbols.contains(operation)) refuse_arithmetic();
  const char* symbol = symbols.at(operation);
  if (floating && operation <= Arithmetic::div) {
    // The intrinsics round each step, where a * b + c could become one fused operation.
    static const std::map<Arithmetic, const char*> names{
        {Arithmetic::add, "add"}, {Arithmetic::sub, "sub"}, {Arithmetic::mul, "mul"}, {Arithmetic::div, "div"}};
    return as_bits(fmt::format("__{}{}_rn({}, {})", type.bytes == 4 ? 'f' : 'd', names.at(operation), a, b), type);
  }
  const std::string bits = bits_type(type.bytes);
  if (operation != Arithmetic::div) return fmt::format("{}(1U * {} {} {})", bits, left, symbol, right);
  const std::string ones = literal(all_ones(type.bytes), type.bytes);
  // The lowest signed value divided by -1 overflows.
  const std::string guard =
      type.kind == TypeKind::signed_int ? fmt::format("{} == {} ? {}(0 - {}) : ", right, ones, bits, left) : "";
  return fmt::format("({} == 0 ? {} : {}{}({} / {}))", right, ones, guard, bits, a, b);
}

bool has_only(Modifiers modifiers, std::initializer_list<Modifier> known) {
  Modifiers found;
  for (const Modifier modifier : known) {
    if (modifiers.has(modifier)) found.add(modifier);
  }
  return found == modifiers;
}

std::string truth(const Instruction& compute, const std::vector<std::string>& operands, int index) {
  return fmt::format("({} {} 0)", operands[index], compute.operands[index].negated ? "==" : "!=");
}

std::string setp_comparison(const Instruction& setp, const std::string& left, const std::string& right) {
  const Modifiers modifiers = setp.modifiers;
  if (is_narrow_float(setp.type) || modifiers.has(Modifier::ftz)) refuse_arithmetic();
  if (is_float(setp.type)) {
    const std::string a = as_number(left, setp.type);
    const std::string b = as_number(right, setp.type);
    const std::string unordered = fmt::format("(isnan({}) || isnan({}))", a, b);
    const int relation = modifiers.among(Modifier::eq, Modifier::geu);
    if (relation < 0) return (modifiers.has(Modifier::nan) ? "" : "!") + unordered;
    constexpr std::array symbols{"==", "!=", "<", "<=", ">", ">="};
    return fmt::format("{} ? {} : {} {} {}", unordered, relation >= std::ssize(symbols), a,
                       symbols.at(relation % symbols.size()), b);
  }
  const int ordinary = modifiers.among(Modifier::eq, Modifier::ge);
  if (ordinary >= 0) return compared(static_cast<Relation>(ordinary), setp.type, left, right);
  constexpr std::array as_unsigned{Relation::le, Relation::ge, Relation::lt, Relation::gt};
  return compared(as_unsigned.at(modifiers.among(Modifier::ls, Modifier::hi)), {TypeKind::bits, setp.type.bytes}, left,
                  right);
}

// The second result is of the opposite comparison.
std::string predicate_set(const Instruction& setp, const std::vector<std::string>& operands, int result) {
  const std::string comparison = setp_comparison(setp, operands[0], operands[1]);
  std::string own = fmt::format("{}({})", result == 0 ? "" : "!", comparison);
  const int connective = setp.modifiers.among(Modifier::with_and, Modifier::with_xor);
  if (connective < 0) return own;
  return fmt::format("({}) {} {}", own, std::array{"&&", "||", "!="}.at(connective), truth(setp, operands, 2));
}

std::string product(const Instruction& compute, const std::vector<std::string>& operands) {
  const Type twice{compute.type.kind, std::max(4, 2 * compute.type.bytes)};
  return fmt::format("({} * {} >> {})", converted(operands[0], compute.type, twice),
                     converted(operands[1], compute.type, twice),
                     compute.modifiers.has(Modifier::hi) ? 8 * compute.type.bytes : 0);
}

// It may be wider than the result.
std::string integer_result(const Instruction& compute, const std::vector<std::string>& operands) {
  const Function function = compute.function;
  const Type type = compute.type;
  const int bits = 8 * type.bytes;
  const bool is_signed = type.kind == TypeKind::signed_int;
  const std::string& a = operands.front();
  const std::string& b = operands.back();
  if (!has_only(compute.modifiers, {Modifier::lo, Modifier::hi, Modifier::wide})) refuse_arithmetic();
  if (function == Function::arithmetic && compute.arithmetic == Arithmetic::mul) return product(compute, operands);
  if (function == Function::mad) return product(compute, operands) + " + " + b;
  if (function == Function::cvt) return converted(a, compute.source_type, type);
  if (function == Function::neg) return "0 - " + a;
  if (function == Function::abs)
    return fmt::format("{1} < 0 ? 0 - {0} : {0}", a, as_number(a, {TypeKind::signed_int, type.bytes}));
  if (function == Function::cnot || (function == Function::bit_not && type == predicate_type)) return a + " == 0";
  if (function == Function::bit_not) return "~" + a;
  if (function == Function::popc) return fmt::format("__popcll({})", a);
  if (function == Function::shl) return fmt::format("{1} < {2} ? 1U * {0} << ({1} % {2}) : 0", a, b, bits);
  if (function == Function::shr && is_signed) return fmt::format("{} >> min({}, {}U)", as_number(a, type), b, bits - 1);
  if (function == Function::shr) return fmt::format("{1} < {2} ? {0} >> ({1} % {2}) : 0", a, b, bits);
  if (function != Function::rem) refuse_arithmetic();
  return fmt::format("{1} == 0 ? {2} : {0} - 1U * {3} * {1}", a, b, literal(~Value{0}, type.bytes),
                     applied(Arithmetic::div, type, a, b));
}

}  // namespace

std::string computed(const Instruction& compute, const std::vector<std::string>& operands, int result) {
  if (compute.is_plain_arithmetic()) return applied(compute.arithmetic, compute.type, operands[0], operands[1]);
  if (compute.function == Function::selp)
    return fmt::format("({} ? {} : {})", truth(compute, operands, 2), operands[0], operands[1]);
  if (compute.function == Function::setp) return fmt::format("u8({})", predicate_set(compute, operands, result));
  if (is_float(compute.type) || is_float(compute.source_type) || compute.type.bytes > 8) refuse_arithmetic();
  return fmt::format("{}({})", bits_type(result_type(compute, result).bytes), integer_result(compute, operands));
}

std::string compared(Relation relation, Type type, const std::string& left, const std::string& right) {
  static const std::map<Relation, const char*> symbols{
      {Relation::lt, "<"}, {Relation::le, "<="}, {Relation::gt, ">"}, {Relation::ge, ">="}};
  if (relation == Relation::eq) return left + " == " + right;
  if (relation == Relation::ne) return left + " != " + right;
  if (is_narrow_float(type)) refuse_arithmetic();
  return fmt::format("{} {} {}", as_number(left, type), symbols.at(relation), as_number(right, type));
}

}  // namespace dogcat::emit
