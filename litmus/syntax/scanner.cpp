#include "litmus/syntax/scanner.hpp"

#include <algorithm>
#include <charconv>

#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"

namespace dogcat::syntax {
namespace {

std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && is_word_character(text[length]) && !text.substr(length).starts_with("${")) ++length;
  return length;
}

std::size_t length_through(std::string_view text, std::size_t from, std::string_view closer) {
  const std::size_t found = text.find(closer, from);
  return found == none ? none : found + closer.size();
}

std::size_t line_length(std::string_view text) { return std::min(text.find('\n'), text.size()); }

// An unclosed one ends with its line, and is left for the C++ compiler to report.
std::size_t cpp_string_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != text[0] && text[length] != '\n')
    length += text[length] == '\\' ? 2 : 1;
  return std::min(length + 1, text.size());
}

// The length of the C++ token that begins `text`, as far as it matters for hiding braces; `none` if it never ends.
std::size_t cpp_token_length(std::string_view text) {
  if (text.starts_with("//")) return line_length(text);
  if (text.starts_with("/*")) return length_through(text, 2, "*/");
  if (text[0] == '"' || text[0] == '\'') return cpp_string_length(text);
  std::size_t length = word_length(text);
  if (is_digit(text[0])) {
    while (length < text.size() && text[length] == '\'') length += 1 + word_length(text.substr(length + 1));
  } else if (length > 0 && length <= 3 && text.substr(length - 1).starts_with("R\"")) {
    const std::size_t open = text.find('(', length);
    if (open == none) return none;
    constexpr std::size_t longest_delimiter = 16;
    const std::string delimiter{text.substr(length + 1, std::min(open - length - 1, longest_delimiter))};
    return length_through(text, open, ")" + delimiter + "\"");
  }
  return std::max<std::size_t>(length, 1);
}

}  // namespace

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool is_word_character(char character) {
  return is_digit(character) || (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         character == '_' || character == '$';
}

std::vector<std::string_view> cpp_tokens(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, cpp_token_length(text));
    if (!trim(token).empty() && !token.starts_with("//") && !token.starts_with("/*")) tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

Scanner::Scanner(const Source& source, std::size_t offset) : source_{&source}, offset_{offset} { skip_blanks(); }

void Scanner::skip_blanks() {
  while (true) {
    offset_ = std::min(source_->text().find_first_not_of(" \t\n", offset_), source_->text().size());
    if (at("//") || at("#")) {
      offset_ += line_length(rest());
    } else if (at("(*") || at("/*")) {
      const std::string closer = at("(*") ? "*)" : "*/";
      const std::size_t length = length_through(rest(), 2, closer);
      if (length == none) source_->fail(offset_, "this comment never ends", "close it with '" + closer + "'");
      offset_ += length;
    } else {
      return;
    }
  }
}

std::string_view Scanner::peek_word() const { return rest().substr(0, word_length(rest())); }

bool Scanner::at_keyword(std::string_view keyword) const {
  const std::string_view word = peek_word();
  return word.size() == keyword.size() && lower_case(word) == keyword;
}

Scanner Scanner::after_word() const { return Scanner{*source_, offset_ + peek_word().size()}; }

Word Scanner::take(std::size_t length) {
  const Word word{rest().substr(0, length), offset_};
  offset_ += word.text.size();
  skip_blanks();
  return word;
}

bool Scanner::accept(std::string_view symbol) {
  if (!at(symbol)) return false;
  take(symbol.size());
  return true;
}

bool Scanner::accept_keyword(std::string_view keyword) {
  if (!at_keyword(keyword)) return false;
  take(keyword.size());
  return true;
}

void Scanner::expect(std::string_view symbol, std::string_view hint) {
  if (!accept(symbol)) expected("'" + std::string{symbol} + "'", hint);
}

Word Scanner::name(std::string_view what, std::string_view hint) {
  if (!at_name()) expected(what, hint);
  source_->limit(offset_, peek_word().size(), limits::name_length, "characters in a name");
  return take(peek_word().size());
}

Word Scanner::literal(std::string_view what, std::string_view hint) {
  const std::string_view text = rest();
  const std::size_t sign = at("-") || at("+") ? 1 : 0;
  std::size_t length = sign + word_length(text.substr(sign));
  if (length == sign) expected(what, hint);
  const auto continue_after = [&](std::string_view marks) {
    if (length < text.size() && marks.find(text[length]) != none) length += 1 + word_length(text.substr(length + 1));
  };
  if (is_digit(text[sign])) {
    continue_after(".");
    if (text[length - 1] == 'e' || text[length - 1] == 'E') continue_after("+-");
  }
  source_->limit(offset_, length, limits::name_length, "characters in a value");
  return take(length);
}

Word Scanner::quoted(std::string_view what, std::string_view hint) {
  if (!at("\"")) expected(what, hint);
  const std::size_t close = rest().find_first_of("\"\n", 1);
  if (close == none || rest()[close] != '"') {
    source_->fail(offset_, "this text has no closing quote", "close it with '\"' on the same line");
  }
  const Word word = take(close + 1);
  return {word.text.substr(1, close - 1), word.offset + 1};
}

int Scanner::number(std::string_view what, int least, int most) {
  std::string_view digits = peek_word();
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (hex) digits.remove_prefix(2);
  int value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, hex ? 16 : 10);
  if (error != std::errc{} || end != digits.data() + digits.size() || value < least || value > most) {
    expected(what, "write a number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  take(peek_word().size());
  return value;
}

Word Scanner::cpp_block() {
  if (!at("{")) expected("'{'", "C++ stands between braces");
  const std::string_view text = rest();
  int depth = 0;
  for (std::size_t next = 0; next < text.size();) {
    depth += text[next] == '{' ? 1 : 0;
    if (text[next] == '}' && --depth == 0) {
      const Word block = take(next + 1);
      return {block.text.substr(1, next - 1), block.offset + 1};
    }
    const std::size_t length = cpp_token_length(text.substr(next));
    if (length == none) break;
    next += length;
  }
  source_->fail(offset_, "this C++ block never ends", "look for a missing '}', or a comment or string left open");
}

void Scanner::skip_entry() {
  for (int depth = 0; !at_end() && (depth > 0 || !(at(";") || at("}")));) {
    if (at("\"")) {
      quoted("a text", "");
      continue;
    }
    depth += at("{") ? 1 : at("}") ? -1 : 0;
    take(1);
  }
}

void Scanner::expected(std::string_view what, std::string_view hint) const {
  if (at("${")) {
    source_->fail(offset_, "this names no parameter", "declare it in the init block: '@param width = 32, 64;'");
  }
  constexpr std::size_t longest_quoted = 40;
  std::size_t length = std::clamp<std::size_t>(peek_word().size(), 1, longest_quoted);
  while (length < rest().size() && (rest()[length] & 0xC0) == 0x80) ++length;
  const std::string found = at_end() ? "the end of the file" : Word{rest().substr(0, length)}.quoted();
  source_->fail(offset_, "expected " + std::string{what} + ", found " + found, std::string{hint});
}

}  // namespace dogcat::syntax
