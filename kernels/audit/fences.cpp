// fences.cpp: is the ordering between each access and the next what the test asks for? Fences are found by where they
// stand, since ptxas often gives them the line of a neighbour.
#include <algorithm>
#include <array>

#include "kernels/audit/thread_code.hpp"

namespace dogcat::audit {
namespace {

// One thing that a fence can guarantee. A MEMBAR gives every guarantee up to its own reach and kind.
struct Guarantee {
  Effect effect;
  Reach reach;
  bool sequential;
  const char* words;
};

// The strongest first, so that a missing fence is reported once.
constexpr std::array guarantees{
    Guarantee{Effect::fence, Reach::sys, true, "sequentially consistent system-wide fence"},
    Guarantee{Effect::fence, Reach::gpu, true, "sequentially consistent GPU-wide fence"},
    Guarantee{Effect::fence, Reach::cta, true, "sequentially consistent block-wide fence"},
    Guarantee{Effect::fence, Reach::sys, false, "system-wide fence"},
    Guarantee{Effect::fence, Reach::gpu, false, "GPU-wide fence"},
    Guarantee{Effect::fence, Reach::cta, false, "block-wide fence"},
    Guarantee{Effect::invalidate, Reach::gpu, false, "invalidation of L1"},
};
constexpr const Guarantee& any_fence = guarantees[5];

bool gives(const MachineInstruction& made, const Guarantee& wanted) {
  if (made.effect != wanted.effect) return false;
  return made.effect == Effect::invalidate || (made.reach >= wanted.reach && (made.sequential || !wanted.sequential));
}

// An instruction's release half is a MEMBAR before it; its acquire half, beyond one block, an invalidation after it.
bool asks_for(const Instruction& written, const Guarantee& wanted) {
  if (written.opcode != Opcode::fence && !written.accesses_memory()) return false;
  const Order half = wanted.effect == Effect::fence ? Order::release : Order::acquire;
  if (written.order != half && written.order != Order::acq_rel && written.order != Order::sc) return false;
  return reach_of(written.scope) >= wanted.reach && (written.order == Order::sc || !wanted.sequential);
}

// What lies between two events of a thread, the second of which can directly follow the first.
class Gap {
 public:
  Gap(const ThreadCode& thread, const NodeSet& machine_events, int from, int to)
      : thread_{thread}, machine_events_{machine_events}, from_{from}, to_{to} {}

  [[nodiscard]] bool is_in_kernel() const { return machine_path_without(nullptr); }

  [[nodiscard]] bool lacks(const Guarantee& wanted) const {
    if (wanted.effect == Effect::invalidate && !uses_l1()) return false;
    if (written_path_without(wanted)) return false;
    // A thread that has given up, or has no instance to play, skips all else on its way to a barrier.
    if (thread_.code[to_].is_barrier()) return !machine_path_with(wanted);
    return machine_path_without(&wanted);
  }

  [[nodiscard]] bool gained(const Guarantee& given) const {
    return !may_ask_for(given) && !machine_path_without(&given);
  }

  // A compiler may make any fence a full one, as libcu++ does with an acquire fence.
  [[nodiscard]] bool has_written_fence() const {
    return passes([&](int index) { return thread_.code[index].opcode == Opcode::fence; });
  }

  // CUDA 13.0 follows a block-wide fence with a NOP that waits for every load. The fence alone lets them be overtaken.
  [[nodiscard]] bool waits_for_load_after_block_fence() const {
    if (!uses_l1() || !thread_.code[to_].accesses_memory()) return false;
    const std::vector<MachineInstruction>& made = thread_.kernel.instructions;
    unsigned loading = 0;
    for (const int node : thread_.copies[from_]) loading |= made[node].signals;
    const NodeSet passed =
        thread_.kernel.one_run.after(thread_.copies[from_], [&](int node) { return machine_events_[node]; });
    for (std::size_t node = 1; node < made.size(); ++node) {
      const MachineInstruction& before = made[node - 1];
      const bool follows_fence = before.effect == Effect::fence && before.reach == Reach::cta;
      if (passed[node] && follows_fence && made[node].mnemonic == "NOP" && (made[node].awaits & loading) != 0)
        return true;
    }
    return false;
  }

  [[nodiscard]] std::string name() const { return "between " + thread_.name(from_) + " and " + thread_.name(to_); }

