#include "litmus/ptx/translation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "litmus/ir/calculation.hpp"
#include "litmus/ptx/matrices.hpp"
#include "litmus/ptx/names.hpp"
#include "litmus/ptx/source_lines.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/qualifiers.hpp"

namespace dogcat::ptx {
namespace {

using syntax::Dialect;
using syntax::Refusal;
using syntax::Token;

constexpr std::string_view return_label = "return";

std::string label_of(const BodyPart& label) { return "L" + std::to_string(label.text.offset); }

// On one line, without comments.
std::string tidied(std::string_view statement) {
  std::string text;
  for (const std::string_view line : split(statement.substr(0, 2 * limits::name_length), '\n')) {
    for (const char character : line.substr(0, line.find("//"))) {
      const bool blank = character == ' ' || character == '\t';
      if (!blank || !text.ends_with(' ')) text += blank ? ' ' : character;
    }
    if (!text.ends_with(' ')) text += ' ';
  }
  return std::string{trim(text)};
}

class Translator {
 public:
  Translator(const KernelContext& context, const Routine& routine)
      : context_{context}, routine_{routine}, names_{context}, lines_{context.outline, context.request} {}

  std::vector<Step> run() {
    const std::vector<BodyPart> parts = split_body(context_.source, routine_);
    names_.open_scope();
    for (const Declaration& each : routine_.results) names_.declare(each);
    for (const Declaration& each : routine_.parameters) names_.declare(each);
    for (std::size_t index = 0; index < parts.size(); ++index) read_part(std::span{parts}.subspan(index));
    finish();
    return std::move(steps_);
  }

 private:
  void read_part(std::span<const BodyPart> rest) {
    const BodyPart& part = rest.front();
    syntax::Scanner scanner{context_.source, part.text.offset};
    position_ = {.line = part.line, .column = part.column, .source = lines_.current()};
    guard_.reset();
    switch (part.kind) {
      case BodyPart::Kind::open: open_scope(rest.subspan(1)); break;
      case BodyPart::Kind::close: names_.close_scope(); break;
      case BodyPart::Kind::label: add({.opcode = Opcode::label, .label = label_of(part)}); break;
      case BodyPart::Kind::declaration:
        for (Declaration& each : read_declarations(scanner)) names_.declare(std::move(each));
        if (!scanner.at(";")) scanner.expected("';'", "");
        break;
      case BodyPart::Kind::branch_targets: break;
      case BodyPart::Kind::source_line: lines_.follow(read_line_mark(scanner)); break;
      case BodyPart::Kind::instruction:
        position_.text = std::make_shared<std::string>(tidied(part.text.text));
        read_instruction(scanner);
        break;
    }
    context_.source.limit(part.text.offset, steps_.size(), limits::ptx_instructions, "instructions in a kernel");
  }

  // A label is known throughout its block, before it too.
  void open_scope(std::span<const BodyPart> inside) {
    names_.open_scope();
    int depth = 0;
    for (const BodyPart& part : inside) {
      depth += part.kind == BodyPart::Kind::open ? 1 : part.kind == BodyPart::Kind::close ? -1 : 0;
      if (depth < 0) break;
      if (depth == 0 && (part.kind == BodyPart::Kind::label || part.kind == BodyPart::Kind::branch_targets)) {
        names_.declare_label(part);
      }
    }
  }

  void add(Instruction instruction, const Routine* callee = nullptr) {
    instruction.position = position_;
    if (guard_) instruction.guard = guard_;
    steps_.push_back({std::move(instruction), callee});
  }

  void read_instruction(syntax::Scanner& scanner) {
    const std::size_t before = steps_.size();
    const auto refuse = [&](const std::string& what) {
      steps_.resize(before);
      add({.opcode = Opcode::trap, .label = what, .unsupported = true});
    };
    std::string mnemonic;
    try {
      if (const std::optional<Token> guard = read_guard(scanner, Dialect::compiled)) {
        guard_ = {names_.reg(*guard), guard->negated};
      }
      mnemonic = scanner.rest().substr(0, limits::name_length);
      mnemonic.resize(std::min(mnemonic.find_first_of(" \t\n;{[(%"), mnemonic.size()));
      if (scanner.peek_word() == "call") {
        read_call(scanner);
      } else if (scanner.peek_word() == "brx") {
        read_indexed_branch(scanner);
      } else if (is_matrix_instruction(scanner.peek_word())) {
        if (guard_) throw Shortfall{"a guard on '" + mnemonic + "'"};
        for (Instruction& part : read_matrix_instruction(scanner, names_, context_.storage)) add(std::move(part));
        if (!scanner.at(";")) throw Shortfall{};
      } else {
        syntax::Statement statement = read_statement(scanner, Dialect::compiled);
        if (!scanner.at(";")) throw Shortfall{};
        resolve(std::move(statement));
      }
    } catch (const Refusal&) {
      refuse("'" + mnemonic + "'");
    } catch (const Shortfall& shortfall) {
      refuse(shortfall.what.empty() ? "the operands of '" + mnemonic + "'" : shortfall.what);
    }
  }

