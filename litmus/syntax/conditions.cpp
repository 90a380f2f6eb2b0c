// conditions.cpp: reads the final condition, `locations`, `filter`, and the formulas of `@outcome`.
#include <algorithm>
#include <utility>

#include "litmus/ir/outcome.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

constexpr std::string_view formula_hint = "a condition looks like this: exists (P1:r0 == 1 /\\ x != 2)";

bool accept_negation(Scanner& scanner) {
  if (scanner.accept("~") || scanner.accept("!")) return true;
  const Scanner after = scanner.after_word();
  // A location may be called `not`.
  if (!scanner.at_keyword("not") || (after.peek_word().empty() && !after.at("(") && !after.at("~"))) return false;
  scanner = after;
  return true;
}

std::optional<Relation> accept_relation(Scanner& scanner) {
  using enum Relation;
  if (scanner.accept("<>")) return ne;
  for (const Relation relation : {eq, ne, le, ge, lt, gt}) {
    if (scanner.accept(relation_symbols[relation])) return relation;
  }
  return scanner.accept("=") ? std::optional{eq} : std::nullopt;
}

bool is_cpp_type(std::string_view word) {
  constexpr auto types =
      std::to_array<std::string_view>({"auto", "bool", "char", "short", "int", "long", "unsigned", "float", "double"});
  return std::count(types.begin(), types.end(), word) != 0 || word.ends_with("_t") || type_named(word);
}

// Each word of a C++ body, and whether it first appears in a declaration.
std::map<std::string_view, bool> words_of(const Thread& thread) {
  std::map<std::string_view, bool> words;
  if (!thread.body) return words;
  std::string_view previous;
  for (const std::string_view token : cpp_tokens(thread.body->text))
    words.emplace(token, is_cpp_type(std::exchange(previous, token)));
  return words;
}

// Arithmetic, or a move that changes the width, loses track of which write each byte came from.
bool may_be_computed(const Thread& thread, int reg) {
  std::vector<int> sources{reg};
  const auto bytes = [&](int index) { return thread.registers[index].type.bytes; };
  for (std::size_t next = 0; next < sources.size(); ++next) {
    for (const Instruction& step : thread.code) {
      if (step.reads() || std::ranges::count(step.results, sources[next]) == 0) continue;
      if (step.opcode != Opcode::move) return true;
      const Operand& source = step.operands.front();
      if (!source.is_register()) continue;
      if (step.type.bytes != bytes(reg) || bytes(source.reg) != bytes(reg)) return true;
      if (std::count(sources.begin(), sources.end(), source.reg) == 0) sources.push_back(source.reg);
    }
  }
  return false;
}

bool at_register(const Scanner& scanner) { return at_thread_prefix(scanner) || scanner.at("%"); }

// As the PTX manual states a claim: "IF a THEN b", "FINAL STATE: a", or a formula about "%r0".
bool at_manual_claim(const Scanner& scanner) {
  return scanner.at("%") || (scanner.at_keyword("if") && !scanner.after_word().at(":")) ||
         (scanner.at_keyword("final") && scanner.after_word().at_keyword("state"));
}

struct Connective {
  std::string_view symbol;
  std::string_view c_symbol;
  std::string_view word;
};

class FormulaReader {
 public:
  explicit FormulaReader(Draft& draft) : draft_{draft} {
    for (const Thread& thread : draft.test.threads) body_words_.push_back(words_of(thread));
  }

  Formula read_formula(Scanner& scanner, int depth = 0) {
    return read_chain(scanner, Formula::Kind::disjunction, {"\\/", "||", "or"}, [&] {
      return read_chain(scanner, Formula::Kind::conjunction, {"/\\", "&&", "and"},
                        [&] { return read_primary(scanner, depth); });
    });
  }

  // A register, a location or an element; an array without an index stands for all of its elements.
  void read_observables(Scanner& scanner, std::vector<Observable>& list) {
    const std::size_t offset = scanner.offset();
    const std::size_t before = list.size();
    if (at_register(scanner)) {
      list.push_back(read_register(scanner));
    } else {
      read_elements(scanner, list);
    }
    draft_.source.limit(offset, mentions_ += list.size() - before, limits::mentions, "values in the conditions");
  }

