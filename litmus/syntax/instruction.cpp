// instruction.cpp: reads an instruction's operands.
#include <algorithm>
#include <array>

#include "litmus/support/limits.hpp"
#include "litmus/syntax/constants.hpp"
#include "litmus/syntax/draft.hpp"
#include "litmus/syntax/mnemonic.hpp"

namespace dogcat::syntax {
namespace {

std::string_view form_of(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Opcode::load: return "a load looks like 'ld.relaxed.gpu r0, x' or 'ld.v2.u32 {r0, r1}, [x+8]'";
    case Opcode::store: return "a store looks like 'st.relaxed.gpu x, 1' or 'st.v2.u32 [x+8], {1, r0}'";
    case Opcode::atomic: return "an atomic looks like 'atom.add r0, x, 1' or 'atom.cas r0, x, EXPECTED, NEW'";
    case Opcode::reduction: return "a reduction looks like 'red.add x, 1'";
    case Opcode::move: return "a move looks like 'mov r0, 1'";
    case Opcode::compute: return "arithmetic looks like 'add r0, r1, 1'";
    case Opcode::jump: return "a jump looks like 'goto LC00'";
    case Opcode::branch: return "a branch looks like 'beq r0, 0, LC00', or 'setp.eq.u32 p, r0, 0' and '@p bra LC00'";
    case Opcode::barrier_sync:
    case Opcode::barrier_arrive: return "a barrier looks like 'bar.cta.sync 0'";
    case Opcode::collective: return "a warp's instruction looks like 'shfl.sync.idx.b32 r0, r1, 0, 31, -1'";
    case Opcode::fence:
    case Opcode::proxy_fence:
    case Opcode::label:
    case Opcode::pause:
    case Opcode::exit:
    case Opcode::trap: break;
  }
  return "docs/format.md lists the instructions";
}

class OperandReader {
 public:
  OperandReader(Scanner& scanner, Draft& draft, int thread)
      : scanner_{scanner}, draft_{draft}, thread_{thread}, mnemonic_{read_mnemonic(scanner)} {}

  InstructionDraft read() {
    if (instruction_.accesses_memory()) {
      read_access();
    } else if (instruction_.is_barrier()) {
      read_barrier();
    } else if (instruction_.opcode == Opcode::move || instruction_.opcode == Opcode::compute) {
      read_result();
      read_next_operands(instruction_.opcode == Opcode::move ? 1 : 2);
    } else if (mnemonic_.sets_predicate) {
      result_.predicate = read_register_name(scanner_);
      read_next_operands(2);
    } else if (instruction_.opcode == Opcode::branch) {
      read_operand();
      read_next_operands(1);
      comma();
      result_.label = scanner_.name("a label", hint_);
    } else if (instruction_.opcode == Opcode::jump) {
      result_.label = scanner_.name("a label", hint_);
    }
    return std::move(result_);
  }

 private:
  void comma() { scanner_.expect(",", hint_); }

  void read_result() {
    if (!scanner_.at_name() && !scanner_.at("%")) scanner_.expected("a register", hint_);
    const bool marked = scanner_.at("%");
    const Word name = read_register_name(scanner_);
    if (!marked && !is_numbered_register(name.text) && !draft_.find_register(thread_, name.text) &&
        draft_.find_location(name.text)) {
      draft_.source.fail(name.offset, name.quoted() + " is a location, and a register must stand here",
                         std::string{hint_});
    }
    const int index = draft_.register_index(thread_, name);
    if (std::count(instruction_.results.begin(), instruction_.results.end(), index) != 0) {
      draft_.source.fail(name.offset, name.quoted() + " takes two elements", "give each a register of its own");
    }
    draft_.threads[thread_].registers[index].defined = true;
    instruction_.results.push_back(index);
  }

  void read_operand() {
    const Word word =
        scanner_.at("%") ? read_register_name(scanner_) : scanner_.literal("a register or a constant", hint_);
    instruction_.operands.push_back({.reg = is_constant(word.text) ? -1 : draft_.register_index(thread_, word)});
    result_.operands.push_back(word);
  }

  void read_next_operands(int count) {
    for (int i = 0; i < count; ++i) {
      comma();
      read_operand();
    }
  }

