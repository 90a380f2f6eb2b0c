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
  if (!instruction.accesses_memory()) return "fence";
  const std::string& location = test.locations[instruction.address.location].name;
  if (instruction.updates()) return "atomic on " + location;
  return (instruction.reads() ? "load of " : "store to ") + location;
}

// "P1's load of y", or "P1's fence (2 of 2)" where the thread has several of a kind.
std::string describe(const Test& test, Site site) {
  const auto& code = test.threads[site.thread].code;
  const std::string kind = kind_of(test, code[site.index]);
  const auto alike = [&](const Instruction& other) {
    return other.opcode == code[site.index].opcode && kind_of(test, other) == kind;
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
  if (!has_scope(instruction) || test.threads[site.thread].placement.host) return;
  // Without clusters, `.cluster` would only keep the test off older GPUs.
  const bool clusters = std::any_of(test.threads.begin(), test.threads.end(),
                                    [](const Thread& thread) { return thread.placement.cluster.has_value(); });
  if (const auto scope = narrower_scope(instruction.scope, clusters)) {
    results.push_back(weakening(test, {{site, ChangeScope{*scope}}},
                                fmt::format("with {} at .{} scope", describe(test, site), to_string(*scope))));
  }
}

}  // namespace

std::vector<Edit> dropping_barrier(const Test& test, int barrier) {
  std::vector<Edit> edits;
  for (const Site site : sites_of(test)) {
    const Instruction& instruction = instruction_at(test, site);
    if (instruction.is_barrier() && instruction.barrier == barrier) edits.push_back({site, Drop{}});
  }
  return edits;
}

std::vector<Weakening> one_step_weakenings(const Test& test) {
  std::vector<Weakening> results;
  std::set<int> barriers;
  for (const Site site : sites_of(test)) {
    const Instruction& instruction = instruction_at(test, site);
    if (instruction.accesses_memory() || instruction.opcode == Opcode::fence) {
      weaken_access_or_fence(test, site, results);
    } else if (instruction.opcode == Opcode::proxy_fence) {
      results.push_back(without(test, site));
    } else if (instruction.is_barrier() && barriers.insert(instruction.barrier).second) {
      results.push_back(weakening(test, dropping_barrier(test, instruction.barrier),
                                  fmt::format("without barrier {}", instruction.barrier)));
    }
  }
  return results;
}

}  // namespace dogcat
