// integer_expression.cpp: the arithmetic that people write in a launch: `(n + 255) / 256`, `64 * sizeof(float)`.
#include <algorithm>
#include <limits>

#include "litmus/support/limits.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/launches.hpp"

namespace dogcat::syntax {
namespace {

constexpr auto cpp_sizes = std::to_array<std::pair<std::string_view, int>>({
    {"bool", 1},     {"char", 1},     {"int8_t", 1},        {"uint8_t", 1}, {"short", 2},    {"half", 2},
    {"__half", 2},   {"int16_t", 2},  {"uint16_t", 2},      {"int", 4},     {"unsigned", 4}, {"float", 4},
    {"int32_t", 4},  {"uint32_t", 4}, {"long", 8},          {"double", 8},  {"size_t", 8},   {"int64_t", 8},
    {"uint64_t", 8}, {"float2", 8},   {"int2", 8},          {"uint2", 8},   {"float4", 16},  {"int4", 16},
    {"uint4", 16},   {"double2", 16}, {"__nv_bfloat16", 2},
});

class IntegerReader {
 public:
  explicit IntegerReader(Scanner& scanner) : scanner_{scanner} {}

  std::int64_t read_shifts(int depth) {
    std::int64_t value = read_sums(depth);
    while (scanner_.accept("<<")) {
      const std::int64_t places = read_sums(depth);
      if (places < 0 || places > 62) fail("this shift is out of range");
      value = fitted(Wide{value} * (Wide{1} << places));
    }
    return value;
  }

 private:
  using Wide = __int128;

  [[noreturn]] void fail(const std::string& problem) const {
    scanner_.source().fail(start_, problem, "write the number that you mean");
  }

  [[nodiscard]] std::int64_t fitted(Wide value) const {
    using Limits = std::numeric_limits<std::int64_t>;
    if (value < Limits::min() || value > Limits::max()) fail("this does not fit 64 bits");
    return static_cast<std::int64_t>(value);
  }

  std::int64_t read_sums(int depth) {
    std::int64_t value = read_products(depth);
    while (scanner_.at("+") || scanner_.at("-")) {
      const int sign = scanner_.take(1).text == "-" ? -1 : 1;
      value = fitted(value + Wide{sign} * read_products(depth));
    }
    return value;
  }

  std::int64_t read_products(int depth) {
    std::int64_t value = read_factor(depth);
    while (scanner_.at("*") || scanner_.at("/") || scanner_.at("%")) {
      const char operation = scanner_.take(1).text[0];
      const Wide right = read_factor(depth);
      if (operation != '*' && right == 0) fail("this divides by zero");
      value = fitted(operation == '*' ? value * right : operation == '/' ? value / right : value % right);
    }
    return value;
  }

  // In "unsigned long long int", a word other than `int` and `unsigned` decides.
  int read_size() {
    constexpr std::string_view hint = "write it like sizeof(float), or give the number of bytes";
    scanner_.expect("(", hint);
    int bytes = 4;
    do {
      const std::string_view word = scanner_.peek_word();
      const auto* known =
          std::find_if(cpp_sizes.begin(), cpp_sizes.end(), [&](const auto& each) { return each.first == word; });
      if (known == cpp_sizes.end()) scanner_.expected("a built-in type", hint);
      if (known->second != 4) bytes = known->second;
      scanner_.take(word.size());
    } while (!scanner_.accept(")"));
    return bytes;
  }

  std::int64_t read_factor(int depth) {
    scanner_.source().limit(scanner_.offset(), depth, limits::nesting, "levels of nesting");
    if (scanner_.accept("-")) return fitted(-Wide{read_factor(depth + 1)});
    if (scanner_.accept_keyword("sizeof")) return read_size();
    if (scanner_.accept("(")) {
      const std::int64_t value = read_shifts(depth + 1);
      scanner_.expect(")", "close every '('; several dimensions are written dim3(4, 2)");
      return value;
    }
    constexpr std::string_view hint = "a launch knows no C++ names; for a size that varies, use @param and ${name}";
    if (!scanner_.at_digit()) scanner_.expected("a number", hint);
    const Word word = scanner_.literal("a number", hint);
    return fitted(static_cast<Wide>(read_constant(scanner_.source(), word, {TypeKind::unsigned_int, 8})));
  }

  Scanner& scanner_;
  std::size_t start_ = scanner_.offset();
};

}  // namespace

std::int64_t read_integer_expression(Scanner& scanner) { return IntegerReader{scanner}.read_shifts(0); }

}  // namespace dogcat::syntax
