#include "litmus/mutate/weaken.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "litmus/mutate/ladder.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

std::string kind_of(const Test& test, const Instruction& instruction) {
  if (instruction.opcode == Opcode::proxy_fence) return "proxy fence";
  if (instruction.is_barrier()) return "arrival at the cluster's barrier";
  if (instruction.action == AsyncAction::wait_for_grids) return "griddepcontrol.wait";
  if (awaits_completion(instruction)) return "wait for its copies";
  if (instruction.addresses()[0] == nullptr) return "fence";
  const int index = instruction.address.location;
  const std::string location = index < 0 ? "a computed address" : test.locations[index].name;
  if (instruction.opcode == Opcode::asynchronous)
    return (instruction.action < AsyncAction::expect_tx ? "arrival at " : "wait on ") + location;
  if (instruction.updates()) return "atomic on " + location;
  return (instruction.reads() ? "load of " : "store to ") + location;
}

// "P1's load of y", or "P1's fence (2 of 2)" where the thread has several of a kind.
std::string describe(const Test& test, Site site) {
  const auto& code = test.threads[site.thread].code;
  const std::string kind = kind_of(test, code[site.index]);
  const auto alike = [&](const Instruction& other) {
    return other.opcode == code[site.index].opcode && other.action == code[site.index].action &&
           other.barrier_kind == code[site.index].barrier_kind && kind_of(test, other) == kind;
  };
  const auto total = std::count_if(code.begin(), code.end(), alike);
  if (total == 1) return fmt::format("P{}'s {}", site.thread, kind);
  const auto before = std::count_if(code.begin(), code.begin() + static_cast<std::ptrdiff_t>(site.index), alike);
  return fmt::format("P{}'s {} ({} of {})", site.thread, kind, before + 1, total);
}

Weakening weakening(const Test& test, std::vector<Edit> edits, std::string change) {
  Test weaker = edited(test, edits);
  return {std::move(weaker), std::move(change), std::move(edits)};
}

Weakening without(const Test& test, Site site) {
  return weakening(test, {{site, Drop{}}}, "without " + describe(test, site));
}

void weaken_access_or_fence(const Test& test, Site site, std::vector<Weakening>& results) {
  const Instruction& instruction = instruction_at(test, site);
  const std::vector<Order> orders = weaker_orders(instruction);
  // Classic CUDA C++ has nothing between __threadfence() and no fence.
  if (instruction.opcode == Opcode::fence && (orders.empty() || test.spelling == Spelling::cuda)) {
    results.push_back(without(test, site));
  } else {
    for (const Order order : orders) {
      results.push_back(weakening(test, {{site, ChangeOrder{order}}},
                                  fmt::format("with {} {}", describe(test, site), to_string(order))));
    }
  }
  if (!has_scope(instruction) || instruction.is_barrier() || test.threads[site.thread].placement.host) return;
  // Without clusters, `.cluster` would only keep the test off older GPUs.
  const bool clusters = std::any_of(test.threads.begin(), test.threads.end(),
                                    [](const Thread& thread) { return thread.placement.cluster.has_value(); });
  if (const auto scope = narrower_scope(instruction.scope, clusters)) {
    results.push_back(weakening(test, {{site, ChangeScope{*scope}}},
                                fmt::format("with {} at .{} scope", describe(test, site), to_string(*scope))));
  }
}

// A warp barrier may wait for one in any other thread, so they all go together.
std::vector<Edit> dropping_warp_barriers(const Test& test) {
  std::vector<Edit> edits;
  for (const Site site : sites_of(test)) {
    const Instruction& instruction = instruction_at(test, site);
    if (instruction.opcode == Opcode::collective && instruction.collective == Collective::none)
      edits.push_back({site, Drop{}});
  }
  return edits;
}

}  // namespace

bool can_drop_barrier(const Instruction& instruction) {
  return instruction.is_barrier() && instruction.barrier_kind != BarrierKind::cluster;
}

std::vector<Edit> dropping_barrier(const Test& test, int barrier) {
  std::vector<Edit> edits;
  for (const Site site : sites_of(test)) {
    const Instruction& instruction = instruction_at(test, site);
    if (can_drop_barrier(instruction) && instruction.barrier == barrier) edits.push_back({site, Drop{}});
  }
  return edits;
}

std::vector<Weakening> one_step_weakenings(const Test& test) {
  std::vector<Weakening> results;
  std::set<int> barriers;
  for (const Site site : sites_of(test)) {
    const Instruction& instruction = instruction_at(test, site);
    if (instruction.accesses_memory() || instruction.opcode == Opcode::fence || orders_at_barrier(instruction)) {
      weaken_access_or_fence(test, site, results);
    } else if (instruction.opcode == Opcode::proxy_fence || awaits_completion(instruction) ||
               instruction.action == AsyncAction::release_shared || instruction.action == AsyncAction::acquire_shared) {
      results.push_back(without(test, site));
    } else if (can_drop_barrier(instruction) && barriers.insert(instruction.barrier).second) {
      results.push_back(weakening(test, dropping_barrier(test, instruction.barrier),
                                  fmt::format("without barrier {}", instruction.barrier)));
    }
  }
  if (std::vector<Edit> edits = dropping_warp_barriers(test); !edits.empty())
    results.push_back(weakening(test, std::move(edits), "without the warp barriers"));
  return results;
}

}  // namespace dogcat
