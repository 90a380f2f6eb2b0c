// statement.cpp: reads an instruction's operands.
#include "litmus/syntax/statement.hpp"

#include <climits>

#include "litmus/ir/float_format.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/keywords.hpp"

namespace dogcat::syntax {
namespace {

std::string_view example_of(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::load: return "a load looks like 'ld.relaxed.gpu r0, x' or 'ld.v2.u32 {r0, r1}, [x+8]'";
    case Opcode::store: return "a store looks like 'st.relaxed.gpu x, 1' or 'st.v2.u32 [x+8], {1, r0}'";
    case Opcode::atomic: return "an atomic looks like 'atom.add r0, x, 1' or 'atom.cas r0, x, EXPECTED, NEW'";
    case Opcode::reduction: return "a reduction looks like 'red.add x, 1'";
    case Opcode::move: return "a move looks like 'mov r0, 1'";
    case Opcode::compute: return "arithmetic looks like 'add r0, r1, 1' or 'setp.eq.u32 p, r0, 0'";
    case Opcode::jump: return "a jump looks like 'goto LC00'";
    case Opcode::branch: return "a branch looks like 'beq r0, 0, LC00', or 'setp.eq.u32 p, r0, 0' and '@p bra LC00'";
    case Opcode::barrier_sync:
    case Opcode::barrier_arrive: return "a barrier looks like 'bar.cta.sync 0'";
    case Opcode::collective: return "a warp's instruction looks like 'shfl.sync.idx.b32 r0, r1, 0, 31, -1'";
    case Opcode::asynchronous:
    case Opcode::fence:
    case Opcode::proxy_fence:
    case Opcode::label:
    case Opcode::pause:
    case Opcode::exit:
    case Opcode::trap: break;
  }
  return "docs/format.md lists the instructions";
}

void read_offsets(Scanner& scanner, Dialect dialect, std::string_view hint, Token& token) {
  while (scanner.at("+") || scanner.at("-")) {
    bool negative = scanner.take(1).text == "-";
    negative ^= scanner.accept("-");
    const std::size_t offset = scanner.offset();
    constexpr std::string_view what = "an offset in bytes";
    const Value amount = dialect == Dialect::table ? scanner.number(what, 0, INT_MAX)
                                                   : read_constant(scanner.source(), scanner.literal(what, hint),
                                                                   {TypeKind::bits, 8}, dialect);
    if (amount <= INT_MAX) token.offset += (negative ? -1 : 1) * static_cast<std::int64_t>(amount);
    if (amount > INT_MAX || std::abs(token.offset) > INT_MAX / 2) {
      throw Refusal{offset, "this offset is too large", "add it to the address in a register"};
    }
  }
}

class OperandReader {
 public:
  OperandReader(Scanner& scanner, Dialect dialect)
      : scanner_{scanner}, dialect_{dialect}, statement_{read_mnemonic(scanner, dialect)} {}

  Statement read() {
    switch (instruction_.opcode) {
      case Opcode::load:
      case Opcode::store:
      case Opcode::atomic:
      case Opcode::reduction: read_access(); break;
      case Opcode::move: read_move(); break;
      case Opcode::compute: read_calculation(); break;
      case Opcode::collective: read_by_roles(); break;
      case Opcode::barrier_sync:
      case Opcode::barrier_arrive: read_barrier(); break;
      case Opcode::pause: read_pause(); break;
      case Opcode::asynchronous: read_asynchronous_operands(); break;
      case Opcode::branch:
        read_operand();
        read_operand();
        separate();
        [[fallthrough]];
      case Opcode::jump:
        if (!scanner_.at_name() && !scanner_.at("%")) scanner_.expected("a label", hint_);
        statement_.label = read_token(scanner_, dialect_, hint_).word;
        break;
      case Opcode::fence:
      case Opcode::proxy_fence:
      case Opcode::label:
      case Opcode::exit:
      case Opcode::trap: break;
    }
    return std::move(statement_);
  }

 private:
  // The comma before any item but the first.
  void separate() {
    if (std::exchange(started_, true)) scanner_.expect(",", hint_);
  }

  [[nodiscard]] Token implied(std::string_view text, bool marked = false) const {
    return {{text, statement_.mnemonic.offset}, marked};
  }

  Token result() {
    if (!scanner_.at_name() && !scanner_.at("%")) scanner_.expected("a register", hint_);
    return read_token(scanner_, dialect_, hint_);
  }

  Token operand() { return read_offset_token(scanner_, dialect_, hint_); }

  void read_result() {
    separate();
    statement_.results.push_back(result());
  }

