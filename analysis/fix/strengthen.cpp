#include "analysis/fix/strengthen.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/model/program.hpp"
#include "litmus/mutate/ladder.hpp"
#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

bool is_adjustable(const Instruction& instruction) {
  return instruction.opcode == Opcode::fence ||
         (instruction.accesses_memory() && instruction.proxy == Proxy::generic && instruction.order != Order::mmio);
}

std::vector<Order> orders_from(const Instruction& instruction) {
  std::vector<Order> orders = is_adjustable(instruction) ? stronger_orders(instruction) : std::vector<Order>{};
  orders.insert(orders.begin(), instruction.order);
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
  bool follows_access = false;
  bool follows_fence = false;
  for (const Site site : sites_of(test)) {
    const Instruction& instruction = instruction_at(test, site);
    if (site.index == 0) follows_access = false;
    if (instruction.accesses_memory() && follows_access) add_room_for_fences(site, !follows_fence);
    const bool is_weak = instruction.accesses_memory() && instruction.order == Order::weak;
    add_slot({site, instruction, false, orders_from(instruction),
              is_adjustable(instruction)
                  ? scopes_from(site.thread, is_weak ? std::nullopt : std::optional{instruction.scope})
                  : std::vector{instruction.scope}});
    follows_access |= instruction.accesses_memory() || instruction.is_barrier();
    follows_fence = instruction.opcode == Opcode::fence;
  }
}

void Strengthenings::add_room_for_fences(Site site, bool memory_fence) {
  if (memory_fence) {
    const Instruction none{.opcode = Opcode::fence};
    add_slot({site, none, true, orders_from(none), scopes_from(site.thread, {})});
  }
  for (const Proxy proxy : proxy_fences_) {
    add_slot({site, {.opcode = Opcode::proxy_fence, .proxy = proxy}, true, {Order::weak, Order::weak}, {Scope::sys}});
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
std::vector<Scope> Strengthenings::scopes_from(std::size_t thread, std::optional<Scope> current) const {
  const auto reached = [&](Scope scope) {
    return std::count_if(test_.threads.begin(), test_.threads.end(), [&](const Thread& other) {
      return &other != &test_.threads[thread] && reaches(scope, test_.threads[thread].placement, other.placement);
    });
  };
  std::vector<Scope> scopes;
  if (current) scopes.push_back(*current);
  for (const Scope scope : every_scope) {
    if (reached(scope) > (scopes.empty() ? 0 : reached(scopes.back()))) scopes.push_back(scope);
  }
  if (scopes.empty()) scopes.push_back(Scope::sys);
  return scopes;
}

std::optional<Instruction> Strengthenings::raised(const Slot& slot, const Strength& strength) {
  const int level = strength[slot.first_level];
  if (slot.is_new && level == 0) return std::nullopt;
  const Order order = strength[slot.first_level + 2] > 0 ? with_release(slot.orders[level]) : slot.orders[level];
  if (order == Order::weak) return slot.instruction;
  return changed(changed(slot.instruction, ChangeOrder{order}),
                 ChangeScope{slot.scopes[strength[slot.first_level + 1]]});
}

std::vector<Edit> Strengthenings::edits(const Strength& strength) const {
  std::vector<Edit> edits;
  for (const Slot& slot : slots_) {
    const std::optional<Instruction> now = raised(slot, strength);
    if (!now) continue;
    if (slot.is_new) {
      edits.push_back({slot.site, Insert{*now}});
      continue;
    }
    if (now->order != slot.instruction.order) edits.push_back({slot.site, ChangeOrder{now->order}});
    if (now->scope != slot.instruction.scope) edits.push_back({slot.site, ChangeScope{now->scope}});
  }
  return edits;
}

Test Strengthenings::apply(const Strength& strength) const { return edited(test_, edits(strength)); }

std::string Strengthenings::diff(const Strength& strength) const {
  std::vector<std::string> lines(test_.threads.size());
  std::set<int> threads;
  for (const Slot& slot : slots_) {
    const auto thread = static_cast<int>(slot.site.thread);
    const std::optional<Instruction> now = raised(slot, strength);
    const auto add_line = [&](char mark, const Instruction& instruction) {
      lines[thread] += fmt::format("{} {}\n", mark, print_instruction(test_, thread, instruction));
    };
    if (!slot.is_new) add_line(now == slot.instruction ? ' ' : '-', slot.instruction);
    if (!now || (!slot.is_new && now == slot.instruction)) continue;
    add_line('+', *now);
    threads.insert(thread);
  }
  std::string text;
  for (const int thread : threads) text += fmt::format("@@ P{} @@\n{}", thread, lines[thread]);
  return text;
}

}  // namespace dogcat
