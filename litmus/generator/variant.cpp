#include "litmus/generator/variant.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "litmus/mutate/ladder.hpp"

namespace dogcat::generator {
namespace {

constexpr std::array<std::string_view, most_threads> location_names = {"x", "y", "z", "w"};

struct Access {
  bool reads = false;
  int location = 0;
  int value = 0;  // written, or to be read
  Strength strength;
  Opcode opcode = Opcode::load;
};

// Each thread's accesses. A location's accesses follow one another around the cycle, from some thread's second access
// to a later thread's first: its writes store 1, then 2, and each read is to see the write just before it, or 0.
std::vector<std::vector<Access>> plan_accesses(const std::vector<Role>& roles) {
  const std::size_t threads = roles.size();
  const int locations = static_cast<int>(threads - std::count(roles.begin(), roles.end(), Role::w));
  std::vector<std::vector<Access>> plan(threads);
  int location = 0;
  for (std::size_t thread = 0; thread < threads; ++thread) {
    plan[thread].push_back({.reads = starts_with_read(roles[thread]), .location = location});
    if (roles[thread] == Role::w) continue;
    location = (location + 1) % locations;
    plan[thread].push_back({.reads = ends_with_read(roles[thread]), .location = location});
  }
  for (std::size_t start = 0; start < threads; ++start) {
    if (roles[start] == Role::w) continue;
    int writes = 0;
    const auto number = [&](Access& access) { access.value = access.reads ? writes : ++writes; };
    number(plan[start].back());
    std::size_t thread = start;
    do {
      thread = (thread + 1) % threads;
      number(plan[thread].front());
    } while (roles[thread] == Role::w);
  }
  return plan;
}

using Plan = std::vector<std::vector<Access>>;

// A reduction can only add, so it stands for a write of 1: any other would leave the order of two writes in doubt.
Opcode opcode_for(const Access& access, Form form) {
  const bool strong = !access.strength.is_weak();
  if (form == Form::atomics && strong) return Opcode::atomic;
  if (access.reads) return Opcode::load;
  return form == Form::reductions && strong && access.value == 1 ? Opcode::reduction : Opcode::store;
}

Plan plan_variant(const Variant& variant) {
  Plan plan = plan_accesses(variant.shape->roles);
  for (std::size_t thread = 0; thread < plan.size(); ++thread) {
    plan[thread].back().strength = variant.orderings[thread].second;
    plan[thread].front().strength = variant.orderings[thread].first;
    for (Access& access : plan[thread]) access.opcode = opcode_for(access, variant.form);
  }
  for (std::size_t thread = 0; thread < plan.size() && variant.form == Form::barriers; ++thread) {
    if (flags_within_block(*variant.shape, variant.grouping, thread))
      plan[thread].back().opcode = plan[(thread + 1) % plan.size()].front().opcode = Opcode::barrier_sync;
  }
  return plan;
}

bool form_applies(const Variant& variant) {
  if (variant.form == Form::plain) return true;
  if (!suits(variant.form, *variant.shape, variant.grouping)) return false;
  if (const auto thread = host_thread(variant.form, *variant.shape)) {
    const auto& [first, fence, second] = variant.orderings[*thread];
    return std::min({first.scope, fence.scope, second.scope}) == Scope::sys;
  }
  bool updates = false;
  for (const std::vector<Access>& thread : plan_variant(variant)) {
    for (const Access& access : thread) {
      if (access.opcode == Opcode::barrier_sync && !access.strength.is_weak()) return false;
      updates |= access.opcode == Opcode::atomic || access.opcode == Opcode::reduction;
    }
  }
  return updates || variant.form == Form::barriers;
}

Formula equals(Observable observable, int value) {
  return {.left = {.observable = observable}, .right = {.constant = static_cast<Value>(value)}};
}

int add_register(Thread& thread) {
  const int reg = static_cast<int>(thread.registers.size());
  thread.registers.push_back({.name = "r" + std::to_string(reg)});
  return reg;
}

// Adds the access to the test's last thread, and what it must show to the condition.
void add_access(Test& test, const Access& access) {
  Thread& thread = test.threads.back();
  if (access.opcode == Opcode::barrier_sync) {
    thread.code.push_back({.opcode = Opcode::barrier_sync, .barrier = access.location + 1});
    return;
  }
  while (static_cast<int>(test.locations.size()) <= access.location) {
    test.locations.push_back({.name = std::string{location_names[test.locations.size()]}});
  }
  if (thread.placement.host) test.locations[access.location].space = Space::host;
  Instruction instruction{.opcode = access.opcode,
                          .order = access.strength.order,
                          .scope = access.strength.scope,
                          .address = {.location = access.location}};
  if (access.reads || access.opcode == Opcode::atomic) instruction.results = {add_register(thread)};
  if (access.reads) {
    if (access.opcode == Opcode::atomic) instruction.operands = {{.constant = 0}};
    const Observable reg{.thread = static_cast<int>(test.threads.size()) - 1, .index = instruction.results[0]};
    test.condition.children.push_back(equals(reg, access.value));
  } else {
    if (access.opcode == Opcode::atomic) instruction.arithmetic = Arithmetic::exch;
    instruction.operands = {{.constant = static_cast<Value>(access.value)}};
    if (access.value == 2) test.condition.children.push_back(equals({.index = access.location}, access.value));
  }
  thread.code.push_back(std::move(instruction));
}

std::string suffix_of(Form form) {
  return form == Form::plain ? "" : "-" + std::string{form_names[static_cast<std::size_t>(form)]};
}

// Takes one thread's "+label" off the front of `rest`.
std::optional<Ordering> take_ordering(Role role, std::string_view& rest) {
  if (!rest.starts_with('+')) return std::nullopt;
  const std::string_view wanted = rest.substr(1, rest.find('+', 1) - 1);
  rest.remove_prefix(1 + wanted.size());
  for (const Ordering& ordering : all_orderings(role, every_scope)) {
    if (label(role, ordering) == wanted) return ordering;
  }
  return std::nullopt;
}

std::optional<Variant> variant_of(const Shape& shape, std::string_view orderings, std::string_view grouping) {
  Variant variant{.shape = &shape};
  for (const Role role : shape.roles) {
    const auto ordering = take_ordering(role, orderings);
    if (!ordering) return std::nullopt;
    variant.orderings.push_back(*ordering);
  }
  if (!orderings.empty()) return std::nullopt;
  for (const Grouping& candidate : all_groupings(static_cast<int>(shape.roles.size()), true)) {
    variant.grouping = candidate;
    if (label(candidate) == grouping) return variant;
  }
  return std::nullopt;
}

}  // namespace

bool is_canonical(const Variant& variant) {
  if (!form_applies(variant)) return false;
  // A thread on the host is like no other, so no turn leads to the same test.
  if (host_thread(variant.form, *variant.shape)) return true;
  std::vector<Role> roles = variant.shape->roles;
  std::vector<Ordering> orderings = variant.orderings;
  for (int turn = 1; turn < static_cast<int>(roles.size()); ++turn) {
    std::rotate(roles.begin(), roles.begin() + 1, roles.end());
    std::rotate(orderings.begin(), orderings.begin() + 1, orderings.end());
    if (roles != variant.shape->roles) continue;
    const Grouping grouping = rotated(variant.grouping, turn);
    if (std::tie(grouping, orderings) < std::tie(variant.grouping, variant.orderings)) return false;
  }
  return true;
}

std::string name_of(const Variant& variant) {
  std::string name = variant.shape->name;
  for (std::size_t thread = 0; thread < variant.orderings.size(); ++thread) {
    name += "+" + label(variant.shape->roles[thread], variant.orderings[thread]);
  }
  return name + "-" + label(variant.grouping) + suffix_of(variant.form);
}

std::optional<Variant> variant_named(std::string_view name) {
  auto form = Form::plain;
  for (std::size_t index = 1; index < form_names.size(); ++index) {
    if (name.ends_with(suffix_of(static_cast<Form>(index)))) form = static_cast<Form>(index);
  }
  name.remove_suffix(suffix_of(form).size());
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const std::string_view front = name.substr(0, dash);
  for (const Shape& shape : all_shapes()) {
    if (!front.starts_with(shape.name)) continue;
    std::optional<Variant> variant = variant_of(shape, front.substr(shape.name.size()), name.substr(dash + 1));
    if (!variant) continue;
    variant->form = form;
    return form_applies(*variant) ? variant : std::nullopt;
  }
  return std::nullopt;
}

Test make_test(const Variant& variant) {
  Test test;
  test.name = name_of(variant);
  test.description = "Can the " + variant.shape->name + " cycle close? No interleaving gives this outcome.";
  test.condition = {.kind = Formula::Kind::conjunction};
  const Plan plan = plan_variant(variant);
  for (std::size_t thread = 0; thread < plan.size(); ++thread) {
    const Strength fence = variant.orderings[thread].fence;
    test.threads.push_back({.placement = thread == host_thread(variant.form, *variant.shape)
                                             ? Placement{.host = true}
                                             : placement_of(variant.grouping, static_cast<int>(thread))});
    add_access(test, plan[thread].front());
    if (!fence.is_weak()) {
      test.threads.back().code.push_back({.opcode = Opcode::fence, .order = fence.order, .scope = fence.scope});
    }
    if (plan[thread].size() > 1) add_access(test, plan[thread].back());
  }
  if (test.condition.children.size() == 1) test.condition = Formula{test.condition.children.front()};
  return test;
}

}  // namespace dogcat::generator
