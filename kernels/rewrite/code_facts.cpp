#include "kernels/rewrite/code_facts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "litmus/ir/live_registers.hpp"
#include "litmus/workload/user_line.hpp"

namespace dogcat::rewrite {
namespace {

// All that leads to the jump without passing its label. If the label is no loop's head, that is much, and counts as
// work.
std::set<int> loop_closed_by(const FlowGraph& graph, int jump) {
  std::set<int> nodes{graph.target(jump), jump};
  for (std::vector<int> open{jump}; !open.empty();) {
    const int node = open.back();
    open.pop_back();
    for (const int before : graph.predecessors(node)) {
      if (nodes.insert(before).second) open.push_back(before);
    }
  }
  return nodes;
}

// A block may pass what it has polled through its shared memory.
bool may_be_part_of_a_wait(const Instruction& step) {
  const auto reads_time = [](const Operand& operand) { return operand.special == Special::time; };
  if (step.unsupported || std::any_of(step.operands.begin(), step.operands.end(), reads_time)) return false;
  if (step.opcode == Opcode::asynchronous) {
    return step.action == AsyncAction::test_token || step.action == AsyncAction::test_parity;
  }
  if (!step.writes() || (step.opcode == Opcode::store && step.address.space == StateSpace::shared)) return true;
  if (!step.updates()) return false;
  const bool changes_nothing = (step.arithmetic == Arithmetic::add || step.arithmetic == Arithmetic::bit_or) &&
                               step.operands.front() == Operand{};
  return step.arithmetic == Arithmetic::cas || step.arithmetic == Arithmetic::exch || changes_nothing;
}

}  // namespace

CodeFacts::CodeFacts(const Module& module, std::string file) : file_{std::move(file)} {
  for (const Kernel& kernel : module.kernels) {
    for (const Instruction& step : kernel.code) instructions_[step.position.line] = &step;
    study_loops(kernel);
  }
}

void CodeFacts::study_loops(const Kernel& kernel) {
  const FlowGraph graph{kernel.code};
  if (!graph.has_loops()) return;
  const std::vector<RegisterSet> live =
      live_registers(kernel.code, graph, RegisterSet{static_cast<int>(kernel.registers.size())});
  for (int jump = 0; jump < graph.end(); ++jump) {
    if (!graph.jumps_back(jump)) continue;
    const std::set<int> loop = loop_closed_by(graph, jump);
    const auto is_carried = [&](int reg) { return reg >= 0 && live[graph.target(jump)][reg]; };
    const bool waits = std::all_of(loop.begin(), loop.end(), [&](int node) {
      const Instruction& step = kernel.code[node];
      return may_be_part_of_a_wait(step) && std::none_of(step.results.begin(), step.results.end(), is_carried);
    });
    (waits ? wait_ends_ : work_ends_).insert(kernel.code[jump].position.line);
    if (!waits) continue;
    for (const int node : loop) waiting_.insert(kernel.code[node].position.line);
  }
}

std::string CodeFacts::place(int line) const {
  const auto found = instructions_.find(line);
  return user_place(found == instructions_.end() ? Position{.line = line} : found->second->position, file_);
}

std::string CodeFacts::trap_words(int line) const {
  const auto found = instructions_.find(line);
  const bool has_words = found != instructions_.end() && found->second->opcode == Opcode::trap &&
                         !found->second->unsupported && !found->second->label.empty();
  return fmt::format("{}: {}", place(line), has_words ? found->second->label : "a thread trapped");
}

}  // namespace dogcat::rewrite