 private:
  // Shared memory bypasses L1, and before sm_90 an acquire from it needs no invalidation.
  [[nodiscard]] bool uses_l1() const {
    const auto global = [&](int index) {
      const Instruction& written = thread_.code[index];
      return !written.accesses_memory() || thread_.test.locations[written.address.location].space != Space::shared;
    };
    return global(from_) && global(to_);
  }

  [[nodiscard]] bool ends_ask_for(const Guarantee& wanted) const {
    return asks_for(thread_.code[wanted.effect == Effect::fence ? to_ : from_], wanted);
  }

  [[nodiscard]] bool is_fence_for(int index, const Guarantee& wanted) const {
    return index < static_cast<int>(thread_.code.size()) && thread_.code[index].opcode == Opcode::fence &&
           asks_for(thread_.code[index], wanted);
  }

  [[nodiscard]] bool written_path_without(const Guarantee& wanted) const {
    const auto stops = [&](int index) {
      return thread_.is_event(index) || (is_fence_for(index, wanted) && !thread_.code[index].guard);
    };
    return !ends_ask_for(wanted) && thread_.flow.after(std::span{&from_, 1}, stops)[to_];
  }

  // Barriers and proxy fences are made of fences too.
  [[nodiscard]] bool may_ask_for(const Guarantee& given) const {
    if (ends_ask_for(given) || thread_.code[from_].is_barrier() || thread_.code[to_].is_barrier()) return true;
    return passes(
        [&](int index) { return is_fence_for(index, given) || thread_.code[index].opcode == Opcode::proxy_fence; });
  }

  [[nodiscard]] bool passes(const std::function<bool(int)>& wanted) const {
    const NodeSet passed = thread_.flow.after(std::span{&from_, 1}, [&](int index) { return thread_.is_event(index); });
    for (int index = 0; index < static_cast<int>(thread_.code.size()); ++index) {
      if (passed[index] && wanted(index)) return true;
    }
    return false;
  }

  [[nodiscard]] bool machine_path_with(const Guarantee& wanted) const {
    const auto is_event = [&](int node) { return machine_events_[node]; };
    const NodeSet passed = thread_.kernel.one_run.after(thread_.copies[from_], is_event);
    std::vector<int> givers;
    for (int node = 0; node < std::ssize(passed); ++node) {
      if (passed[node] && gives(thread_.kernel.instructions[node], wanted)) givers.push_back(node);
    }
    return holds_any(thread_.kernel.one_run.after(givers, is_event), thread_.copies[to_]);
  }

  [[nodiscard]] bool machine_path_without(const Guarantee* wanted) const {
    const auto stops = [&](int node) {
      return machine_events_[node] || (wanted != nullptr && gives(thread_.kernel.instructions[node], *wanted));
    };
    return holds_any(thread_.kernel.one_run.after(thread_.copies[from_], stops), thread_.copies[to_]);
  }

  const ThreadCode& thread_;
  const NodeSet& machine_events_;
  int from_;
  int to_;
};

void check_gap(const Gap& gap, Remarks& remarks) {
  for (const Guarantee& wanted : guarantees) {
    if (gap.lacks(wanted))
      return remarks.changes.push_back(std::string{"there is no "} + wanted.words + " " + gap.name());
  }
  if (gap.gained(any_fence) && !gap.has_written_fence())
    return remarks.changes.push_back("a fence was added " + gap.name());
  for (const Guarantee& given : guarantees) {
    if (given.effect == Effect::fence && gap.gained(given)) {
      return remarks.notes.push_back("the fence " + gap.name() + " was strengthened to a " + given.words);
    }
  }
  if (gap.waits_for_load_after_block_fence()) {
    remarks.notes.push_back("the block-wide fence " + gap.name() +
                            " has an extra wait until the first has its value, which another toolkit may leave out");
  }
}

}  // namespace

void check_fences(const ThreadCode& thread, Remarks& remarks) {
  NodeSet machine_events(thread.kernel.instructions.size());
  for (const std::vector<int>& copies : thread.copies) {
    for (const int node : copies) machine_events[node] = true;
  }
  for (const int from : thread.events) {
    const NodeSet next = thread.flow.after(std::span{&from, 1}, [&](int index) { return thread.is_event(index); });
    for (const int to : thread.events) {
      // The pieces of one access, and the turns of a compare-and-swap loop, follow each other with no fence.
      if (!next[to] || (to == from && (thread.code[to].split || thread.code[to].updates()))) continue;
      if (const Gap gap{thread, machine_events, from, to}; gap.is_in_kernel()) check_gap(gap, remarks);
    }
  }
}

}  // namespace dogcat::audit
