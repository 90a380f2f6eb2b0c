#include "kernels/emit/loops.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "litmus/ir/live_registers.hpp"

namespace dogcat {
namespace {

// The locations whose values can decide how long some thread loops.
std::set<int> polled_locations(const Test& test) {
  std::set<int> polled;
  for (const Thread& thread : test.threads) {
    const FlowGraph graph{thread.code};
    for (int node = 0; node < graph.end(); ++node) {
      const Instruction& step = thread.code[node];
      if (graph.in_loop(node) && step.reads() && !step.results.empty()) polled.insert(step.address.location);
    }
  }
  return polled;
}

bool computes(std::span<const Instruction> body) {
  return std::ranges::any_of(body, [](const Instruction& step) { return step.opcode == Opcode::compute; });
}

bool counts_in_registers(std::span<const Instruction> body, const RegisterSet& live_at_head) {
  return computes(body) && std::ranges::any_of(body, [&](const Instruction& step) {
           return step.is_pure() && std::ranges::any_of(step.results, [&](int reg) { return live_at_head[reg]; });
         });
}

// A loop that takes from a semaphore and puts back what it could not have leaves it as it was.
bool counts_in_memory(std::span<const Instruction> body, const std::set<int>& polled) {
  static const std::set<Arithmetic> settling{Arithmetic::bit_and, Arithmetic::bit_or, Arithmetic::bit_xor,
                                             Arithmetic::min,     Arithmetic::max,    Arithmetic::exch,
                                             Arithmetic::cas};
  std::map<std::pair<int, int>, Value> sums;
  for (const Instruction& step : body) {
    if (!step.writes() || !polled.contains(step.address.location)) continue;
    const bool from_register = std::ranges::any_of(step.operands, &Operand::is_register);
    if (!step.updates() || settling.contains(step.arithmetic)) {
      if (from_register && computes(body)) return true;
      continue;
    }
    if (from_register || (step.arithmetic != Arithmetic::add && step.arithmetic != Arithmetic::sub)) return true;
    Value& sum = sums[{step.address.location, step.address.offset}];
    for (const Operand& term : step.operands) sum = apply(step.arithmetic, step.type, sum, term.constant);
  }
  return std::ranges::any_of(sums, [](const auto& sum) { return sum.second != 0; });
}

}  // namespace

std::vector<Loop> find_loops(const Test& test, int thread) {
  const std::vector<Instruction>& code = test.threads[thread].code;
  const FlowGraph graph{code};
  if (!graph.has_loops()) return {};
  const RegisterSet none{static_cast<int>(test.threads[thread].registers.size())};
  const std::vector<RegisterSet> live = live_registers(code, graph, none);
  const std::set<int> polled = polled_locations(test);
  std::vector<Loop> loops;
  for (int head = 0; head < graph.end(); ++head) {
    if (!graph.is_loop_head(head)) continue;
    const int tail = std::ranges::max(graph.predecessors(head));
    const std::span body = std::span{code}.subspan(head, tail + 1 - head);
    loops.push_back({head, tail, !counts_in_registers(body, live[head]) && !counts_in_memory(body, polled)});
  }
  return loops;
}

bool can_time_out(const Thread& thread) { return thread.body || FlowGraph{thread.code}.has_loops(); }

}  // namespace dogcat
