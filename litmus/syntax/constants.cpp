#include "litmus/syntax/constants.hpp"

#include <bit>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "litmus/ir/float_format.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::syntax {
namespace {

class ConstantReader {
 public:
  ConstantReader(const Source& source, const Word& word, Type type, Dialect dialect)
      : source_{source}, word_{word}, type_{type}, compiled_{dialect == Dialect::compiled} {}

  [[nodiscard]] Value read() const {
    std::string lower = lower_case(word_.text);
    if (lower == "dog") return dog_value(type_.bytes);
    if (lower == "cat") return cat_value(type_.bytes);
    if (lower == "ones") return all_ones(type_.bytes);
    std::erase(lower, '_');
    std::string_view text = lower;
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);

    if (text.size() > 2 && (text.starts_with("0f") || text.starts_with("0d")) && (compiled_ || !negative)) {
      return float_bits(text) ^ (negative ? sign_bit() : 0);
    }
    if (text.starts_with("0x")) return integer(text.substr(2), 16, negative);
    if (text.starts_with("0b")) return integer(text.substr(2), 2, negative);
    if (is_narrow_float(type_)) return narrow_decimal(text, negative);
    const bool fraction = text.find_first_of(".e") != std::string_view::npos;
    if (type_.kind == TypeKind::floating || (compiled_ && fraction && (type_.bytes == 4 || type_.bytes == 8))) {
      const Value magnitude =
          type_.bytes == 4 ? decimal<float, std::uint32_t>(text) : decimal<double, std::uint64_t>(text);
      return negative ? magnitude | sign_bit() : magnitude;
    }
    if (text == "inf" || fraction) {
      fail("is not a whole number, as " + to_string(type_) + " needs", "for floats, use the type f32 or f64");
    }
    if (text.starts_with('0') && compiled_) return integer(text, 8, negative);
    if (text.starts_with('0') && digits(text, 10) > 7) {
      fail("is ambiguous: PTX reads a leading zero as octal", "drop the zero, or write the value in hex");
    }
    return integer(text, 10, negative);
  }

 private:
  [[noreturn]] void fail(const std::string& problem, const std::string& hint) const {
    source_.fail(word_.offset, word_.quoted() + " " + problem, hint);
  }
  [[noreturn]] void malformed() const {
    fail("is not a constant", "write one like 1, -1, 0xff, 1.5, 0f3F800000, dog, cat or ones");
  }
  [[noreturn]] void too_large() const {
    fail("does not fit " + to_string(type_), "give the access, location or register a wider type");
  }
  [[nodiscard]] Value sign_bit() const { return Value{1} << (8 * type_.bytes - 1); }

  [[nodiscard]] Value digits(std::string_view text, unsigned base) const {
    // The suffixes of C and PTX: 1U, 1ULL.
    text = text.substr(0, text.find_last_not_of("ul") + 1);
    if (text.empty()) malformed();
    Value value = 0;
    for (const char character : text) {
      const std::size_t digit = std::string_view{"0123456789abcdef"}.find(character);
      if (digit >= base) malformed();
      if (value > (all_ones(16) - digit) / base) too_large();
      value = value * base + digit;
    }
    return value;
  }

  // As in PTX, either the signed or the unsigned reading of the type's bits may be written.
  [[nodiscard]] Value integer(std::string_view text, unsigned base, bool negative) const {
    const Value magnitude = digits(text, base);
    if (negative && is_float(type_)) malformed();
    if (!compiled_ && magnitude > (negative ? sign_bit() : all_ones(type_.bytes))) too_large();
    return (negative ? Value{0} - magnitude : magnitude) & all_ones(type_.bytes);
  }

  [[nodiscard]] Value float_bits(std::string_view text) const {
    const int bytes = text[1] == 'f' ? 4 : 8;
    const bool converts = compiled_ && is_float(type_) && floats_in(type_) == 1 && bytes != type_.bytes;
    if (text.size() != 2 + 2 * static_cast<std::size_t>(bytes) || (bytes != type_.bytes && !converts)) {
      fail("is not a constant of type " + to_string(type_), "0f takes the 8 hex digits of an f32, 0d the 16 of an f64");
    }
    const Value bits = digits(text.substr(2), 16);
    return converts ? encode_float(decode_float(bits, {TypeKind::floating, bytes}), type_) : bits;
  }

  // A pair gets the number twice.
  [[nodiscard]] Value narrow_decimal(std::string_view text, bool negative) const {
    const Type single = single_float(type_);
    const double number = decode_float(decimal<double, std::uint64_t>(text), {TypeKind::floating, 8});
    const Value bits = encode_float(negative ? -number : number, single);
    if (text != "inf" && !std::isfinite(decode_float(bits, single))) too_large();
    return single == type_ ? bits : bits << (8 * single.bytes) | bits;
  }

  template <typename Float, typename Bits>
  [[nodiscard]] Value decimal(std::string_view text) const {
    if (text != "inf" && text.ends_with('f')) text.remove_suffix(1);
    if (text != "inf" && (text.empty() || !is_digit(text[0]))) malformed();
    // Not from_chars: GCC 11's takes a subnormal number for one out of range.
    const std::string whole{text};
    char* end = nullptr;
    errno = 0;
    const auto number =
        static_cast<Float>(sizeof(Float) == 4 ? std::strtof(whole.c_str(), &end) : std::strtod(whole.c_str(), &end));
    if (errno == ERANGE && (number == 0 || std::isinf(number))) too_large();
    if (end != whole.c_str() + whole.size()) malformed();
    return std::bit_cast<Bits>(number);
  }

  const Source& source_;
  Word word_;
  Type type_;
  bool compiled_;
};

}  // namespace

std::optional<Type> type_named(std::string_view word) {
  if (word.size() < 2 || word.size() > 6) return std::nullopt;
  const std::string lower = lower_case(word);
  using enum TypeKind;
  constexpr auto others = std::to_array<std::pair<std::string_view, Type>>({{"pred", predicate_type},
                                                                            {"f16", {half, 2}},
                                                                            {"f16x2", {half, 4}},
                                                                            {"bf16", {bfloat, 2}},
                                                                            {"bf16x2", {bfloat, 4}},
                                                                            {"tf32", {tf32, 4}},
                                                                            {"e4m3x2", {e4m3, 2}},
                                                                            {"e5m2x2", {e5m2, 2}}});
  for (const auto& [name, type] : others) {
    if (name == lower) return type;
  }
  const std::size_t letter = std::string_view{"busf"}.find(lower[0]);
  if (letter == std::string_view::npos) return std::nullopt;
  for (const int bytes : {1, 2, 4, 8, 16}) {
    const Type type{static_cast<TypeKind>(letter), bytes};
    if (to_string(type) == lower && (type.kind != TypeKind::floating || bytes == 4 || bytes == 8)) return type;
  }
  return std::nullopt;
}

bool is_constant(std::string_view word) {
  if (word.empty()) return false;
  if (is_digit(word[0]) || word[0] == '-' || word[0] == '+') return true;
  const std::string lower = lower_case(word);
  return lower == "dog" || lower == "cat" || lower == "ones" || lower == "inf";
}

Value read_constant(const Source& source, const Word& word, Type type, Dialect dialect) {
  if (type == predicate_type) return Value{ConstantReader{source, word, {TypeKind::bits, 8}, dialect}.read() != 0};
  return ConstantReader{source, word, type, dialect}.read();
}

}  // namespace dogcat::syntax