  void resolve(syntax::Statement statement) {
    Instruction& instruction = statement.instruction;
    if (statement.type) instruction.type = *statement.type;
    for (const Token& token : statement.results) instruction.results.push_back(names_.reg(token));
    instruction.operands.resize(statement.operands.size());
    for (int index = 0; index < std::ssize(statement.operands); ++index) {
      const Token& token = statement.operands[index];
      if (token.negated && !can_be_negated(instruction, index)) throw Shortfall{};
      instruction.operands[index] = names_.operand(token, operand_type(instruction, index));
      if (instruction.operands[index].is_register() && !token.marked && names_.home(token).is_parameter) {
        throw Shortfall{"the address of a function's parameter"};
      }
    }
    for (int index = 0; index < 3; ++index) {
      if (instruction.address_at(index) != nullptr)
        resolve_address(instruction, statement.addresses[index], *instruction.address_at(index));
    }
    instruction.aligned = instruction.barrier_kind == BarrierKind::block &&
                          (statement.form->name == "bar" || statement.mnemonic.text.find(".aligned") != syntax::none);
    if (instruction.action == AsyncAction::copy) make_size_of_predicate(instruction.operands);
    if (instruction.opcode == Opcode::jump)
      instruction.label = label_of(names_.label(statement.label, BodyPart::Kind::label));
    if (statement.form->name == "ret" && !routine_.is_kernel) {
      instruction = {.opcode = Opcode::jump, .label = std::string{return_label}};
    }
    add(std::move(instruction));
  }

  // cp.async may be told to ignore its source, which is to read 0 bytes of it.
  void make_size_of_predicate(std::vector<Operand>& sizes) {
    constexpr Type type{TypeKind::bits, 4};
    if (!sizes[1].is_register() || context_.storage.type_of(sizes[1].reg) != predicate_type) return;
    const int size = context_.storage.implied_register("source_size", type);
    add({.opcode = Opcode::compute,
         .type = type,
         .function = Function::selp,
         .results = {size},
         .operands = {{}, sizes[0], sizes[1]}});
    sizes[1] = {.reg = size};
  }

  void resolve_address(Instruction& access, const syntax::WrittenAddress& written, Address& address) {
    const Token& base = written.base;
    if (written.index || base.negated || syntax::is_digit(base.word.text[0]) || base.word.text[0] == '-') {
      throw Shortfall{};
    }
    const Home home = names_.home(base);
    const bool parameter = written.space == StateSpace::parameter;
    if (home.reg >= 0 && home.is_parameter) {
      if (!parameter || base.offset != 0 || access.updates() || access.elements > 1 || access.bytes() > home.bytes) {
        throw Shortfall{"an access to part of a parameter"};
      }
      if (access.writes()) access.results = {home.reg};
      if (access.reads()) access.operands = {{.reg = home.reg}};
      access.opcode = Opcode::move;
      return;
    }
    address = {.location = -1, .offset = static_cast<int>(base.offset), .reg = home.reg};
    if (home.reg >= 0) {
      // The address of a function's parameter is a local one.
      address.space = parameter && !routine_.is_kernel ? StateSpace::local : written.space;
      return;
    }
    address.space = home.symbol.space;
    if (written.space != StateSpace::generic && written.space != address.space &&
        !(parameter && address.space == StateSpace::local)) {
      context_.source.fail(base.word.offset, "this variable is in another space than the access names", "");
    }
    if (address.space == StateSpace::global || home.symbol.address > INT32_MAX / 2) {
      address.reg = context_.storage.address_register(home.symbol.address, base.word.offset);
    } else {
      address.offset += static_cast<int>(home.symbol.address);
    }
  }

