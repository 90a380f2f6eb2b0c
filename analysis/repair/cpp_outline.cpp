#include "analysis/repair/cpp_outline.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace dogcat::repair {
namespace {

constexpr int deepest_statement = 100;
constexpr auto assignments =
    std::to_array<std::string_view>({"<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "="});

bool is_name_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return std::isalnum(code) != 0 || letter == '_' || code >= 0x80;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::size_t length_up_to(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

// Of white space, a comment or a preprocessor's line; zero if `rest` begins with none.
std::size_t ignored_length(std::string_view rest) {
  if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) return 1;
  if (rest.starts_with("/*")) return length_up_to(rest, "*/", 2);
  if (rest[0] != '#' && !rest.starts_with("//")) return 0;
  std::size_t length = length_up_to(rest, "\n", 0);
  while (length < rest.size() &&
         (rest.substr(0, length).ends_with("\\\n") || rest.substr(0, length).ends_with("\\\r\n"))) {
    length = length_up_to(rest, "\n", length);
  }
  return length;
}

std::size_t token_length(std::string_view rest) {
  if (rest.starts_with("R\""))
    return length_up_to(rest, ")" + std::string{rest.substr(2, rest.find('(') - 2)} + "\"", 2);
  std::size_t length = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
      length += rest[length] == '\\' ? 2 : 1;
    return std::min(length + 1, rest.size());
  }
  if (is_name_letter(rest[0])) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
    while (length < rest.size() && (is_name_letter(rest[length]) || (is_number && rest[length] == '\''))) ++length;
    return length;
  }
  if (is_one_of(rest.substr(0, 2), {"::", "->", "==", "!=", "<=", ">=", "&&", "||", "++", "--"})) return 2;
  const auto assignment =
      std::ranges::find_if(assignments, [&](std::string_view one) { return rest.starts_with(one); });
  return assignment == assignments.end() ? 1 : assignment->size();
}

}  // namespace

CppOutline::CppOutline(std::string_view text) : text_{text} {
  std::vector<int> open;
  for (std::string_view rest = text; !rest.empty();) {
    if (const std::size_t ignored = ignored_length(rest); ignored > 0) {
      rest.remove_prefix(ignored);
      continue;
    }
    const std::string_view token = rest.substr(0, token_length(rest));
    rest.remove_prefix(token.size());
    if (is_one_of(token, {")", "]", "}"}) && !open.empty()) {
      closers_[open.back()] = size();
      open.pop_back();
    }
    if (is_one_of(token, {"(", "[", "{"})) open.push_back(size());
    closers_.push_back(size());
    tokens_.push_back(token);
  }
  owners_.assign(tokens_.size(), -1);
}

bool CppOutline::is_name(int token) const {
  const std::string_view word = (*this)[token];
  return !word.empty() && is_name_letter(word[0]) && std::isdigit(static_cast<unsigned char>(word[0])) == 0;
}

int CppOutline::assignment_in(TokenRange range) const {
  for (int token = range.first; token < range.last; token = skip(token)) {
    if (std::ranges::count(assignments, tokens_[token]) > 0) return token;
  }
  return -1;
}

int CppOutline::first_token_at(std::size_t offset) const {
  const auto found = std::ranges::partition_point(
      tokens_, [&](std::string_view token) { return token.data() < text_.data() + offset; });
  return static_cast<int>(found - tokens_.begin());
}

const CppStatement* CppOutline::statement_in(std::size_t from, std::size_t to) const {
  for (int token = first_token_at(from); token < size() && begin(token) < to; ++token) {
    if (owners_[token] >= 0) return &statements_[owners_[token]];
  }
  return nullptr;
}

bool CppOutline::opens_function(int brace) const {
  if (is_one_of((*this)[brace - 1], {")", "]", "}", "const", "noexcept", "override", "final", "mutable"})) return true;
  for (int token = brace - 1; token > 0 && !is_one_of(tokens_[token], {";", "{", "}", "(", "="}); --token) {
    if (tokens_[token] == "->" && tokens_[token - 1] == ")") return true;
  }
  return false;
}

