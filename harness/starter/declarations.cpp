#include "harness/starter/declarations.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "litmus/syntax/scanner.hpp"

namespace dogcat::starter {
namespace {

using TokenSpan = std::span<const std::string_view>;

bool is_name(std::string_view token) { return syntax::is_word_character(token[0]) && !syntax::is_digit(token[0]); }

bool is_any_of(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token) > 0;
}

bool has_token(TokenSpan tokens, std::string_view token) { return std::ranges::count(tokens, token) > 0; }

Tokens without_directives(std::string_view source) {
  Tokens kept;
  const char* directive_end = source.data();
  for (const std::string_view token : syntax::cpp_tokens(source)) {
    if (token.data() < directive_end) continue;
    if (token != "#") {
      kept.push_back(token);
      continue;
    }
    std::size_t end = source.find('\n', token.data() - source.data());
    while (end != std::string_view::npos && source[source.find_last_not_of('\r', end - 1)] == '\\') {
      end = source.find('\n', end + 1);
    }
    directive_end = source.data() + std::min(end, source.size());
  }
  return kept;
}

// The index of what closes the bracket at `open`, or the size. Between parentheses, '<' and '>' only compare.
std::size_t closer_of(TokenSpan tokens, std::size_t open) {
  const bool is_angle = tokens[open] == "<";
  int round = 0;
  int angles = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    round += is_any_of(tokens[at], {"(", "[", "{"}) ? 1 : is_any_of(tokens[at], {")", "]", "}"}) ? -1 : 0;
    if (is_angle && round == 0) angles += tokens[at] == "<" ? 1 : tokens[at] == ">" ? -1 : 0;
    if (round <= 0 && angles == 0) return at;
  }
  return tokens.size();
}

// The index of the first `mark` outside all brackets, or the size.
std::size_t find_outside(TokenSpan tokens, std::string_view mark, std::size_t from = 0) {
  for (std::size_t at = from; at < tokens.size(); ++at) {
    if (tokens[at] == mark) return at;
    if (is_any_of(tokens[at], {"(", "[", "{", "<"})) at = closer_of(tokens, at);
  }
  return tokens.size();
}

TokenSpan inside(TokenSpan tokens, std::size_t open) {
  return tokens.subspan(open + 1, std::max(closer_of(tokens, open), open + 1) - open - 1);
}

Declarator read_declarator(TokenSpan tokens) {
  const std::size_t end = std::min(find_outside(tokens, "="), find_outside(tokens, "{"));
  const std::size_t bracket = find_outside(tokens.first(end), "[");
  Declarator declarator{.is_array = bracket < end, .has_default = end < tokens.size()};
  std::ranges::copy_if(tokens.first(bracket), std::back_inserter(declarator.type), [](std::string_view token) {
    return !is_any_of(token,
                      {"const", "volatile", "struct", "__restrict__", "__restrict", "__grid_constant__", "(", ")"});
  });
  const Tokens& type = declarator.type;
  if (type.size() > 1 && is_name(type.back()) && type.end()[-2] != ":" &&
      !is_any_of(type.back(), {"int", "long", "short", "char", "unsigned"})) {
    declarator.name = type.back();
    declarator.type.pop_back();
  }
  return declarator;
}

std::vector<Declarator> read_declarators(TokenSpan tokens) {
  std::vector<Declarator> list;
  if (tokens.size() == 1 && tokens[0] == "void") return list;
  for (std::size_t start = 0; start < tokens.size();) {
    const std::size_t comma = find_outside(tokens, ",", start);
    list.push_back(read_declarator(tokens.subspan(start, comma - start)));
    start = comma + 1;
  }
  return list;
}

// `int rows, *cols;` declares two. Functions, types and constants are left out.
void add_members(TokenSpan statement, std::vector<Declarator>& members) {
  const auto is_no_member = [](std::string_view token) {
    return is_any_of(token, {"(", "static", "using", "typedef", "enum", "template", "friend", "private", "protected"});
  };
  if (statement.size() > 2 && statement[0] == "public") statement = statement.subspan(2);
  if (std::ranges::any_of(statement, is_no_member)) return;
  Tokens base;
  for (Declarator& member : read_declarators(statement)) {
    if (base.empty()) {
      base.assign(member.type.begin(), std::ranges::find(member.type, "*"));
    } else {
      if (member.name.empty() && member.type.size() == 1) member.name = std::exchange(member.type, {}).front();
      member.type.insert(member.type.begin(), base.begin(), base.end());
    }
    if (!member.name.empty()) members.push_back(std::move(member));
  }
}

