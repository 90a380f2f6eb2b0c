// arithmetic.cpp: a test's register arithmetic and comparisons, as C++ expressions.
#include <fmt/format.h>

#include <map>

#include "kernels/emit/text.hpp"
#include "litmus/support/error.hpp"

namespace dogcat::emit {

std::string computed(Arithmetic operation, Type type, const std::string& left, const std::string& right) {
  static const std::map<Arithmetic, const char*> symbols{
      {Arithmetic::add, "+"},     {Arithmetic::sub, "-"},    {Arithmetic::mul, "*"},    {Arithmetic::div, "/"},
      {Arithmetic::bit_and, "&"}, {Arithmetic::bit_or, "|"}, {Arithmetic::bit_xor, "^"}};
  const bool floating = type.kind == TypeKind::floating;
  const std::string a = as_number(left, type);
  const std::string b = as_number(right, type);
  if (!floating && (operation == Arithmetic::min || operation == Arithmetic::max)) {
    return fmt::format("({} {} {} ? {} : {})", a, operation == Arithmetic::min ? '<' : '>', b, left, right);
  }
  if (!symbols.contains(operation)) throw Unsupported{"its register arithmetic has no spelling on the GPU"};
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

std::string compared(Relation relation, Type type, const std::string& left, const std::string& right) {
  static const std::map<Relation, const char*> symbols{
      {Relation::lt, "<"}, {Relation::le, "<="}, {Relation::gt, ">"}, {Relation::ge, ">="}};
  if (relation == Relation::eq) return left + " == " + right;
  if (relation == Relation::ne) return left + " != " + right;
  return fmt::format("{} {} {}", as_number(left, type), symbols.at(relation), as_number(right, type));
}

}  // namespace dogcat::emit