 private:
  template <typename ReadPart>
  static Formula read_chain(Scanner& scanner, Formula::Kind kind, const Connective& connective,
                            const ReadPart& read_part) {
    Formula chain{.kind = kind};
    do {
      chain.children.push_back(read_part());
    } while (scanner.accept(connective.symbol) || scanner.accept(connective.c_symbol) ||
             scanner.accept_keyword(connective.word));
    return chain.children.size() == 1 ? std::move(chain.children.front()) : std::move(chain);
  }

  Formula read_primary(Scanner& scanner, int depth) {
    draft_.source.limit(scanner.offset(), depth, limits::nesting, "levels of nesting");
    if (accept_negation(scanner)) {
      Formula negation{.kind = Formula::Kind::negation};
      negation.children.push_back(read_primary(scanner, depth + 1));
      return negation;
    }
    if (scanner.accept("(")) {
      Formula inner = read_formula(scanner, depth + 1);
      scanner.expect(")", "join comparisons with /\\ (and) or \\/ (or), and close every '('");
      return inner;
    }
    if (scanner.at_keyword("hybrid") && scanner.after_word().at("(")) return read_hybrid(scanner);
    if (!draft_.find_location(scanner.peek_word())) {
      if (scanner.accept_keyword("true")) return {};
      if (scanner.accept_keyword("false")) return {.relation = Relation::ne};
    }
    return read_comparison(scanner);
  }

  Formula read_hybrid(Scanner& scanner) {
    scanner = scanner.after_word();
    scanner.accept("(");
    Formula hybrid{.kind = Formula::Kind::hybrid};
    do {
      const std::size_t offset = scanner.offset();
      read_observables(scanner, hybrid.parts);
      const Observable& part = hybrid.parts.back();
      if (part.is_register() && may_be_computed(draft_.test.threads[part.thread], part.index)) {
        draft_.source.fail(offset, "this register may hold a computed value, which is never a hybrid",
                           "load into a register of its own, and name that one");
      }
    } while (scanner.accept(","));
    scanner.expect(")", "write hybrid(P1:r0), or hybrid(P1:r0, P1:r1) for the parts of one value");
    return hybrid;
  }

  // Returns the text of a constant, whose type only the other side can give.
  std::optional<Word> read_term(Scanner& scanner, Term& term) {
    if (!at_register(scanner) && !scanner.at("[") && (!scanner.at_name() || is_constant(scanner.peek_word()))) {
      return scanner.literal("a register, a location or a constant", formula_hint);
    }
    const std::size_t offset = scanner.offset();
    std::vector<Observable> named;
    read_observables(scanner, named);
    if (named.size() > 1) draft_.source.fail(offset, "an array cannot be compared", "name one element, like a[0]");
    term.observable = named.front();
    return std::nullopt;
  }

  Formula read_comparison(Scanner& scanner) {
    Formula comparison;
    const std::optional<Word> left = read_term(scanner, comparison.left);
    const std::size_t offset = scanner.offset();
    const std::optional<Relation> relation = accept_relation(scanner);
    if (!relation) scanner.expected("a comparison such as '==' or '!='", formula_hint);
    comparison.relation = *relation;
    const std::optional<Word> right = read_term(scanner, comparison.right);
    const Type type = comparison_type(draft_.test, comparison);
    if (left) comparison.left.constant = read_side(*left, type, *relation);
    if (right) comparison.right.constant = read_side(*right, type, *relation);
    if (!left && !right) check_comparable(comparison, offset);
    return comparison;
  }

  // Equality is of bits, so -1 may stand for all ones; in an ordering it would silently be the largest value.
  [[nodiscard]] Value read_side(const Word& word, Type type, Relation relation) const {
    const Value value = read_constant(draft_.source, word, type);
    const bool ordering = relation != Relation::eq && relation != Relation::ne;
    const bool written_negative = word.text.starts_with('-') && value != 0;
    if (ordering && !is_float(type) && written_negative != compare(Relation::lt, type, value, 0)) {
      draft_.source.fail(word.offset, word.quoted() + " is outside the range of " + to_string(type),
                         "give the other side a type of the matching signedness");
    }
    return value;
  }

