#include "analysis/diagnose/read_use.hpp"

#include <algorithm>
#include <set>

namespace dogcat::diagnose {
namespace {

constexpr int longest_empty_loop = 8;

// A jump of the loop that `node` leads to, if the thread does nothing else on the way or in it.
int find_empty_loop(std::span<const Instruction> code, const FlowGraph& flow, int node, int steps_left) {
  if (node == flow.end() || steps_left == 0) return -1;
  const auto is_idle = [](const Instruction& one) {
    return one.jumps() || one.opcode == Opcode::label || one.opcode == Opcode::pause;
  };
  if (!is_idle(code[node])) return -1;
  if (flow.jumps_back(node) && std::all_of(&code[flow.target(node)], &code[node], is_idle)) return node;
  for (const int next : flow.successors(node)) {
    if (const int found = find_empty_loop(code, flow, next, steps_left - 1); found >= 0) return found;
  }
  return -1;
}

// Whether the loop gives the register a new value in each round, rather than working the same one out again.
bool varies_in(std::span<const Instruction> loop, int reg, std::set<int>& seen) {
  if (!seen.insert(reg).second) return true;
  const bool varies = std::ranges::any_of(loop, [&](const Instruction& one) {
    if (std::ranges::count(one.results, reg) == 0) return false;
    if (!one.is_pure()) return one.address.space != StateSpace::parameter;
    return std::ranges::any_of(one.operands, [&](const Operand& operand) {
      return operand.is_register() && varies_in(loop, operand.reg, seen);
    });
  });
  seen.erase(reg);
  return varies;
}

}  // namespace

std::optional<LoopRange> loop_around(const FlowGraph& flow, int node) {
  for (int last = node; flow.in_loop(node) && last < flow.end(); ++last) {
    if (flow.jumps_back(last) && flow.target(last) <= node) return LoopRange{flow.target(last), last};
  }
  return std::nullopt;
}

ReadUse use_of_read(std::span<const Instruction> code, const FlowGraph& flow, int read) {
  ReadUse use;
  const std::optional<LoopRange> loop = loop_around(flow, read);
  std::set<int> derived{code[read].results.begin(), code[read].results.end()};
  bool steers_loop = false;
  const auto follow = [&](int node) {
    const Instruction& one = code[node];
    const bool guarded = one.guard && derived.contains(one.guard->reg);
    const bool fed = std::ranges::any_of(one.operands, [&](const Operand& each) { return derived.contains(each.reg); });
    if (one.accesses_memory()) {
      use.is_used |= fed || derived.contains(one.address.reg);
    } else if (fed || guarded) {
      derived.insert(one.results.begin(), one.results.end());
    }
    if (one.is_pure() || (!guarded && !(fed && one.jumps()))) return;
    use.is_used = use.steers = true;
    steers_loop |= loop && node <= loop->last && one.jumps();
    if (use.emptied_loop < 0 && one.jumps()) use.emptied_loop = find_empty_loop(code, flow, node, longest_empty_loop);
  };
  for (int node = read + 1; node < flow.end(); ++node) follow(node);
  if (loop) {
    for (int node = loop->first; node < read; ++node) follow(node);
    const std::span<const Instruction> body = code.subspan(loop->first, loop->last - loop->first + 1);
    const bool only_waits = std::ranges::count(body, Opcode::store, &Instruction::opcode) == 0;
    std::set<int> seen;
    use.polls = (code[read].order == Order::weak ? steers_loop && only_waits : use.is_used) &&
                !varies_in(body, code[read].address.reg, seen);
  }
  use.polls |= use.emptied_loop >= 0;
  return use;
}

}  // namespace dogcat::diagnose
