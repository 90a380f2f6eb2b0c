#include "litmus/ir/live_registers.hpp"

#include <algorithm>
#include <bit>

namespace dogcat {
namespace {

void step_back_over(const Instruction& instruction, RegisterSet& live) {
  const bool is_needed = std::ranges::any_of(instruction.results, [&](int reg) { return live[reg]; });
  if (instruction.opcode == Opcode::pause || (instruction.is_pure() && !is_needed)) return;
  if (instruction.guard) {
    live.add(instruction.guard->reg);
  } else {
    for (const int result : instruction.results) live.remove(result);
  }
  for (const Address* address : instruction.addresses()) {
    if (address != nullptr && address->reg >= 0) live.add(address->reg);
  }
  for (const Operand& operand : instruction.operands) {
    if (operand.is_register()) live.add(operand.reg);
  }
}

}  // namespace

std::vector<int> RegisterSet::members() const {
  std::vector<int> registers;
  for (int word = 0; word < std::ssize(words_); ++word) {
    for (std::uint64_t rest = words_[word]; rest != 0; rest &= rest - 1) {
      registers.push_back(64 * word + std::countr_zero(rest));
    }
  }
  return registers;
}

void RegisterSet::operator|=(const RegisterSet& other) {
  for (std::size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
}

std::vector<RegisterSet> live_registers(std::span<const Instruction> code, const FlowGraph& graph,
                                        const RegisterSet& at_end) {
  std::vector<RegisterSet> live(code.size() + 1, RegisterSet{at_end.size()});
  live.back() = at_end;
  for (bool changed = true; changed; changed &= graph.has_loops()) {
    changed = false;
    for (int node = graph.end() - 1; node >= 0; --node) {
      RegisterSet here{at_end.size()};
      for (const int next : graph.successors(node)) here |= live[next];
      step_back_over(code[node], here);
      changed |= here != live[node];
      live[node] = std::move(here);
    }
  }
  return live;
}

}  // namespace dogcat