  void check_comparable(const Formula& comparison, std::size_t offset) const {
    const Type left = type_of(draft_.test, *comparison.left.observable);
    const Type right = type_of(draft_.test, *comparison.right.observable);
    if (left != right && (is_float(left) || is_float(right))) {
      draft_.source.fail(offset, "cannot compare " + to_string(left) + " with " + to_string(right),
                         "give both sides the same type");
    }
  }

  [[nodiscard]] int only_thread_with(Scanner scanner) const {
    const Word name = read_register_name(scanner);
    std::vector<int> owners;
    for (int thread = 0; thread < std::ssize(draft_.threads); ++thread) {
      if (draft_.find_register(thread, name.text)) owners.push_back(thread);
    }
    if (owners.size() != 1) {
      draft_.source.fail(name.offset, std::to_string(owners.size()) + " threads have a register " + name.quoted(),
                         "name it with its thread: P1:" + name.str());
    }
    return owners.front();
  }

  // A name that only a condition uses would stay 0 for ever, and a claim about it would pass unearned.
  Observable read_register(Scanner& scanner) {
    const std::size_t offset = scanner.offset();
    const int index = scanner.at("%") ? only_thread_with(scanner) : read_thread_prefix(scanner, draft_);
    const std::string owner = "P" + std::to_string(index);
    if (index >= std::ssize(draft_.threads)) {
      draft_.source.fail(offset, "the test has no thread " + owner,
                         draft_.threads.empty() ? "a launch has no named threads: let the kernel store the value"
                                                : "its last thread is P" + std::to_string(draft_.threads.size() - 1));
    }
    const Thread& thread = draft_.test.threads[index];
    const Word name = read_register_name(scanner);
    if (thread.body) check_body_register(index, name);
    if (!draft_.find_register(index, name.text) && !body_words_[index].contains(name.text)) {
      std::vector<std::string> known;
      known.reserve(thread.registers.size());
      for (const Register& each : thread.registers) known.push_back(each.name);
      draft_.source.fail(
          name.offset, owner + " has no register " + name.quoted(),
          known.empty() ? "it has no registers; check the thread's number" : "it has " + join(known, ", "));
    }
    return {.thread = index, .index = draft_.register_index(index, name)};
  }

  void check_body_register(int thread, const Word& name) const {
    if (draft_.find_location(name.text)) {
      draft_.source.fail(name.offset, name.quoted() + " is a location", "name it without a thread");
    }
    const auto word = body_words_[thread].find(name.text);
    if (word != body_words_[thread].end() && word->second) {
      draft_.source.fail(name.offset, "the body declares a variable of its own called " + name.quoted(),
                         "assign to the register without declaring it; give its type in the init block");
    }
  }

  void read_elements(Scanner& scanner, std::vector<Observable>& list) const {
    const bool bracketed = scanner.accept("[");
    const Word name = scanner.name("a register or a location", formula_hint);
    const std::optional<Address> address = draft_.find_location(name.text);
    if (!address) unknown_location(name);
    const int count = draft_.test.locations[address->location].count;
    if (bracketed) {
      const int element = read_offset(scanner, draft_.test.locations[address->location]);
      list.push_back({.index = address->location, .element = element});
      scanner.expect("]", "an address is written like [x] or [a+4]");
      return;
    }
    if (scanner.accept("[")) {
      list.push_back({.index = address->location, .element = scanner.number("an index", 0, count - 1)});
      scanner.expect("]", "an element is written like a[3]");
      return;
    }
    for (int element = 0; element < count; ++element) list.push_back({.index = address->location, .element = element});
  }

  // The element that an address like [a+4] points at.
  int read_offset(Scanner& scanner, const Location& location) const {
    if (!scanner.accept("+")) return 0;
    const std::size_t where = scanner.offset();
    const int offset = scanner.number("an offset in bytes", 0, location.bytes() - 1);
    if (offset % location.type.bytes != 0) {
      draft_.source.fail(where, "a condition cannot name part of a " + to_string(location.type),
                         "compare the whole value, or declare an array of the parts, like 'u32 x[2];'");
    }
    return offset / location.type.bytes;
  }