  void read_operand() {
    separate();
    statement_.operands.push_back(operand());
  }

  // One item, or several in braces: `count` of them, if that is given.
  std::vector<Token> read_elements(Token (OperandReader::*read_item)(), std::optional<int> count) {
    separate();
    const bool braced = scanner_.accept("{");
    std::vector<Token> items{(this->*read_item)()};
    while (braced && (count ? std::ssize(items) < *count : items.size() < 4 && scanner_.at(","))) {
      scanner_.expect(",", "a vector has a register or a value for each of its elements");
      items.push_back((this->*read_item)());
    }
    if (braced) scanner_.expect("}", "'.v2' has two elements, '.v4' has four, and any other access one");
    return items;
  }

  void read_address(int index = 0) {
    WrittenAddress& address = statement_.addresses.at(index);
    separate();
    address.bracketed = scanner_.accept("[");
    address.base = read_token(scanner_, dialect_, hint_);
    if (scanner_.accept("[")) {
      address.index = read_token(scanner_, dialect_, hint_);
      scanner_.expect("]", "an element is written like a[3] or a[r0]");
    }
    read_offsets(scanner_, dialect_, hint_, address.base);
    if (address.bracketed) scanner_.expect("]", hint_);
  }

  void read_access() {
    if (instruction_.opcode == Opcode::load || instruction_.opcode == Opcode::atomic) {
      statement_.results = read_elements(&OperandReader::result, instruction_.elements);
    }
    read_address();
    // The manual's own tests count with an `inc` that has no bound.
    if (dialect_ == Dialect::table && instruction_.arithmetic == Arithmetic::inc && !scanner_.at(",")) {
      statement_.operands.push_back(implied("ones"));
    } else if (instruction_.writes()) {
      statement_.operands = read_elements(&OperandReader::operand, instruction_.elements);
    }
    if (instruction_.updates() && instruction_.arithmetic == Arithmetic::cas) read_operand();
    if (statement_.has_policy && scanner_.accept(",")) operand();
  }

  void read_move() {
    statement_.results = read_elements(&OperandReader::result, std::nullopt);
    if (statement_.form->name == "createpolicy") {
      // A policy only ever serves as a cache hint.
      while (scanner_.accept(",")) operand();
      statement_.operands.push_back(implied("0"));
      return;
    }
    statement_.operands = read_elements(&OperandReader::operand, std::nullopt);
    const int parts = static_cast<int>(statement_.results.size() * statement_.operands.size());
    if (parts == 1) return;
    const bool packs = statement_.results.size() == 1;
    if (!statement_.type || statement_.type->bytes % parts != 0 || (!packs && statement_.operands.size() > 1)) {
      throw Refusal{statement_.mnemonic.offset, "these parts do not make one value of the move's type",
                    "write 'mov.b64 w, {low, high}' or 'mov.b64 {low, high}, w'"};
    }
    instruction_.opcode = Opcode::compute;
    instruction_.function = packs ? Function::pack : Function::unpack;
  }

  [[nodiscard]] bool may_have_second_result() const {
    if (instruction_.opcode == Opcode::compute) return instruction_.function == Function::setp;
    const Collective kind = instruction_.collective;
    return kind <= Collective::shuffle_index || kind == Collective::match_all || kind == Collective::elect;
  }

  void read_by_roles() {
    Roles roles = roles_of(instruction_);
    // Only a pair of floats can be made of two operands.
    if (instruction_.function == Function::cvt && floats_in(*statement_.type) == floats_in(instruction_.source_type)) {
      roles.operands.remove_suffix(1);
    }
    if (!roles.results.empty()) read_result();
    if (!roles.results.empty() && may_have_second_result() && scanner_.accept("|"))
      statement_.results.push_back(result());
    for (const char role : roles.operands) {
      if (role == 'r') {
        statement_.operands.push_back(implied("cluster_ctarank", true));
      } else {
        read_operand();
      }
    }
  }

  void read_calculation() {
    read_by_roles();
    const Modifiers modifiers = instruction_.modifiers;
    if (modifiers.among(Modifier::with_and, Modifier::with_xor) >= 0) read_operand();
    if (modifiers.has(Modifier::carry_in)) statement_.operands.push_back(implied(carry_register, true));
    if (modifiers.has(Modifier::cc)) statement_.results.push_back(implied(carry_register, true));
  }

