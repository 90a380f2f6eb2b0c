#include "litmus/ptx/outline.hpp"

#include <algorithm>
#include <climits>

#include "litmus/support/error.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::ptx {
namespace {

using syntax::none;
using syntax::Scanner;
using syntax::Word;

constexpr std::string_view whole_file_hint = "give dogcat the whole of what the compiler wrote, as from 'nvcc -ptx'";

// The word after the '.' that comes next; empty if none does.
std::string_view peek_directive(Scanner scanner) { return scanner.accept(".") ? scanner.peek_word() : ""; }

void skip_directive(Scanner& scanner) {
  scanner.accept(".");
  scanner = scanner.after_word();
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// The first of `marks` that stands outside comments and strings, or the end of the text.
std::size_t find_mark(std::string_view text, std::size_t from, std::string_view marks) {
  const auto end_of = [&](std::string_view closer, std::size_t start) {
    return std::min(text.find(closer, start), text.size()) + closer.size() - 1;
  };
  for (std::size_t at = from; at < text.size(); ++at) {
    const char character = text[at];
    if (syntax::is_word_character(character) || character == ' ') continue;
    if (marks.find(character) != none) return at;
    if (character == '"') {
      for (++at; at < text.size() && text[at] != '"' && text[at] != '\n';) at += text[at] == '\\' ? 2 : 1;
    } else if (text.substr(at).starts_with("//")) {
      at = end_of("\n", at);
    } else if (text.substr(at).starts_with("/*")) {
      at = end_of("*/", at + 2);
    }
  }
  return text.size();
}

// Leaves the scanner after the ';'.
Word take_statement(Scanner& scanner) {
  const std::size_t end = find_mark(scanner.source().text(), scanner.offset(), ";");
  if (end == scanner.source().text().size()) {
    scanner.source().fail(scanner.offset(), "this statement has no ';'", std::string{whole_file_hint});
  }
  const Word statement = scanner.take(end - scanner.offset());
  scanner.expect(";", whole_file_hint);
  return statement;
}

void skip_braces(Scanner& scanner) {
  const std::string_view text = scanner.source().text();
  std::size_t at = scanner.offset();
  for (int depth = 0; at == scanner.offset() || depth > 0; ++at) {
    at = find_mark(text, at, "{}");
    if (at == text.size())
      scanner.source().fail(scanner.offset(), "this '{' is never closed", std::string{whole_file_hint});
    depth += text[at] == '{' ? 1 : -1;
  }
  scanner.take(at - scanner.offset());
}

void skip_parentheses(Scanner& scanner) {
  for (int depth = 0; scanner.at("(") || depth > 0; scanner.take(1)) {
    if (scanner.at_end()) scanner.expected("')'", whole_file_hint);
    depth += scanner.at("(") ? 1 : scanner.at(")") ? -1 : 0;
    if (depth == 0) {
      scanner.take(1);
      return;
    }
  }
}

std::string read_string(Scanner& scanner) {
  if (!scanner.at("\"")) scanner.expected("a name in quotes", whole_file_hint);
  const std::string_view text = scanner.rest();
  const auto is_octal = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '7'; };
  std::string value;
  std::size_t at = 1;
  for (; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] == '\\' && is_octal(at + 1) && is_octal(at + 2) && is_octal(at + 3)) {
      value += static_cast<char>(std::stoi(std::string{text.substr(at + 1, 3)}, nullptr, 8));
      at += 3;
    } else {
      if (text.substr(at).starts_with("\\\\") || text.substr(at).starts_with("\\\"")) ++at;
      value += text[at];
    }
  }
  scanner.source().limit(scanner.offset(), value.size(), limits::ptx_path_length, "characters in a path");
  if (!text.substr(at).starts_with('"')) scanner.source().fail(scanner.offset(), "this text has no closing quote", "");
  scanner.take(at + 1);
  return value;
}

