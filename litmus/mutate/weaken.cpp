#include "litmus/mutate/weaken.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

struct Site {
  std::size_t thread;
  std::size_t index;
};

const Instruction& instruction_at(const Test& test, Site site) { return test.threads[site.thread].code[site.index]; }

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

std::vector<Order> lower_access_orders(const Instruction& access) {
  switch (access.order) {
    case Order::acq_rel:
      if (access.opcode == Opcode::reduction) return {Order::release};
      return {Order::acquire, Order::release};
    case Order::acquire:
    case Order::release: return {Order::relaxed};
    case Order::volatile_:
    case Order::mmio:
    case Order::relaxed:
      if (access.updates()) return {};
      return {Order::weak};
    default: return {};
  }
}

bool has_scope(const Instruction& instruction) {
  return instruction.order != Order::weak && instruction.order != Order::volatile_ && instruction.order != Order::mmio;
}

std::optional<Scope> narrower(const Test& test, Scope scope) {
  // Without clusters `.cluster` means `.cta`, and would only keep the test off older GPUs.
  const bool clusters = std::any_of(test.threads.begin(), test.threads.end(),
                                    [](const Thread& thread) { return thread.placement.cluster.has_value(); });
  if (scope == Scope::sys) return Scope::gpu;
  if (scope == Scope::gpu && clusters) return Scope::cluster;
  if (scope == Scope::cta) return std::nullopt;
  return Scope::cta;
}

Weakening with_order(const Test& test, Site site, Order order) {
  Weakening result{test, fmt::format("with {} {}", describe(test, site), to_string(order))};
  Instruction& changed = result.test.threads[site.thread].code[site.index];
  changed.order = order;
  if (order == Order::weak) changed.scope = Instruction{}.scope;
  return result;
}

Weakening with_scope(const Test& test, Site site, Scope scope) {
  Weakening result{test, fmt::format("with {} at .{} scope", describe(test, site), to_string(scope))};
  result.test.threads[site.thread].code[site.index].scope = scope;
  return result;
}

Weakening without(const Test& test, Site site) {
  Weakening result{test, "without " + describe(test, site)};
  auto& code = result.test.threads[site.thread].code;
  code.erase(code.begin() + static_cast<std::ptrdiff_t>(site.index));
  return result;
}

// A barrier goes as a whole: threads left waiting at half of one would hang.
Weakening without_barrier(const Test& test, int barrier) {
  Weakening result{test, fmt::format("without barrier {}", barrier)};
  for (Thread& thread : result.test.threads) {
    std::erase_if(thread.code, [&](const Instruction& each) { return each.is_barrier() && each.barrier == barrier; });
  }
  return result;
}

void weaken_access_or_fence(const Test& test, Site site, std::vector<Weakening>& results) {
  const Instruction& instruction = instruction_at(test, site);
  if (instruction.accesses_memory()) {
    for (const Order order : lower_access_orders(instruction)) results.push_back(with_order(test, site, order));
  } else if (instruction.order == Order::sc && test.spelling != Spelling::cuda) {
    results.push_back(with_order(test, site, Order::acq_rel));
  } else {
    // Classic CUDA C++ has nothing between __threadfence() and no fence.
    results.push_back(without(test, site));
  }
  if (!has_scope(instruction) || test.threads[site.thread].placement.host) return;
  if (const auto scope = narrower(test, instruction.scope)) results.push_back(with_scope(test, site, *scope));
}

}  // namespace

std::vector<Weakening> one_step_weakenings(const Test& test) {
  std::vector<Weakening> results;
  std::set<int> barriers;
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    for (std::size_t index = 0; index < test.threads[thread].code.size(); ++index) {
      const Site site{thread, index};
      const Instruction& instruction = instruction_at(test, site);
      if (instruction.accesses_memory() || instruction.opcode == Opcode::fence) {
        weaken_access_or_fence(test, site, results);
      } else if (instruction.opcode == Opcode::proxy_fence) {
        results.push_back(without(test, site));
      } else if (instruction.is_barrier() && barriers.insert(instruction.barrier).second) {
        results.push_back(without_barrier(test, instruction.barrier));
      }
    }
  }
  return results;
}

}  // namespace dogcat
