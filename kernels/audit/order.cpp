// order.cpp: do the accesses come in the order written, with no added wait, and are those of a loop still inside one?
#include <algorithm>

#include "kernels/audit/thread_code.hpp"

namespace dogcat::audit {
namespace {

// Within one loop, peeling and rotation rightly put `later` before the next turn's `earlier`.
bool swapped(const ThreadCode& thread, int earlier, int later, const std::vector<NodeSet>& follows, bool in_one_loop) {
  if (!holds_any(follows[later], thread.copies[earlier])) return false;
  return !in_one_loop || !holds_any(follows[earlier], thread.copies[later]);
}

// A loop that also holds accesses from outside the test's loop is an outer one, and does not count.
bool has_machine_loop(const ThreadCode& thread, int index, const NodeSet& after_index) {
  std::vector<int> outside;
  for (const int other : thread.events) {
    if (after_index[other] && thread.flow.after(std::span{&other, 1})[index]) continue;
    outside.insert(outside.end(), thread.copies[other].begin(), thread.copies[other].end());
  }
  return std::any_of(thread.kernel.test_loops.begin(), thread.kernel.test_loops.end(), [&](const NodeSet& body) {
    return holds_any(body, thread.copies[index]) && !holds_any(body, outside);
  });
}

// Whether the test itself lets the next instruction go ahead while `load` is still under way.
bool may_overlap(const ThreadCode& thread, int load) {
  const auto unordered = [](const Instruction& access) { return access.order <= Order::relaxed; };
  const Instruction& first = thread.code[load];
  const Instruction& second = thread.code[load + 1];
  const auto is_loaded = [&](int reg) { return std::count(first.results.begin(), first.results.end(), reg) != 0; };
  return first.opcode == Opcode::load && second.accesses_memory() && unordered(first) && unordered(second) &&
         !first.guard && !second.guard && second.address.is_fixed() &&
         std::none_of(second.results.begin(), second.results.end(), is_loaded) &&
         std::none_of(second.operands.begin(), second.operands.end(),
                      [&](const Operand& operand) { return is_loaded(operand.reg); });
}

// A warp stalls at the first instruction that names a register which is still being loaded.
bool waits_for(const Kernel& kernel, int load, std::span<const int> next) {
  const MachineInstruction& loading = kernel.instructions[load];
  if (loading.registers.empty() || loading.registers.front() == zero_register) return false;
  const int first = loading.registers.front();
  const auto stalls = [&](int node) {
    const std::vector<int>& named = kernel.instructions[node].registers;
    return std::any_of(named.begin(), named.end(),
                       [&](int reg) { return reg >= first && 4 * (reg - first) < loading.bytes; });
  };
  return holds_any(kernel.forwards.after(std::span{&load, 1}), next) &&
         !holds_any(kernel.forwards.after(std::span{&load, 1}, stalls), next);
}

}  // namespace

void check_waits(const ThreadCode& thread, Remarks& remarks) {
  for (const int load : thread.events) {
    if (!thread.is_event(load + 1) || !may_overlap(thread, load)) continue;
    const std::vector<int>& copies = thread.copies[load];
    if (std::any_of(copies.begin(), copies.end(),
                    [&](int node) { return waits_for(thread.kernel, node, thread.copies[load + 1]); })) {
      remarks.notes.push_back(thread.name(load + 1) + " waits for the value of " + thread.name(load));
    }
  }
}

void check_order(const ThreadCode& thread, Remarks& remarks) {
  std::vector<NodeSet> follows(thread.code.size());
  for (const int index : thread.events) follows[index] = thread.kernel.forwards.after(thread.copies[index]);
  const Graph written = thread.flow.without_back_edges();
  for (const int later : thread.events) {
    const NodeSet after_later = thread.flow.after(std::span{&later, 1});
    for (const int earlier : thread.events) {
      if (!written.after(std::span{&earlier, 1})[later]) continue;
      if (!swapped(thread, earlier, later, follows, after_later[earlier])) continue;
      remarks.changes.push_back(thread.name(later) + " was moved before " + thread.name(earlier));
      break;
    }
  }
}

void check_loops(const ThreadCode& thread, Remarks& remarks) {
  for (const int index : thread.events) {
    const std::vector<int>& copies = thread.copies[index];
    const NodeSet after_index = thread.flow.after(std::span{&index, 1});
    if (copies.empty() || !after_index[index] || has_machine_loop(thread, index, after_index)) continue;
    const Instruction& written = thread.code[index];
    // No compiler may hoist a strong access, so several in a row are a counted loop that was unrolled.
    const std::size_t pieces = written.split ? written.elements : 1;
    if (written.order != Order::weak && copies.size() > pieces) continue;
    remarks.changes.push_back(thread.name(index) + " was hoisted out of its loop" +
                              (written.reads() ? ", so the loop never sees a new value" : ""));
  }
}

}  // namespace dogcat::audit
