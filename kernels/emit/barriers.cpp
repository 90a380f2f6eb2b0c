#include "kernels/emit/barriers.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "litmus/support/error.hpp"

namespace dogcat::emit {
namespace {

constexpr int most_barriers = 15;

using BarrierName = std::tuple<int, int, std::optional<Value>>;  // block, instance, id
using Participants = std::map<int, int>;                         // thread -> instruction

void require_no_jump_across_barrier(const Thread& thread) {
  std::map<std::string, int> segment_of;
  int segment = 0;
  for (const Instruction& instruction : thread.code) {
    segment += instruction.is_barrier() ? 1 : 0;
    if (instruction.label.empty()) continue;
    if (segment_of.emplace(instruction.label, segment).first->second != segment) {
      throw Unsupported{"a barrier inside a loop or a branch could hang a GPU"};
    }
  }
}

std::optional<Value> constant_id(const Thread& thread, const Instruction& barrier) {
  if (barrier.operands.size() > 1) throw Unsupported{"GPU barriers have no quorum"};
  if (barrier.operands.empty()) return std::nullopt;
  const Operand& id = barrier.operands.front();
  if (!id.is_register()) return id.constant;
  for (const Instruction& instruction : thread.code) {
    if (std::count(instruction.results.begin(), instruction.results.end(), id.reg) != 0) {
      throw Unsupported{"a barrier whose id is computed at run time could hang a GPU"};
    }
  }
  return thread.registers[id.reg].initial;
}

std::map<BarrierName, Participants> gather(const Test& test) {
  std::map<BarrierName, Participants> barriers;
  std::map<std::pair<int, int>, bool> has_id;
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    const Thread& thread = test.threads[index];
    require_no_jump_across_barrier(thread);
    for (int step = 0; step < std::ssize(thread.code); ++step) {
      const Instruction& barrier = thread.code[step];
      if (!barrier.is_barrier()) continue;
      if (thread.placement.host) throw Unsupported{"a host thread has no block barrier"};
      const std::optional<Value> id = constant_id(thread, barrier);
      if (has_id.emplace(std::pair{thread.placement.cta, barrier.barrier}, id.has_value()).first->second !=
          id.has_value()) {
        throw Unsupported{"one barrier is used both with and without an id"};
      }
      if (!barriers[{thread.placement.cta, barrier.barrier, id}].emplace(index, step).second) {
        throw Unsupported{"a thread uses one barrier twice; give each use a number of its own"};
      }
    }
  }
  return barriers;
}

// Lets every thread run until it waits, for as long as any can move.
void require_no_deadlock(const Test& test, const std::map<BarrierName, Participants>& barriers) {
  std::vector<int> at(test.threads.size(), 0);
  const auto must_wait = [&](int thread) {
    if (test.threads[thread].code[at[thread]].opcode != Opcode::barrier_sync) return false;
    return std::any_of(barriers.begin(), barriers.end(), [&](const auto& barrier) {
      const Participants& all = barrier.second;
      return all.contains(thread) && all.at(thread) == at[thread] &&
             std::any_of(all.begin(), all.end(), [&](const auto& other) { return at[other.first] < other.second; });
    });
  };
  bool waiting = false;
  for (bool moved = true; moved;) {
    moved = waiting = false;
    for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
      const auto length = std::ssize(test.threads[thread].code);
      for (; at[thread] < length && !must_wait(thread); moved = true) ++at[thread];
      waiting |= at[thread] < length;
    }
  }
  if (waiting) throw Unsupported{"its barriers deadlock"};
}

}  // namespace

BarrierMap map_barriers(const Test& test, const Seating& seating) {
  const std::map<BarrierName, Participants> barriers = gather(test);
  require_no_deadlock(test, barriers);
  BarrierMap map;
  std::map<int, int> used_in_block;
  for (const auto& [name, participants] : barriers) {
    if (participants.size() < 2) continue;
    if (seating.lanes > 1)
      throw Unsupported{"GPU barriers count whole warps, and this test has threads that share one"};
    const int id = ++used_in_block[std::get<0>(name)];
    if (id > most_barriers) throw Unsupported{"a block has only 15 barriers to spare"};
    for (const auto& [thread, step] : participants) map[{thread, step}] = {id, static_cast<int>(participants.size())};
  }
  return map;
}

}  // namespace dogcat::emit
