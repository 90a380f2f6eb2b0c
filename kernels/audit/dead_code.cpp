#include "kernels/audit/dead_code.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "litmus/ir/evaluator.hpp"
#include "litmus/ir/flow_graph.hpp"

namespace dogcat::audit {
namespace {

using Constant = std::optional<Value>;  // empty if it may vary
using Constants = std::vector<Constant>;

// A machine for execute() that knows nothing of memory. What it cannot decide, the bits of `guesses` do in turn.
struct Folder {
  using Word = Constant;

  const Thread& thread;
  Constants registers;
  unsigned guesses = 0;
  std::optional<bool> first_decision;

  [[nodiscard]] Word read(const Operand& operand, Type as) const {
    if (operand.special != Special::none || operand.location >= 0) return std::nullopt;
    if (!operand.is_register()) return operand.constant & all_ones(as.bytes);
    const Word& held = registers[operand.reg];
    return held ? Word{convert(*held, thread.registers[operand.reg].type, as)} : std::nullopt;
  }
  void write(int reg, const Word& word, Type from) {
    registers[reg] = word ? Word{convert(*word, from, thread.registers[reg].type)} : std::nullopt;
  }
  static Word slice(const Word&, int, int, Type) { return std::nullopt; }
  static Word join(const Word&, const Word&, int) { return std::nullopt; }
  static Word compute(const Instruction& instruction, std::span<const Word> operands, int result) {
    std::vector<Value> values;
    for (const Word& operand : operands) {
      if (!operand) return std::nullopt;
      values.push_back(*operand);
    }
    return calculate(instruction, values, result);
  }
  std::optional<bool> decide(Relation relation, Type type, const Operand& left, const Operand& right) {
    const Word first = read(left, type);
    const Word second = read(right, type);
    const bool decision = first && second ? compare(relation, type, *first, *second) : guesses % 2 != 0;
    guesses /= 2;
    first_decision = first_decision.value_or(decision);
    return decision;
  }
  static std::optional<Word> perform(const Operation&, const Word&, const Word&) {
    return std::optional<Word>{std::in_place};
  }
  bool meet(const Instruction& instruction) {
    for (const int reg : instruction.results) registers[reg].reset();
    return true;
  }
};

// Keeps what holds on one more way in. Returns whether that changed anything.
bool admit(std::optional<Constants>& known, const Constants& arriving) {
  Constants common = arriving;
  for (std::size_t reg = 0; known && reg < common.size(); ++reg) {
    if ((*known)[reg] != common[reg]) common[reg].reset();
  }
  return std::exchange(known, common) != common;
}

}  // namespace

std::vector<bool> dead_instructions(const Thread& thread) {
  constexpr unsigned ways_through = 4;  // a guard, and a branch
  const FlowGraph graph{thread.code};
  std::vector<std::optional<Constants>> before(graph.end() + 1);
  Constants initial;
  std::ranges::transform(thread.registers, std::back_inserter(initial), &Register::initial);
  before.front() = initial;
  std::vector<bool> dead(thread.code.size(), true);
  for (std::set<int> pending{0}; !pending.empty();) {
    const int node = pending.extract(pending.begin()).value();
    for (unsigned guesses = 0; node < graph.end() && guesses < ways_through; ++guesses) {
      const Instruction& step = thread.code[node];
      Folder folder{thread, before[node].value(), guesses};
      const Flow flow = execute(folder, step, lower(step, Pieces::whole));
      if (!step.guard || folder.first_decision == true) dead[node] = false;
      if (flow != Flow::next && flow != Flow::jump) continue;
      const int next = flow == Flow::jump ? graph.target(node) : node + 1;
      if (admit(before[next], folder.registers)) pending.insert(next);
    }
  }
  return dead;
}

}  // namespace dogcat::audit
