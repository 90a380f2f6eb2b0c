#include "analysis/fix/strengthen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/model/program.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

bool is_adjustable(const Instruction& instruction) {
  return instruction.opcode == Opcode::fence ||
         (instruction.accesses_memory() && instruction.proxy == Proxy::generic && instruction.order != Order::mmio);
}

// An atomic's ladder leads to `.acquire`; its `.release` has a level of its own.
std::vector<Order> orders_from(const Instruction& instruction) {
  std::vector<Order> orders{instruction.order};
  const auto climb = [&](Order order) {
    if (order > orders.back()) orders.push_back(order);
  };
  if (!is_adjustable(instruction)) return orders;
  if (instruction.opcode == Opcode::fence) {
    climb(Order::acq_rel);
    climb(Order::sc);
    return orders;
  }
  if (instruction.order == Order::weak) climb(Order::relaxed);
  if (instruction.opcode == Opcode::store) climb(Order::release);
  if (instruction.opcode == Opcode::load) climb(Order::acquire);
  if (instruction.opcode == Opcode::atomic)
    climb(instruction.order == Order::release ? Order::acq_rel : Order::acquire);
  return orders;
}

bool can_gain_release(const Instruction& instruction) {
  return instruction.updates() && is_adjustable(instruction) && instruction.order < Order::release;
}

// A write leaves its proxy, crosses the aliases and enters the reader's proxy, so the fences may be needed in any
// order.
std::vector<Proxy> useful_proxy_fences(const Test& test) {
  std::set<Proxy> proxies;
  bool aliased = false;
  for (const Thread& thread : test.threads) {
    for (const Instruction& access : thread.code) {
      if (!access.accesses_memory()) continue;
      if (access.proxy != Proxy::generic && access.proxy != Proxy::non_coherent) proxies.insert(access.proxy);
      aliased |= access.address.alias >= 0 && test.aliases[access.address.alias].virtual_address != 0;
    }
  }
  std::vector<Proxy> fences{proxies.begin(), proxies.end()};
  if (aliased) fences.push_back(Proxy::alias);
  if (fences.size() > 1) fences.insert(fences.end(), proxies.begin(), proxies.end());
  return fences;
}

}  // namespace

Strengthenings::Strengthenings(const Test& test) : test_{test}, proxy_fences_{useful_proxy_fences(test)} {
  for (int thread = 0; thread < std::ssize(test.threads); ++thread) {
    bool follows_access = false;
    bool follows_fence = false;
    for (const Instruction& instruction : test.threads[thread].code) {
      if (instruction.accesses_memory() && follows_access) add_room_for_fences(thread, !follows_fence);
      const bool is_weak = instruction.accesses_memory() && instruction.order == Order::weak;
      add_slot({thread, instruction, false, orders_from(instruction),
                is_adjustable(instruction)
                    ? scopes_from(thread, is_weak ? std::nullopt : std::optional{instruction.scope})
                    : std::vector{instruction.scope}});
      follows_access |= instruction.accesses_memory() || instruction.is_barrier();
      follows_fence = instruction.opcode == Opcode::fence;
    }
  }
}

void Strengthenings::add_room_for_fences(int thread, bool memory_fence) {
  if (memory_fence) {
    add_slot(
        {thread, {.opcode = Opcode::fence}, true, {Order::weak, Order::acq_rel, Order::sc}, scopes_from(thread, {})});
  }
  for (const Proxy proxy : proxy_fences_) {
    add_slot({thread, {.opcode = Opcode::proxy_fence, .proxy = proxy}, true, {Order::weak, Order::weak}, {Scope::sys}});
  }
}

void Strengthenings::add_slot(Slot slot) {
  slot.first_level = static_cast<int>(strongest_.size());
  strongest_.push_back(static_cast<int>(slot.orders.size()) - 1);
  strongest_.push_back(static_cast<int>(slot.scopes.size()) - 1);
  strongest_.push_back(can_gain_release(slot.instruction) ? 1 : 0);
  slots_.push_back(std::move(slot));
}

// The current scope, and each wider one that reaches more threads.
std::vector<Scope> Strengthenings::scopes_from(int thread, std::optional<Scope> current) const {
  const auto reached = [&](Scope scope) {
    return std::count_if(test_.threads.begin(), test_.threads.end(), [&](const Thread& other) {
      return &other != &test_.threads[thread] && reaches(scope, test_.threads[thread].placement, other.placement);
    });
  };
  std::vector<Scope> scopes;
  if (current) scopes.push_back(*current);
  for (const Scope scope : {Scope::cta, Scope::cluster, Scope::gpu, Scope::sys}) {
    if (reached(scope) > (scopes.empty() ? 0 : reached(scopes.back()))) scopes.push_back(scope);
  }
  if (scopes.empty()) scopes.push_back(Scope::sys);
  return scopes;
}

std::optional<Instruction> Strengthenings::raised(const Slot& slot, const Strength& strength) {
  const int order = strength[slot.first_level];
  if (slot.is_new && order == 0) return std::nullopt;
  Instruction instruction = slot.instruction;
  instruction.order = slot.orders[order];
  if (instruction.order != Order::weak) instruction.scope = slot.scopes[strength[slot.first_level + 1]];
  if (strength[slot.first_level + 2] > 0) {
    instruction.order = instruction.order == Order::acquire ? Order::acq_rel : Order::release;
  }
  // PTX allows cache operators on weak accesses only.
  if (instruction.order != slot.instruction.order) instruction.cache_hint.clear();
  return instruction;
}

Test Strengthenings::apply(const Strength& strength) const {
  Test stronger = test_;
  for (Thread& thread : stronger.threads) thread.code.clear();
  for (const Slot& slot : slots_) {
    if (auto instruction = raised(slot, strength))
      stronger.threads[slot.thread].code.push_back(std::move(*instruction));
  }
  return stronger;
}

std::string Strengthenings::diff(const Strength& strength) const {
  std::vector<std::string> lines(test_.threads.size());
  std::set<int> changed;
  for (const Slot& slot : slots_) {
    const std::optional<Instruction> now = raised(slot, strength);
    const auto add_line = [&](char mark, const Instruction& instruction) {
      lines[slot.thread] += fmt::format("{} {}\n", mark, print_instruction(test_, slot.thread, instruction));
    };
    if (!slot.is_new) add_line(now == slot.instruction ? ' ' : '-', slot.instruction);
    if (!now || (!slot.is_new && now == slot.instruction)) continue;
    add_line('+', *now);
    changed.insert(slot.thread);
  }
  std::string text;
  for (const int thread : changed) text += fmt::format("@@ P{} @@\n{}", thread, lines[thread]);
  return text;
}

}  // namespace dogcat
