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

// A reduction's first step up is to be an atomic, which can acquire where it cannot.
std::vector<Order> orders_from(Instruction instruction) {
  std::vector<Order> orders{instruction.order};
  if (!is_adjustable(instruction)) return orders;
  if (instruction.opcode == Opcode::reduction) {
    orders.push_back(instruction.order);
    instruction.opcode = Opcode::atomic;
  }
  for (const Order order : stronger_orders(instruction)) orders.push_back(order);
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

Strengthenings::Strengthenings(const Test& test, std::span<const Edit> insertions)
    : test_{test}, proxy_fences_{useful_proxy_fences(test)} {
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    const std::vector<Instruction>& code = test.threads[thread].code;
    bool follows_access = false;
    bool follows_fence = false;
    const auto add = [&](Site site, const Instruction& instruction, bool is_new) {
      // One fence before a barrier serves every thread behind it.
      const bool is_ordered = instruction.accesses_memory() || instruction.is_barrier();
      if (is_ordered && follows_access) add_room_for_fences(site, !follows_fence, instruction.accesses_memory());
      add_instruction(site, instruction, is_new);
      follows_access |= is_ordered;
      follows_fence = instruction.opcode == Opcode::fence;
    };
    for (Site site{thread, 0}; site.index <= code.size(); ++site.index) {
      for (const Edit& edit : insertions) {
        if (edit.site == site) add(site, std::get<Insert>(edit.change).instruction, true);
      }
      if (site.index < code.size()) add(site, code[site.index], false);
    }
  }
}

void Strengthenings::add_instruction(Site site, const Instruction& instruction, bool is_new) {
  const bool is_weak = instruction.accesses_memory() && instruction.order == Order::weak;
  add_slot({site, instruction, is_new, orders_from(instruction),
            is_adjustable(instruction)
                ? scopes_from(site.thread, is_weak ? std::nullopt : std::optional{instruction.scope})
                : std::vector{instruction.scope}});
}

void Strengthenings::add_room_for_fences(Site site, bool memory_fence, bool proxy_fences) {
  if (memory_fence) {
    const Instruction none{.opcode = Opcode::fence};
    add_slot({site, none, true, orders_from(none), scopes_from(site.thread, {})});
  }
  if (!proxy_fences) return;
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

std::vector<Edit> Strengthenings::edits_of(const Slot& slot, const Strength& strength) {
  const Instruction& old = slot.instruction;
  const int level = strength[slot.first_level];
  const Order order = strength[slot.first_level + 2] > 0 ? with_release(slot.orders[level]) : slot.orders[level];
  const Scope scope = order == Order::weak ? old.scope : slot.scopes[strength[slot.first_level + 1]];
  if (slot.is_new) {
    if (level == 0 && !old.is_barrier()) return {};
    return {{slot.site, Insert{changed(changed(old, ChangeOrder{order}), ChangeScope{scope})}}};
  }
  std::vector<Edit> edits;
  if (old.opcode == Opcode::reduction && level > 0) edits.push_back({slot.site, KeepResult{}});
  if (order != old.order) edits.push_back({slot.site, ChangeOrder{order}});
  if (scope != old.scope) edits.push_back({slot.site, ChangeScope{scope}});
  return edits;
}

std::vector<Edit> Strengthenings::edits(const Strength& strength) const {
  std::vector<Edit> all;
  for (const Slot& slot : slots_) {
    for (Edit& edit : edits_of(slot, strength)) all.push_back(std::move(edit));
  }
  return all;
}

Test Strengthenings::apply(const Strength& strength) const { return edited(test_, edits(strength)); }

std::string Strengthenings::diff(const Strength& strength) const {
  const Test fixed = apply(strength);
  std::vector<std::string> lines(test_.threads.size());
  std::vector<std::size_t> next(test_.threads.size());
  std::set<int> threads;
  for (const Slot& slot : slots_) {
    const auto thread = static_cast<int>(slot.site.thread);
    const bool changes = !edits_of(slot, strength).empty();
    if (slot.is_new && !changes) continue;
    const auto add_line = [&](char mark, const Instruction& instruction) {
      lines[thread] += fmt::format("{} {}\n", mark, print_instruction(fixed, thread, instruction));
    };
    const Instruction& now = fixed.threads[thread].code[next[thread]++];
    if (!slot.is_new) add_line(changes ? '-' : ' ', slot.instruction);
    if (!changes) continue;
    add_line('+', now);
    threads.insert(thread);
  }
  std::string text;
  for (const int thread : threads) text += fmt::format("@@ P{} @@\n{}", thread, lines[thread]);
  return text;
}

}  // namespace dogcat