// What the names of one directive have in common.
Declaration read_attributes(Scanner& scanner) {
  Declaration common;
  bool has_space = false;
  bool describes_pointee = false;
  bool known = true;
  while (scanner.accept(".")) {
    const Word word = scanner.name("a space or a type", whole_file_hint);
    const std::optional<StateSpace> space = syntax::state_spaces.find(word.text);
    if (word.text == "align") {
      const int alignment = scanner.number("an alignment", 1, 1 << 16);
      if (!describes_pointee) common.alignment = alignment;
    } else if ((space && space != StateSpace::generic) || word.text == "reg") {
      if (!std::exchange(has_space, true)) common.space = space;
    } else if (const std::optional<Type> type = syntax::type_named(word.text)) {
      common.type = type;
    } else if (is_among(word.text, {"v2", "v4"})) {
      common.dimensions = {word.text.back() - '0'};
    } else if (word.text == "attribute") {
      skip_parentheses(scanner);
    } else {
      common.is_extern |= word.text == "extern";
      describes_pointee |= word.text == "ptr";
      known &= is_among(word.text, {"extern", "ptr", "visible", "weak", "common"});
    }
  }
  if (!has_space) scanner.expected("a declaration, such as '.reg .b32 %r<4>'", whole_file_hint);
  if (!known || (!common.space && !common.dimensions.empty())) common.type.reset();
  if (common.type) {
    const int length = common.dimensions.empty() ? 1 : common.dimensions[0];
    common.alignment = std::max(common.alignment, common.type->bytes * length);
  }
  return common;
}

Declaration read_declarator(Scanner& scanner, Declaration declaration) {
  declaration.offset = scanner.offset();
  declaration.name = spelling_of(read_name(scanner));
  if (scanner.accept("<")) {
    declaration.registers = scanner.number("a count of registers", 0, INT_MAX);
    scanner.expect(">", whole_file_hint);
  }
  for (int dimension = 0; scanner.accept("["); ++dimension) {
    scanner.source().limit(scanner.offset(), dimension + 1, limits::nesting, "dimensions");
    const Value length = scanner.at("]") ? 0
                                         : read_constant(scanner.source(), scanner.literal("a length", whole_file_hint),
                                                         {TypeKind::bits, 8}, syntax::Dialect::compiled);
    declaration.dimensions.insert(declaration.dimensions.begin() + dimension,
                                  static_cast<int>(std::min<Value>(length, INT_MAX)));
    scanner.expect("]", whole_file_hint);
  }
  if (scanner.accept("=")) {
    declaration.initializer = scanner.offset();
    if (scanner.at("{")) {
      skip_braces(scanner);
    } else {
      scanner.take(find_mark(scanner.source().text(), scanner.offset(), ",;") - scanner.offset());
    }
  }
  return declaration;
}

std::vector<Declaration> read_parameters(Scanner& scanner) {
  std::vector<Declaration> parameters;
  if (!scanner.accept("(")) return parameters;
  while (!scanner.accept(")")) {
    if (!parameters.empty()) scanner.expect(",", whole_file_hint);
    scanner.source().limit(scanner.offset(), parameters.size() + 1, limits::ptx_variables, "parameters");
    parameters.push_back(read_declarator(scanner, read_attributes(scanner)));
  }
  return parameters;
}

// Those between a function's parameters and its body, which only tune it or describe its launch.
void read_routine_directives(Scanner& scanner, KernelSignature& shape) {
  for (std::string_view word; !(word = peek_directive(scanner)).empty();) {
    skip_directive(scanner);
    if (word == "pragma") take_statement(scanner);
    std::array sizes{1, 1, 1};
    for (int& size : sizes) {
      if (!scanner.at_digit()) break;
      size = scanner.number("a size", 0, INT_MAX);
      scanner.accept(",");
    }
    if (word == "reqntid") shape.required_threads = sizes;
    if (word == "maxntid") shape.most_threads = sizes;
    if (word == "reqnctapercluster") shape.required_cluster = sizes;
  }
}

