// instruction.cpp: looks up the names in a table's instruction.
#include <algorithm>

#include "litmus/ir/calculation.hpp"
#include "litmus/support/limits.hpp"
#include "litmus/support/text.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/statement.hpp"

namespace dogcat::syntax {
namespace {

class NameResolver {
 public:
  NameResolver(Draft& draft, int thread, Statement statement)
      : draft_{draft},
        thread_{thread},
        statement_{std::move(statement)},
        result_{.instruction = std::move(statement_.instruction),
                .offset = statement_.mnemonic.offset,
                .type = statement_.type,
                .alignment = statement_.alignment,
                .label = statement_.label} {}

  InstructionDraft resolve() {
    if (statement_.guard) instruction_.guard = {register_for(*statement_.guard), statement_.guard->negated};
    // Before the results, since `ld x, [x]` loads from the location x.
    std::array<bool, 3> through_register{};
    for (int index = 0; index < 3; ++index) through_register[index] = holds_address(statement_.addresses[index]);
    for (const Token& token : statement_.results) add_result(token);
    if (is_move_by_load()) {
      instruction_.opcode = Opcode::move;
      statement_.operands = {statement_.addresses[0].base};
    } else if (instruction_.is_barrier() && instruction_.barrier_kind == BarrierKind::listed) {
      instruction_.barrier = number(statement_.operands.front(), "the number of a barrier", limits::place_number);
      statement_.operands.erase(statement_.operands.begin());
    }
    for (int index = 0; index < 3; ++index) {
      if (instruction_.address_at(index) != nullptr) resolve_address(index, through_register[index]);
    }
    for (const Token& token : statement_.operands) add_operand(token);
    return std::move(result_);
  }

 private:
  [[noreturn]] void fail(const Token& token, const std::string& problem, const std::string& hint) const {
    draft_.source.fail(token.word.offset, token.word.quoted() + " " + problem, hint);
  }

  [[nodiscard]] int number(const Token& token, std::string_view what, int most) const {
    if (token.marked || token.negated || token.offset != 0) fail(token, "must be a plain number here", "");
    return Scanner{draft_.source, token.word.offset}.number(what, 0, most);
  }

  [[nodiscard]] bool is_register(const Token& token) const {
    const std::string_view name = token.word.text;
    return token.marked ||
           (!draft_.find_location(name) && (is_numbered_register(name) || draft_.find_register(thread_, name)));
  }

  // An undeclared location may share its name with a register, so only a thread that deals in addresses has `[p]`.
  [[nodiscard]] bool holds_address(const WrittenAddress& written) const {
    const Token& token = written.base;
    if (token.marked || !written.bracketed) return written.bracketed;
    const bool plainly_register = token.word.text.starts_with('r') && is_numbered_register(token.word.text);
    return is_register(token) && (plainly_register || draft_.threads[thread_].takes_addresses);
  }

  [[nodiscard]] bool is_move_by_load() const {
    const auto& [space, source, bracketed, index] = statement_.addresses[0];
    return lower_case(statement_.mnemonic.text) == "ld" && !bracketed && !index &&
           (is_constant(source.word.text) || is_register(source));
  }

  int register_for(const Token& token) {
    if (token.word.text.find('.') != none)
      fail(token, "is no register", "the special ones are like %tid.x and %laneid");
    return draft_.register_index(thread_, token.word);
  }

  void add_result(const Token& token) {
    if (instruction_.function != Function::setp && !token.marked && !is_numbered_register(token.word.text) &&
        !draft_.find_register(thread_, token.word.text) && draft_.find_location(token.word.text)) {
      fail(token, "is a location, and a register must stand here", "the result comes first: 'ld.weak r0, x'");
    }
    const int index = register_for(token);
    if (token.word.text != sink_register && std::ranges::count(instruction_.results, index) != 0) {
      fail(token, "takes two elements", "give each a register of its own");
    }
    draft_.threads[thread_].registers[index].defined = true;
    instruction_.results.push_back(index);
  }

  void resolve_address(int index, bool through_register) {
    const WrittenAddress& written = statement_.addresses[index];
    const Token& base = written.base;
    Address& address = *instruction_.address_at(index);
    AddressDraft& named = result_.addresses[index];
    named.name = base.word;
    // An mbarrier is in shared memory, whatever kind of address leads to it.
    if (written.space != StateSpace::generic || instruction_.opcode == Opcode::asynchronous) {
      named.space = written.space == StateSpace::global ? Space::global : Space::shared;
    }
    if (base.negated ||
        (through_register ? written.index.has_value()
                          : base.marked || is_digit(base.word.text[0]) || !is_word_character(base.word.text[0]))) {
      fail(base, "is no address", "write x, [x+4], a[3], a[r0], or [%rd1] for a register that holds an address");
    }
    address = through_register ? Address{.location = -1, .reg = register_for(base), .space = written.space}
                               : draft_.location(base.word);
    address.offset = static_cast<int>(base.offset);
    if (!written.index) return;
    if (is_constant(written.index->word.text) || written.index->negated) {
      named.element = number(*written.index, "an index", limits::elements - 1);
    } else {
      address.reg = register_for(*written.index);
    }
  }

  // `mov.u64 %rd1, x`. Without a type it is more likely a forgotten load.
  [[nodiscard]] std::optional<Address> address_taken(const Token& token) const {
    const bool may_take = instruction_.opcode == Opcode::move || instruction_.function >= Function::cvta;
    if (!may_take || !statement_.type || token.marked || !instruction_.operands.empty() ||
        draft_.find_register(thread_, token.word.text)) {
      return std::nullopt;
    }
    return draft_.find_location(token.word.text);
  }

  void add_operand(const Token& token) {
    Operand operand{.negated = token.negated};
    const std::optional<Special> special = token.marked ? special_named(token.word.text) : std::nullopt;
    if (const std::optional<Address> address = address_taken(token)) {
      if (address->alias >= 0)
        fail(token, "is an alias, whose address cannot be taken", "name it in the access itself");
      operand.location = address->location;
      result_.addresses[0].name = token.word;
      draft_.threads[thread_].takes_addresses = true;
    } else if (special && !draft_.find_register(thread_, token.word.text)) {
      operand.special = *special;
    } else if (!is_constant(token.word.text) || token.marked) {
      operand.reg = register_for(token);
    }
    if (token.offset != 0) fail(token, "takes no offset here", "use 'add'");
    instruction_.operands.push_back(operand);
    result_.operands.push_back(token.word);
    if (token.negated && !can_be_negated(instruction_, static_cast<int>(instruction_.operands.size()) - 1)) {
      fail(token, "cannot be negated here", "use 'not.pred'");
    }
  }

  Draft& draft_;
  int thread_;
  Statement statement_;
  InstructionDraft result_;
  Instruction& instruction_ = result_.instruction;
};

}  // namespace

void read_instruction(Scanner& scanner, Draft& draft, int thread) {
  try {
    const std::optional<Token> guard = read_guard(scanner, Dialect::table);
    Statement statement = read_statement(scanner, Dialect::table);
    statement.guard = guard;
    // With its `setp` it will most likely make one branch.
    if (guard && statement.instruction.opcode == Opcode::jump && draft.instruction_count > 0 &&
        !draft.threads[thread].code.empty() &&
        draft.threads[thread].code.back().instruction.function == Function::setp) {
      --draft.instruction_count;
    }
    draft.add_instruction(thread, NameResolver{draft, thread, std::move(statement)}.resolve());
  } catch (const Refusal& refusal) {
    draft.source.fail(refusal.offset, refusal.message, refusal.hint);
  }
}

}  // namespace dogcat::syntax