  [[noreturn]] void unknown_location(const Word& name) const {
    std::vector<std::string> known;
    for (int thread = 0; thread < std::ssize(draft_.threads); ++thread) {
      if (!draft_.find_register(thread, name.text)) continue;
      draft_.source.fail(name.offset, name.quoted() + " is a register, and needs its thread",
                         "write P" + std::to_string(thread) + ":" + name.str());
    }
    known.reserve(draft_.test.locations.size());
    for (const Location& location : draft_.test.locations) known.push_back(location.name);
    const std::string near = suggest(name.text, known);
    draft_.source.fail(name.offset, "the test has no location " + name.quoted(),
                       near.empty() ? "declare it in the init block, or access it" : near);
  }

  Draft& draft_;
  std::vector<std::map<std::string_view, bool>> body_words_;
  std::size_t mentions_ = 0;
};

void read_also_observed(Scanner& scanner, FormulaReader& reader, Test& test) {
  constexpr std::string_view hint = "write it like this: locations [x; P0:r1]";
  scanner.expect("[", hint);
  while (!scanner.accept("]")) {
    reader.read_observables(scanner, test.also_observed);
    if (!scanner.at("]") && !scanner.accept(",")) scanner.expect(";", hint);
  }
}

Formula read_manual_claim(Scanner& scanner, FormulaReader& reader) {
  if (scanner.accept_keyword("final") && scanner.accept_keyword("state")) scanner.accept(":");
  if (!scanner.accept_keyword("if")) return reader.read_formula(scanner);
  Formula unless{.kind = Formula::Kind::negation, .children = {reader.read_formula(scanner, 2)}};
  if (!scanner.accept_keyword("then")) scanner.expected("'THEN'", "write it like this: IF %r0 == 1 THEN %r1 == 1");
  return {.kind = Formula::Kind::disjunction, .children = {std::move(unless), reader.read_formula(scanner, 2)}};
}

Quantifier read_quantifier(Scanner& scanner) {
  if (scanner.accept_keyword("forall")) return Quantifier::forall;
  const bool negated = accept_negation(scanner);
  if (!scanner.accept_keyword("exists")) scanner.expected("'exists', '~exists' or 'forall'", formula_hint);
  return negated ? Quantifier::not_exists : Quantifier::exists;
}

}  // namespace

bool at_conditions(const Scanner& scanner) {
  if (scanner.at("~") || scanner.at("!") || at_manual_claim(scanner)) return true;
  if (scanner.at_keyword("not")) return scanner.after_word().at_keyword("exists");
  const bool keyword = scanner.at_keyword("exists") || scanner.at_keyword("forall") ||
                       scanner.at_keyword("locations") || scanner.at_keyword("filter");
  return keyword && !scanner.after_word().at(":");
}

void read_conditions(Scanner& scanner, Draft& draft) {
  FormulaReader reader{draft};
  Test& test = draft.test;
  for (std::size_t i = 0; i < draft.outcome_formulas.size(); ++i) {
    Scanner directive{draft.source, draft.outcome_formulas[i]};
    test.outcome_names[i].formula = reader.read_formula(directive);
    if (!directive.at("}")) directive.expect(";", "join comparisons with /\\ (and) or \\/ (or)");
  }
  while (scanner.at_keyword("locations") || (scanner.at_keyword("filter") && !test.filter)) {
    if (scanner.accept_keyword("locations")) {
      read_also_observed(scanner, reader, test);
    } else if (scanner.accept_keyword("filter")) {
      test.filter = reader.read_formula(scanner);
    }
    scanner.accept(";");
  }
  if (!test.launches.empty() && scanner.at_end()) {
    test.quantifier = Quantifier::forall;
    return;
  }
  const bool as_in_manual = at_manual_claim(scanner);
  test.quantifier = as_in_manual ? Quantifier::forall : read_quantifier(scanner);
  test.condition = as_in_manual ? read_manual_claim(scanner, reader) : reader.read_formula(scanner);
  scanner.accept(";");
  if (!scanner.at_end()) {
    scanner.expected("the end of the file",
                     "a file has one test, and a test one condition; join its parts with /\\ or \\/");
  }
}

}  // namespace dogcat::syntax