  // One item, or one for each element in braces.
  void read_elements(void (OperandReader::*read_item)()) {
    const bool braced = scanner_.accept("{");
    for (int i = 0; i < (braced ? instruction_.elements : 1); ++i) {
      if (i > 0) scanner_.expect(",", "a vector has a register or a value for each of its elements");
      (this->*read_item)();
    }
    if (braced) scanner_.expect("}", "'.v2' has two elements, '.v4' has four, and any other access one");
  }

  void read_address() {
    const bool bracketed = scanner_.accept("[");
    if (scanner_.at("%"))
      scanner_.expected("a location", "name the location itself, not a pointer to it: [x] or [x+4]");
    result_.location = scanner_.name("a location", hint_);
    instruction_.address = draft_.location(result_.location);
    if (scanner_.accept("[")) {
      result_.element = scanner_.number("an index", 0, limits::elements - 1);
      scanner_.expect("]", "an element is written like a[3]");
    }
    if (scanner_.accept("+"))
      instruction_.address.offset = scanner_.number("an offset in bytes", 0, 16 * limits::elements);
    if (bracketed) scanner_.expect("]", hint_);
  }

  [[nodiscard]] bool at_value() const {
    const std::string_view word = scanner_.peek_word();
    if (scanner_.at("-") || scanner_.at("+") || scanner_.at("%") || is_constant(word)) return true;
    return !draft_.find_location(word) && (is_numbered_register(word) || draft_.find_register(thread_, word));
  }

  void read_access() {
    if (instruction_.opcode == Opcode::load || instruction_.opcode == Opcode::atomic) {
      read_elements(&OperandReader::read_result);
      comma();
    }
    if (mnemonic_.bare_load && at_value()) {
      instruction_.opcode = Opcode::move;
      read_operand();
      return;
    }
    read_address();
    if (!instruction_.writes()) return;
    comma();
    read_elements(&OperandReader::read_operand);
    if (instruction_.updates() && instruction_.arithmetic == Arithmetic::cas) read_next_operands(1);
  }

  void read_barrier() {
    instruction_.barrier = scanner_.number("the number of a barrier", 0, limits::place_number);
    if (mnemonic_.counts_threads && scanner_.at(",")) {
      draft_.source.fail(scanner_.offset(), "a barrier takes no count of threads",
                         "drop it: the threads of a block that name this barrier are the ones that meet at it");
    }
    for (int i = 0; i < 2 && scanner_.accept(","); ++i) read_operand();
  }

  Scanner& scanner_;
  Draft& draft_;
  int thread_;
  Mnemonic mnemonic_;
  InstructionDraft& result_ = mnemonic_.draft;
  Instruction& instruction_ = result_.instruction;
  std::string_view hint_ = form_of(instruction_);
};

Relation opposite(Relation relation) {
  using enum Relation;
  return std::array{ne, eq, ge, gt, le, lt}.at(static_cast<int>(relation));
}

// `@p bra L` completes the `setp` before it.
void read_predicated_branch(Scanner& scanner, Draft& draft, int thread) {
  const std::size_t offset = scanner.offset();
  const bool negated = scanner.accept("!");
  const Word predicate = read_register_name(scanner);
  const InstructionDraft jump = OperandReader{scanner, draft, thread}.read();
  std::vector<InstructionDraft>& code = draft.threads[thread].code;
  if (jump.instruction.opcode != Opcode::jump || code.empty() || code.back().predicate.text != predicate.text) {
    draft.source.fail(offset, "a predicate can only guard a 'bra' that directly follows its 'setp'",
                      "branch around the instruction: 'bne r0, 1, SKIP'");
  }
  InstructionDraft& branch = code.back();
  branch.predicate = {};
  branch.label = jump.label;
  if (negated) branch.instruction.relation = opposite(branch.instruction.relation);
}

}  // namespace

void read_instruction(Scanner& scanner, Draft& draft, int thread) {
  if (scanner.accept("@")) {
    read_predicated_branch(scanner, draft, thread);
  } else {
    draft.add_instruction(thread, OperandReader{scanner, draft, thread}.read());
  }
}

}  // namespace dogcat::syntax