  void read_indexed_branch(syntax::Scanner& scanner) {
    syntax::Qualifiers qualifiers{scanner};
    qualifiers.require({"idx"});
    qualifiers.take_one_of({"uni"});
    qualifiers.finish();
    constexpr Type type{TypeKind::unsigned_int, 4};
    const Operand index = names_.operand(read_token(scanner, Dialect::compiled, ""), type);
    scanner.expect(",", "");
    syntax::Scanner targets{context_.source,
                            names_.label(read_name(scanner).word, BodyPart::Kind::branch_targets).text.offset};
    targets.take(targets.rest().find(".branchtargets") + std::string_view{".branchtargets"}.size());
    Value number = 0;
    do {
      const std::string label = label_of(names_.label(read_name(targets).word, BodyPart::Kind::label));
      add({.opcode = Opcode::branch, .type = type, .operands = {index, {.constant = number++}}, .label = label});
      context_.source.limit(targets.offset(), steps_.size(), limits::ptx_instructions, "instructions in a kernel");
    } while (targets.accept(","));
    if (!targets.at(";")) throw Shortfall{};
    add({.opcode = Opcode::trap, .label = "an indexed branch past the end of its targets"});
  }

  static std::vector<Token> read_list(syntax::Scanner& scanner) {
    std::vector<Token> tokens;
    scanner.expect("(", "");
    while (!scanner.accept(")")) {
      if (!tokens.empty()) scanner.expect(",", "");
      scanner.source().limit(scanner.offset(), tokens.size() + 1, limits::ptx_variables, "arguments");
      tokens.push_back(read_token(scanner, Dialect::compiled, ""));
    }
    return tokens;
  }

  void read_call(syntax::Scanner& scanner) {
    syntax::Qualifiers qualifiers{scanner};
    qualifiers.take_one_of({"uni"});
    qualifiers.finish();
    const std::vector<Token> results = scanner.at("(") ? read_list(scanner) : std::vector<Token>{};
    scanner.accept(",");
    const Token name = read_name(scanner);
    const std::vector<Token> arguments =
        scanner.accept(",") && scanner.at("(") ? read_list(scanner) : std::vector<Token>{};
    const Routine* callee = name.marked ? nullptr : context_.outline.find_routine(name.word.text);
    if (callee == nullptr && scanner.accept(",")) static_cast<void>(read_name(scanner));
    if (callee != nullptr && (callee->is_kernel || !scanner.at(";"))) throw Shortfall{};
    if (callee != nullptr && !fits(*callee, results, arguments)) {
      context_.source.fail(name.word.offset, "this call does not match the function's parameters", "");
    }
    if (callee != nullptr && callee->body == syntax::none) {
      call_system(name.word.text, results, arguments);
      return;
    }
    const std::string end = "L" + std::to_string(name.word.offset);
    const std::optional<Guard> guard = guard_;
    if (guard) {
      guard_->negated = !guard->negated;
      add({.opcode = Opcode::jump, .label = end});
      guard_.reset();
    }
    try {
      if (callee != nullptr) call(*callee, results, arguments);
      if (callee == nullptr) call_through(names_.reg(name), results, arguments, end);
    } catch (const Shortfall&) {
      guard_ = guard;
      throw;
    }
    add({.opcode = Opcode::label, .label = end});
  }

  static bool fits(const Routine& callee, const std::vector<Token>& results, const std::vector<Token>& arguments) {
    return results.size() == callee.results.size() && arguments.size() == callee.parameters.size();
  }

  void call(const Routine& callee, const std::vector<Token>& results, const std::vector<Token>& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i)
      pass(arguments[i], context_.storage.home_of(callee.parameters[i]));
    add({}, &callee);
    for (std::size_t i = 0; i < results.size(); ++i)
      copy(context_.storage.home_of(callee.results[i]), names_.home(results[i]));
  }

  // One direct call for each function that the pointer may lead to.
  void call_through(int pointer, const std::vector<Token>& results, const std::vector<Token>& arguments,
                    const std::string& end) {
    for (const Routine* callee : std::set{context_.variables.pointed_at()}) {
      if (callee->is_kernel || callee->body == syntax::none || !fits(*callee, results, arguments)) continue;
      const std::size_t before = steps_.size();
      const std::string next = fmt::format("{}.{}", end, before);
      const Operand address = names_.operand({callee->name}, {TypeKind::bits, 8});
      add({.opcode = Opcode::branch,
           .type = {TypeKind::bits, 8},
           .relation = Relation::ne,
           .operands = {{.reg = pointer}, address},
           .label = next});
      try {
        call(*callee, results, arguments);
      } catch (const Shortfall&) {
        steps_.resize(before);
        continue;
      }
      add({.opcode = Opcode::jump, .label = end});
      add({.opcode = Opcode::label, .label = next});
      context_.source.limit(callee->name.offset, steps_.size(), limits::ptx_instructions, "instructions in a kernel");
    }
    add({.opcode = Opcode::trap, .label = "a call through a pointer to no known function", .unsupported = true});
  }

