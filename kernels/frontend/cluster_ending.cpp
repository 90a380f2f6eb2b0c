#include "kernels/frontend/cluster_ending.hpp"

#include <algorithm>

#include "litmus/ir/any_instruction.hpp"
#include "litmus/ir/flow_graph.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

bool is_cluster_barrier(const Instruction& step) {
  return step.is_barrier() && step.barrier_kind == BarrierKind::cluster;
}

// Empty if they cannot be counted.
std::optional<std::pair<int, int>> cluster_arrivals_and_waits(const Thread& thread) {
  const FlowGraph graph{thread.code};
  std::pair counts{0, 0};
  for (int node = 0; node < graph.end(); ++node) {
    const Instruction& step = thread.code[node];
    if (!step.is_barrier() || step.barrier_kind == BarrierKind::listed) continue;
    if (step.barrier_kind == BarrierKind::block || !graph.runs_once(node)) return std::nullopt;
    ++(step.opcode == Opcode::barrier_sync ? counts.second : counts.first);
  }
  return counts;
}

bool blocks_share_memory(const Test& table) {
  const auto has_peer = [&](const Thread& thread) {
    return std::any_of(table.threads.begin(), table.threads.end(), [&](const Thread& other) {
      return reaches(Scope::cluster, thread.placement, other.placement) &&
             !reaches(Scope::cta, thread.placement, other.placement);
    });
  };
  return std::ranges::count(table.locations, Space::shared, &Location::space) > 0 &&
         std::any_of(table.threads.begin(), table.threads.end(), has_peer);
}

bool may_use_shared_memory(const Test& table, const Instruction& step) {
  return std::ranges::any_of(step.addresses(), [&](const Address* each) {
    return each && (each->location < 0 || table.locations[each->location].space == Space::shared);
  });
}

// A loop may run out, and a computed address may be out of bounds. The end of the code if there is no such place.
int first_stop(const Thread& thread) {
  const FlowGraph graph{thread.code};
  for (int node = 0; node < graph.end(); ++node) {
    const Instruction& step = thread.code[node];
    const bool may_stray =
        step.accesses_memory() && !step.address.is_fixed() && step.address.space != StateSpace::shared;
    if (graph.in_loop(node) || step.opcode == Opcode::trap || may_stray) return node;
  }
  return graph.end();
}

bool uses_shared_memory_after_last_barrier(const Test& table) {
  return std::any_of(table.threads.begin(), table.threads.end(), [&](const Thread& thread) {
    return std::any_of(thread.code.rbegin(), std::find_if(thread.code.rbegin(), thread.code.rend(), is_cluster_barrier),
                       [&](const Instruction& step) { return may_use_shared_memory(table, step); });
  });
}

}  // namespace

// A listed barrier waits even for a thread that has ended, so one that does not deadlock is balanced.
bool are_barriers_balanced(const Test& table) {
  return std::ranges::all_of(table.threads, [&](const Thread& thread) {
    const auto counts = cluster_arrivals_and_waits(thread);
    return counts && counts->first == counts->second && std::ranges::all_of(table.threads, [&](const Thread& other) {
             return !reaches(Scope::cluster, thread.placement, other.placement) ||
                    cluster_arrivals_and_waits(other) == counts;
           });
  });
}

bool may_wait_after_stopping(const Test& table) {
  return blocks_share_memory(table) && are_barriers_balanced(table) &&
         std::any_of(table.threads.begin(), table.threads.end(),
                     [](const Thread& thread) { return first_stop(thread) < std::ssize(thread.code); });
}

void require_safe_ending(const Test& table) {
  // With a barrier of the cluster, the checker sees to the blocks' lives.
  if (blocks_share_memory(table) && !are_barriers_balanced(table) && !any_instruction(table, is_cluster_barrier))
    throw Unsupported{"with a counted barrier, it takes the cluster's barrier to keep its blocks from exiting early"};
  if (!may_wait_after_stopping(table)) return;
  for (const Thread& thread : table.threads) {
    const std::span rest = std::span{thread.code}.subspan(first_stop(thread));
    if (std::ranges::count(rest, Opcode::collective, &Instruction::opcode) > 0)
      throw Unsupported{"in a cluster, a thread that is stopped before a warp function would hold up its warp"};
    // The barrier that it ends at can stand for one arrival and its wait, if nobody needs its block after those.
    const auto skipped = std::count_if(rest.begin(), rest.end(), is_cluster_barrier);
    if (skipped != 0 && (skipped != 2 || uses_shared_memory_after_last_barrier(table)))
      throw Unsupported{"a thread that is stopped before the cluster's barrier would leave its peers out of step"};
  }
}

}  // namespace dogcat