void CppOutline::read_function_at(std::size_t offset) {
  const int wanted = first_token_at(offset);
  // A function on one line begins after the line does.
  const int line_end = first_token_at(std::min(text_.find('\n', offset), text_.size()));
  for (int token = 0; token < line_end;) {
    if (skip(token) <= wanted) {
      token = skip(token);
    } else if (tokens_[token] == "{" && opens_function(token)) {
      if (functions_.insert(token).second) read_statement(token, skip(token), -1, false);
      token = skip(token);
    } else {
      ++token;
    }
  }
}

void CppOutline::read_body() {
  if (!functions_.insert(-1).second) return;
  const int block = add(0, -1, false);
  statements_[block].kind = CppStatement::Kind::block;
  statements_[block].tokens.last = read_inside(0, size(), block);
}

int CppOutline::add(int first, int parent, bool is_bare) {
  if (parent >= 0) ++statements_[parent].children;
  statements_.push_back({.tokens = {first, first + 1},
                         .parent = parent,
                         .depth = parent < 0 ? 1 : statements_[parent].depth + 1,
                         .is_bare = is_bare});
  return static_cast<int>(statements_.size()) - 1;
}

// The bodies of lambdas among the tokens are statements of their own.
void CppOutline::own(TokenRange range, int statement) {
  statements_[statement].head = range;
  for (int token = range.first; token < range.last;) {
    const bool is_lambda = tokens_[token] == "{" && opens_function(token) && skip(token) > token + 1 &&
                           is_one_of(tokens_[skip(token) - 2], {";", "}"});
    if (is_lambda) {
      token = read_statement(token, skip(token), statement, false);
    } else {
      owners_[token++] = statement;
    }
  }
}

int CppOutline::read_head(int parenthesis, int statement) {
  if ((*this)[parenthesis] != "(") return parenthesis;
  own({parenthesis + 1, skip(parenthesis) - 1}, statement);
  return skip(parenthesis);
}

int CppOutline::read_inside(int token, int limit, int block) {
  while (token < limit) {
    const bool is_label = tokens_[token] == "case" || (is_name(token) && (*this)[token + 1] == ":");
    if (is_label) {
      while (token < limit && tokens_[token++] != ":") {
      }
    } else {
      token = read_statement(token, limit, block, false);
    }
  }
  return limit;
}

int CppOutline::read_statement(int token, int limit, int parent, bool is_bare) {
  if (token >= limit || (parent >= 0 && statements_[parent].depth > deepest_statement)) return limit;
  const int self = add(token, parent, is_bare && tokens_[token] != "{");
  const auto finish = [&](CppStatement::Kind kind, int last) {
    statements_[self].kind = kind;
    return statements_[self].tokens.last = std::min(last, limit);
  };
  if (tokens_[token] == "{") {
    read_inside(token + 1, skip(token) - 1, self);
    return finish(CppStatement::Kind::block, skip(token));
  }
  // A macro may stand for a pragma before a loop, or for the loop's own head.
  int at = token;
  for (; at < limit && !is_one_of(tokens_[at], {";", "if", "for", "while", "switch", "do"}); at = skip(at)) {
    if (at == token + 1 && tokens_[at] == "(" && is_name(token) && (*this)[skip(at)] == "{") {
      return finish(CppStatement::Kind::other, read_statement(read_head(at, self), limit, self, true));
    }
  }
  if (at >= limit || tokens_[at] == ";") {
    own({token, std::min(at, limit)}, self);
    return finish(CppStatement::Kind::simple, at + 1);
  }
  owners_[at] = self;
  if (tokens_[at] == "do") {
    return finish(CppStatement::Kind::other, read_head(read_statement(at + 1, limit, self, true) + 1, self) + 1);
  }
  const bool is_constant = (*this)[at + 1] == "constexpr";
  int body = read_head(at + (is_constant ? 2 : 1), self);
  if ((*this)[body] == "[" && (*this)[body + 1] == "[") body = skip(body);
  const int next = read_statement(body, limit, self, true);
  if (tokens_[at] != "if") return finish(CppStatement::Kind::other, next);
  if ((*this)[next] == "else") return finish(CppStatement::Kind::other, read_statement(next + 1, limit, self, true));
  return finish(is_constant ? CppStatement::Kind::other : CppStatement::Kind::lone_if, next);
}

}  // namespace dogcat::repair