  void read_barrier() {
    if (instruction_.barrier_kind == BarrierKind::cluster) return;
    const bool reduces = instruction_.collective != Collective::none;
    if (reduces) read_result();
    std::vector<Token>& operands = statement_.operands;
    read_operand();
    const std::size_t most = reduces || !statement_.counts_threads ? 3 : 2;
    while (operands.size() < most && (scanner_.at(",") || (reduces && operands.size() == 1))) read_operand();
    if (!reduces && dialect_ == Dialect::table &&
        (!statement_.counts_threads || (operands.size() == 1 && is_constant(operands[0].word.text)))) {
      return;
    }
    instruction_.barrier_kind = BarrierKind::block;
    if (operands.size() < most) operands.insert(operands.begin() + 1, implied("0"));
  }

  void read_asynchronous_operands() {
    using enum AsyncAction;
    const AsyncAction action = instruction_.action;
    std::vector<Token>& operands = statement_.operands;
    const bool arrives = action == arrive || action == arrive_drop;
    const bool tests = action == test_token || action == test_parity;
    if (arrives || tests) read_result();
    if (arrives && statement_.results[0].word.text == sink_register) statement_.results.clear();
    if (instruction_.addresses()[0] != nullptr) read_address();
    if (instruction_.copies()) read_address(1);
    if (arrives) {
      if (statement_.expects_bytes) operands.push_back(implied("1"));
      if (statement_.expects_bytes || scanner_.at(",")) read_operand();
      if (operands.empty()) operands.push_back(implied("1"));
      if (operands.size() == 1) operands.push_back(implied("0"));
    } else if (action == store) {
      operands = read_elements(&OperandReader::operand, instruction_.elements);
      if (std::ssize(operands) != instruction_.elements)
        scanner_.expected("a value for each element, in braces", hint_);
    } else if ((action <= reduce && action != inval) || action == wait || action == bulk_wait ||
               action == bulk_wait_read) {
      read_operand();
    }
    if (instruction_.signal) read_address(2);
    if (statement_.multicasts) read_operand();
    // What may follow: the size of a copy's source, and then a cache policy; or how long try_wait may sleep.
    for (int more = (action == copy || tests ? 1 : 0) + (statement_.has_policy ? 1 : 0); more > 0 && scanner_.at(",");
         --more) {
      read_operand();
    }
    if (operands.size() > (statement_.multicasts ? 2 : 1) && (tests || statement_.has_policy)) operands.pop_back();
    if (action == copy && operands.size() == 1) operands.push_back(operands.front());
  }

  void read_pause() {
    if (statement_.form->name == "nanosleep") {
      read_operand();
      return;
    }
    read_address();
    if (scanner_.accept(",")) operand();
  }

  Scanner& scanner_;
  Dialect dialect_;
  Statement statement_;
  Instruction& instruction_ = statement_.instruction;
  std::string_view hint_ = example_of(instruction_);
  bool started_ = false;
};

}  // namespace

Token read_token(Scanner& scanner, Dialect dialect, std::string_view hint) {
  Token token;
  token.negated = scanner.accept("!");
  token.marked = scanner.accept("%");
  const std::string_view rest = scanner.rest();
  const std::size_t length = scanner.peek_word().size();
  if (token.marked && length > 0 && rest.substr(length).starts_with('.')) {
    token.word = scanner.take(length + 1 + Scanner{scanner.source(), scanner.offset() + length + 1}.peek_word().size());
  } else if (dialect == Dialect::compiled && (scanner.at_name() || (token.marked && length > 0))) {
    // Mangled names are far longer than a table's may be.
    token.word = scanner.take(length);
  } else if (dialect == Dialect::compiled && (scanner.at("(") || scanner.at("~"))) {
    throw Refusal{scanner.offset(), "a constant expression", ""};
  } else {
    token.word = token.marked ? scanner.name("a register", "registers have names like r0")
                              : scanner.literal("a register, a location or a constant", hint);
  }
  return token;
}

Token read_offset_token(Scanner& scanner, Dialect dialect, std::string_view hint) {
  Token token = read_token(scanner, dialect, hint);
  read_offsets(scanner, dialect, hint, token);
  return token;
}

std::optional<Token> read_guard(Scanner& scanner, Dialect dialect) {
  if (!scanner.accept("@")) return std::nullopt;
  return read_token(scanner, dialect, "a predicate is written like '@p' or '@!p'");
}

Statement read_statement(Scanner& scanner, Dialect dialect) { return OperandReader{scanner, dialect}.read(); }

std::optional<Special> special_named(std::string_view name) {
  for (const std::string_view clock : {"clock", "clock_hi", "clock64", "globaltimer_lo", "globaltimer_hi"}) {
    if (name == clock) return Special::time;
  }
  return specials.find(name);
}

}  // namespace dogcat::syntax