void read_routine(Scanner& scanner, Outline& outline) {
  Routine routine{.is_kernel = peek_directive(scanner) == "entry"};
  skip_directive(scanner);
  if (peek_directive(scanner) == "attribute") {
    skip_directive(scanner);
    skip_parentheses(scanner);
  }
  routine.results = read_parameters(scanner);
  routine.name = read_name(scanner).word;
  routine.parameters = read_parameters(scanner);
  read_routine_directives(scanner, routine.shape);
  if (scanner.at("{")) {
    routine.body = scanner.offset();
    routine.body_position = scanner.source().position(routine.body);
    skip_braces(scanner);
  } else if (!scanner.accept(";") && !scanner.at_end()) {
    scanner.expected("the function's body", whole_file_hint);
  }
  const auto [known, is_new] = outline.routine_numbers.emplace(routine.name.text, outline.routines.size());
  if (is_new) outline.routines.emplace_back();
  Routine& entry = outline.routines[known->second];
  if (entry.body == none) {
    entry = std::move(routine);
  } else if (routine.body != none) {
    scanner.source().fail(routine.name.offset, "this function is defined twice", std::string{whole_file_hint});
  }
}

void read_file_name(Scanner& scanner, Outline& outline) {
  const int number = scanner.number("the number of a file", 0, INT_MAX);
  std::string path = read_string(scanner);
  // LLVM may give the folder apart.
  if (scanner.at("\"")) {
    const std::string name = read_string(scanner);
    path = name.starts_with('/') || path.empty() ? name : path + "/" + name;
  }
  while (scanner.accept(",")) scanner.literal("a time or a size", whole_file_hint);
  outline.files[number] = std::move(path);
}

void read_module_directive(Scanner& scanner, Outline& outline) {
  Scanner after_linkage = scanner;
  while (is_among(peek_directive(after_linkage), {"visible", "extern", "weak", "common"}))
    skip_directive(after_linkage);
  const std::string_view word = peek_directive(after_linkage);
  if (word == "entry" || word == "func") {
    read_routine(scanner = after_linkage, outline);
    return;
  }
  if (!is_among(word, {"version", "target", "address_size", "file", "section", "pragma", "alias"})) {
    for (Declaration& each : read_declarations(scanner)) outline.variables.push_back(std::move(each));
    scanner.source().limit(scanner.offset(), outline.variables.size(), limits::ptx_variables, "variables");
    scanner.expect(";", whole_file_hint);
    return;
  }
  skip_directive(scanner);
  if (word == "version" || word == "target") {
    do {
      scanner.literal("a version or a target", whole_file_hint);
    } while (scanner.accept(","));
  } else if (word == "address_size") {
    if (scanner.number("32 or 64", 32, 64) != 64)
      throw Unsupported{"PTX that dogcat does not support: 32-bit addresses"};
  } else if (word == "file") {
    read_file_name(scanner, outline);
  } else if (word == "section") {
    scanner.take(find_mark(scanner.source().text(), scanner.offset(), "{") - scanner.offset());
    skip_braces(scanner);
  } else {
    take_statement(scanner);
  }
}

// Empty for what says nothing about what the code does.
std::optional<BodyPart> read_body_part(Scanner& scanner) {
  using enum BodyPart::Kind;
  if (scanner.at("{") || scanner.at("}")) return BodyPart{scanner.at("{") ? open : close, scanner.take(1)};
  if (scanner.accept(";")) return std::nullopt;
  Scanner after_name = scanner;
  after_name.accept("%");
  if (after_name.at_name() && after_name.after_word().at(":")) {
    const Word name = read_name(scanner).word;
    scanner.accept(":");
    const std::string_view list = peek_directive(scanner);
    if (!is_among(list, {"branchtargets", "calltargets", "callprototype"})) return BodyPart{label, name};
    take_statement(scanner);
    return list == "branchtargets" ? std::optional{BodyPart{branch_targets, name}} : std::nullopt;
  }
  const std::string_view word = peek_directive(scanner);
  if (word == "loc") {
    const Word start{{}, scanner.offset()};
    read_line_mark(scanner);
    return BodyPart{source_line, start};
  }
  const Word statement = take_statement(scanner);
  if (word == "pragma") return std::nullopt;
  return BodyPart{word.empty() ? instruction : declaration, statement};
}

}  // namespace

