// cpp_outline.hpp: where the statements of some C++ functions begin and end. It does not preprocess, and may be misled;
// whatever is made from it goes through the compiler before anyone sees it.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

namespace dogcat::repair {

// Tokens, from `first` up to but not including `last`.
struct TokenRange {
  int first = 0;
  int last = 0;
};

struct CppStatement {
  enum class Kind : std::uint8_t { simple, block, lone_if, other };
  Kind kind = Kind::simple;  // `lone_if` has no `else`
  TokenRange tokens;
  TokenRange head;  // all of a simple one but its semicolon; the condition of an `if` or a loop
  int parent = -1;
  int depth = 0;
  int children = 0;
  bool is_bare = false;  // the body of an `if`, an `else` or a loop, without braces
};

class CppOutline {
 public:
  explicit CppOutline(std::string_view text);

  // Reads the function that holds the first token at or after `offset`, if there is one.
  void read_function_at(std::size_t offset);
  // For a text that is the inside of a function. Its block is the first statement, and has no braces.
  void read_body();

  [[nodiscard]] const std::vector<CppStatement>& statements() const { return statements_; }
  // The first statement that has words of its own between two offsets; null if none has.
  [[nodiscard]] const CppStatement* statement_in(std::size_t from, std::size_t to) const;

  [[nodiscard]] int size() const { return static_cast<int>(tokens_.size()); }
  // Empty outside the text.
  [[nodiscard]] std::string_view operator[](int token) const {
    return token >= 0 && token < size() ? tokens_[token] : "";
  }
  [[nodiscard]] std::size_t begin(int token) const { return tokens_[token].data() - text_.data(); }
  [[nodiscard]] std::size_t end(int token) const { return begin(token) + tokens_[token].size(); }
  [[nodiscard]] std::string_view text(TokenRange range) const {
    return text_.substr(begin(range.first), end(range.last - 1) - begin(range.first));
  }
  [[nodiscard]] bool is_name(int token) const;
  // The next token, or the one after the bracket that closes this one.
  [[nodiscard]] int skip(int token) const { return closers_[token] + 1; }
  // The `=`, `+=` ... outside all brackets; negative if there is none.
  [[nodiscard]] int assignment_in(TokenRange range) const;

 private:
  [[nodiscard]] int first_token_at(std::size_t offset) const;
  [[nodiscard]] bool opens_function(int brace) const;
  int add(int first, int parent, bool is_bare);
  int read_statement(int token, int limit, int parent, bool is_bare);
  int read_inside(int token, int limit, int block);
  int read_head(int parenthesis, int statement);
  void own(TokenRange range, int statement);

  std::string_view text_;
  std::vector<std::string_view> tokens_;
  std::vector<int> closers_;  // the token itself, unless it opens a bracket that is closed
  std::vector<int> owners_;
  std::set<int> functions_;
  std::vector<CppStatement> statements_;
};

}  // namespace dogcat::repair
