#include "kernels/audit/thread_code.hpp"

#include <algorithm>

#include "kernels/audit/dead_code.hpp"
#include "litmus/ir/flow_graph.hpp"
#include "litmus/support/error.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat::audit {
namespace {

bool is_machine_event(const MachineInstruction& instruction) {
  return instruction.accesses_memory() || instruction.effect == Effect::barrier;
}

Graph flow_of(const std::vector<Instruction>& code) {
  const FlowGraph flow{code};
  std::vector<std::vector<int>> successors(flow.end() + 1);
  for (int node = 0; node < flow.end(); ++node) successors[node] = flow.successors(node);
  return Graph{std::move(successors)};
}

std::vector<Instruction> live_code(std::vector<Instruction> code, const std::vector<bool>& dead) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (dead[at] && (code[at].accesses_memory() || code[at].opcode == Opcode::fence))
      code[at] = {.opcode = Opcode::pause};
  }
  return code;
}

bool are_pieces_of_one_copy(const MachineInstruction& left, const MachineInstruction& right) {
  const std::size_t base = left.effect == Effect::load ? 1 : 0;
  return left.block == right.block && left.guard == right.guard && left.mnemonic == right.mnemonic &&
         base < left.registers.size() && base < right.registers.size() && left.registers[base] == right.registers[base];
}

// A piece of a struct copy can lose its line. It still stands beside the others, and uses their address register.
void adopt_unmarked_pieces(const Kernel& kernel, std::size_t pieces, std::vector<int>& copies) {
  for (std::size_t node = 0; node < kernel.instructions.size() && copies.size() % pieces != 0; ++node) {
    const MachineInstruction& candidate = kernel.instructions[node];
    if (!candidate.origin && are_pieces_of_one_copy(kernel.instructions[copies.front()], candidate)) {
      copies.push_back(static_cast<int>(node));
    }
  }
}

// Beside the atomic itself, ptxas may put a first load for a compare-and-swap loop, and for a generic address, code for
// the kinds of memory that the location is not in. None of that is where the update happens.
void keep_the_atomics(const Kernel& kernel, bool shared, std::vector<int>& copies) {
  const auto drop = [&](const auto& is_beside) {
    const auto is_node_beside = [&](int node) { return is_beside(kernel.instructions[node]); };
    if (!std::ranges::all_of(copies, is_node_beside)) std::erase_if(copies, is_node_beside);
  };
  drop([](const MachineInstruction& made) { return made.effect == Effect::load || made.effect == Effect::store; });
  if (!shared)
    drop(
        [](const MachineInstruction& made) { return made.shared || made.mnemonic.find(".CAST") != std::string::npos; });
}

}  // namespace

Kernel::Kernel(Listing listing)
    : instructions{std::move(listing.instructions)},
      one_run{listing.flow},
      forwards{listing.flow.without_back_edges()} {
  const NodeSet reachable = listing.flow.reachable();
  std::vector<int> harness_events;
  for (std::size_t node = 0; node < instructions.size(); ++node) {
    if (!is_machine_event(instructions[node])) continue;
    if (!instructions[node].origin) {
      harness_events.push_back(static_cast<int>(node));
    } else if (!reachable[node]) {
      throw RunError{"the kernel has a branch that cannot be followed"};
    }
  }
  std::set<Graph::Edge> harness_edges;
  for (Graph::Loop& loop : listing.flow.loops()) {
    if (holds_any(loop.body, harness_events)) {
      harness_edges.insert(loop.back_edge);
    } else {
      test_loops.push_back(std::move(loop.body));
    }
  }
  one_run = listing.flow.without(harness_edges);
}

ThreadCode::ThreadCode(const Test& whole, int index, const BarrierMap& barriers, const Kernel& compiled)
    : test{whole},
      thread{index},
      dead{dead_instructions(whole.threads[index])},
      code{live_code(whole.threads[index].code, dead)},
      flow{flow_of(code)},
      kernel{compiled},
      copies(code.size()) {
  for (int at = 0; at < static_cast<int>(code.size()); ++at) {
    if (!dead[at] && (code[at].accesses_memory() || barriers.contains({thread, at}))) events.push_back(at);
  }
  for (std::size_t node = 0; node < kernel.instructions.size(); ++node) {
    const MachineInstruction& instruction = kernel.instructions[node];
    if (!is_machine_event(instruction) || !instruction.origin || instruction.origin->thread != thread) continue;
    if (instruction.origin->index < std::ssize(dead) && dead[instruction.origin->index]) continue;
    if (!is_event(instruction.origin->index)) {
      throw RunError{"the line information gives " + instruction.mnemonic + " to a line of P" + std::to_string(thread) +
                     " that makes no access"};
    }
    copies[instruction.origin->index].push_back(static_cast<int>(node));
  }
  for (const int at : events) {
    if (code[at].split) adopt_unmarked_pieces(kernel, code[at].elements, copies[at]);
    if (code[at].updates())
      keep_the_atomics(kernel, test.locations[code[at].address.location].space == Space::shared, copies[at]);
  }
}

std::string ThreadCode::name(int index) const {
  return "P" + std::to_string(thread) + "'s `" + print_instruction(test, thread, code[index]) + "`";
}

bool ThreadCode::is_event(int index) const { return std::binary_search(events.begin(), events.end(), index); }

Reach reach_of(Scope scope) { return scope == Scope::cta ? Reach::cta : scope == Scope::sys ? Reach::sys : Reach::gpu; }

}  // namespace dogcat::audit