std::int64_t Declaration::bytes() const {
  std::int64_t size = type ? type->bytes : 0;
  for (const int length : dimensions) size = std::min<std::int64_t>(size * length, INT_MAX);
  return size;
}

const Routine* Outline::find_routine(std::string_view name) const {
  const auto found = routine_numbers.find(name);
  return found == routine_numbers.end() ? nullptr : &routines[found->second];
}

syntax::Token read_name(Scanner& scanner) {
  if (!scanner.at_name() && !scanner.at("%")) scanner.expected("a name", whole_file_hint);
  return syntax::read_token(scanner, syntax::Dialect::compiled, whole_file_hint);
}

std::vector<Declaration> read_declarations(Scanner& scanner) {
  const Declaration common = read_attributes(scanner);
  std::vector<Declaration> declarations;
  do {
    scanner.source().limit(scanner.offset(), declarations.size() + 1, limits::ptx_registers, "names in a declaration");
    declarations.push_back(read_declarator(scanner, common));
  } while (scanner.accept(","));
  return declarations;
}

LineMark read_line_mark(Scanner& scanner) {
  const auto read_place = [&] {
    LineMark::Place place{};
    for (int& number : place) number = scanner.number("a file, a line and a column", 0, INT_MAX);
    return place;
  };
  skip_directive(scanner);
  LineMark mark{read_place()};
  while (scanner.accept(",")) {
    if (scanner.accept_keyword("inlined_at")) {
      mark.inlined_at = read_place();
      continue;
    }
    if (!scanner.accept_keyword("function_name")) scanner.expected("'function_name' or 'inlined_at'", whole_file_hint);
    scanner.accept(".");
    static_cast<void>(read_name(scanner));
    if (scanner.accept("+")) scanner.number("an offset", 0, INT_MAX);
  }
  return mark;
}

Outline read_outline(const syntax::Source& source) {
  Outline outline;
  Scanner scanner{source};
  if (peek_directive(scanner) != "version") scanner.expected("'.version', with which PTX begins", whole_file_hint);
  while (!scanner.at_end()) {
    if (!scanner.accept(";")) read_module_directive(scanner, outline);
    source.limit(scanner.offset(), outline.routines.size(), limits::ptx_functions, "functions");
  }
  return outline;
}

std::vector<BodyPart> split_body(const syntax::Source& source, const Routine& routine) {
  std::vector<BodyPart> parts;
  Scanner scanner{source, routine.body};
  std::size_t counted = routine.body;
  int line = routine.body_position.line;
  int column = routine.body_position.column;
  for (int depth = 0; parts.empty() || depth > 0;) {
    std::optional<BodyPart> part = read_body_part(scanner);
    if (!part) continue;
    for (; counted < part->text.offset; ++counted, ++column) {
      if (source.text()[counted] != '\n') continue;
      ++line;
      column = 0;
    }
    part->line = line;
    part->column = column;
    depth += part->kind == BodyPart::Kind::open ? 1 : part->kind == BodyPart::Kind::close ? -1 : 0;
    source.limit(part->text.offset, depth, limits::nesting, "levels of braces");
    source.limit(part->text.offset, parts.size() + 1, 4 * limits::ptx_instructions, "statements in a function");
    parts.push_back(*part);
  }
  return parts;
}

}  // namespace dogcat::ptx