  void call_system(std::string_view name, const std::vector<Token>& results, const std::vector<Token>& arguments) {
    constexpr Type address_type{TypeKind::bits, 8};
    if (name == "vprintf") {
      add({.opcode = Opcode::pause});
      for (const Token& result : results)
        add({.opcode = Opcode::move, .results = {names_.reg(result)}, .operands = {{}}});
    } else if (name == "__assertfail" && arguments.size() >= 3) {
      Instruction trap{.opcode = Opcode::trap};
      for (const Token& argument : std::span{arguments}.first(3))
        trap.operands.push_back(names_.operand(argument, address_type));
      add(std::move(trap));
    } else {
      throw Shortfall{"a call to '" + demangle(std::string{name}).substr(0, limits::name_length) + "'"};
    }
  }

  void pass(const Token& argument, const Home& parameter) {
    if (argument.word.text.find_first_of("+-0123456789") != 0 || argument.marked || parameter.reg < 0) {
      copy(names_.home(argument), parameter);
      return;
    }
    const Type type = context_.storage.type_of(parameter.reg);
    add({.opcode = Opcode::move,
         .type = type,
         .results = {parameter.reg},
         .operands = {names_.operand(argument, type)}});
  }

  void copy(const Home& from, const Home& to) {
    const auto is_copyable = [](const Home& home) { return home.reg >= 0 || home.symbol.space == StateSpace::local; };
    if (from.reg >= 0 && to.reg >= 0) {
      add({.opcode = Opcode::move,
           .type = context_.storage.type_of(to.reg),
           .results = {to.reg},
           .operands = {{.reg = from.reg}}});
      return;
    }
    if (!is_copyable(from) || !is_copyable(to) || from.bytes != to.bytes) throw Shortfall{"the arguments of this call"};
    const bool in_memory = from.reg < 0 && to.reg < 0;
    const int size =
        in_memory ? 1 << std::countr_zero(from.symbol.address | to.symbol.address | from.bytes | 8) : from.bytes;
    const Type type{TypeKind::bits, size};
    const int carrier =
        in_memory ? context_.storage.implied_register("argument", {TypeKind::bits, 8}) : std::max(from.reg, to.reg);
    for (int offset = 0; offset < from.bytes && steps_.size() <= limits::ptx_instructions; offset += size) {
      const auto in = [&](const Home& home) {
        return Address{
            .location = -1, .offset = static_cast<int>(home.symbol.address) + offset, .space = StateSpace::local};
      };
      if (from.reg < 0) add({.opcode = Opcode::load, .type = type, .address = in(from), .results = {carrier}});
      if (to.reg < 0) add({.opcode = Opcode::store, .type = type, .address = in(to), .operands = {{.reg = carrier}}});
    }
  }

  // Compilers label many places that nothing jumps to.
  void finish() {
    std::set<std::string> targets;
    for (const Step& step : steps_) {
      if (step.instruction.jumps()) targets.insert(step.instruction.label);
    }
    std::erase_if(steps_, [&](const Step& step) {
      return step.instruction.opcode == Opcode::label && !targets.contains(step.instruction.label);
    });
    const auto returns = [](const Step& step) {
      return step.instruction.jumps() && step.instruction.label == return_label;
    };
    if (!steps_.empty() && returns(steps_.back())) steps_.pop_back();
    if (std::ranges::any_of(steps_, returns)) add({.opcode = Opcode::label, .label = std::string{return_label}});
  }

  const KernelContext& context_;
  const Routine& routine_;
  Names names_;
  SourceLines lines_;
  std::vector<Step> steps_;
  // Of the statement at hand.
  Position position_;
  std::optional<Guard> guard_;
};

}  // namespace

std::vector<Step> translate(const KernelContext& context, const Routine& routine) {
  return Translator{context, routine}.run();
}

}  // namespace dogcat::ptx