std::vector<Declarator> read_members(TokenSpan body) {
  std::vector<Declarator> members;
  for (std::size_t at = 0, start = 0; at < body.size(); ++at) {
    const bool ends_function = body[at] == "{" && has_token(body.subspan(start, at - start), "(");
    if (body[at] == ";") add_members(body.subspan(start, at - start), members);
    const bool ends = ends_function || body[at] == ";";
    if (body[at] == "{") at = closer_of(body, at);
    if (ends) start = at + 1;
  }
  return members;
}

// `head` is all that stands before a function's body.
void add_kernel(TokenSpan head, const std::string& scope, std::vector<KernelDeclaration>& kernels) {
  KernelDeclaration kernel;
  std::size_t at = std::ranges::find(head, "template") - head.begin();
  kernel.is_template = at + 1 < head.size();
  if (kernel.is_template) kernel.template_parameters = read_declarators(inside(head, at + 1));
  if (kernel.is_template && kernel.template_parameters.empty()) return;  // a specialisation
  // Attributes and macros have parentheses too, but mostly before the parameters'.
  std::size_t open = 0;
  for (at = kernel.is_template ? closer_of(head, at + 1) : 1; at < head.size(); ++at) {
    if (head[at] != "(") continue;
    if (is_name(head[at - 1]) && !is_any_of(head[at - 1], {"noexcept", "requires", "__attribute__"})) open = at;
    at = closer_of(head, at);
  }
  if (open == 0) return;
  std::size_t first = open - 1;
  while (first >= 3 && head[first - 1] == ":" && head[first - 2] == ":" && head[first - 3] != "void") first -= 3;
  kernel.name = scope;
  for (const std::string_view token : head.subspan(first, open - first)) kernel.name += token;
  kernel.parameters = read_declarators(inside(head, open));
  kernels.push_back(std::move(kernel));
}

// "struct alignas(16) Params : Base", or "typedef struct" with its name after the body.
std::string_view struct_name(TokenSpan head, TokenSpan after) {
  const auto keyword = std::ranges::find(head, "struct");
  if (keyword == head.end()) return {};
  const TokenSpan rest{keyword + 1, std::find(keyword, head.end(), ":")};
  if (has_token(head, "typedef")) return after.empty() ? "" : after.front();
  return rest.empty() ? "" : rest.back();
}

}  // namespace

Declarations read_declarations(std::string_view source) {
  const Tokens all = without_directives(source);
  const TokenSpan tokens{all};
  Declarations found;
  const auto opens_launch = [](std::string_view token) { return token == "<"; };
  found.launches_kernels = !std::ranges::search_n(all, 3, true, {}, opens_launch).empty();
  std::vector<std::string> scopes{""};
  for (std::size_t at = 0, start = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "(") at = closer_of(tokens, at);
    if (at == tokens.size() || !is_any_of(tokens[at], {"{", "}", ";"})) continue;
    const TokenSpan head = tokens.subspan(start, at - start);
    const auto name = std::ranges::find(head, "namespace");
    if (tokens[at] == "}" && scopes.size() > 1) {
      scopes.pop_back();
    } else if (tokens[at] == "{" && (name != head.end() || (!head.empty() && head.back() == "\"C\""))) {
      std::string scope = scopes.back();
      for (const std::string_view part : TokenSpan{name == head.end() ? name : name + 1, head.end()}) scope += part;
      scopes.push_back(scope == scopes.back() ? scope : scope + "::");
    } else if (tokens[at] == "{") {
      const TokenSpan body = inside(tokens, at);
      at = closer_of(tokens, at);
      if (has_token(head, "__global__")) {
        add_kernel(head, scopes.back(), found.kernels);
      } else if (const auto type = struct_name(head, tokens.subspan(std::min(at + 1, tokens.size()))); !type.empty()) {
        found.members.emplace(type, read_members(body));
      }
    }
    start = at + 1;
  }
  return found;
}

}  // namespace dogcat::starter
