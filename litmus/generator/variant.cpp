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

Formula equals(Observable observable, int value) {
  return {.left = {.observable = observable}, .right = {.constant = static_cast<Value>(value)}};
}

// Adds the access to the test's last thread, and what it must show to the condition.
void add_access(Test& test, const Access& access, Strength strength) {
  Thread& thread = test.threads.back();
  Instruction instruction{.opcode = access.reads ? Opcode::load : Opcode::store,
                          .order = strength.order,
                          .scope = strength.scope,
                          .address = {.location = access.location}};
  if (access.reads) {
    const int reg = static_cast<int>(thread.registers.size());
    thread.registers.push_back({.name = "r" + std::to_string(reg)});
    instruction.results = {reg};
    test.condition.children.push_back(
        equals({.thread = static_cast<int>(test.threads.size()) - 1, .index = reg}, access.value));
  } else {
    instruction.operands = {{.constant = static_cast<Value>(access.value)}};
    if (access.value == 2) test.condition.children.push_back(equals({.index = access.location}, access.value));
  }
  thread.code.push_back(std::move(instruction));
  while (static_cast<int>(test.locations.size()) <= access.location) {
    test.locations.push_back({.name = std::string{location_names[test.locations.size()]}});
  }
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
  return name + "-" + label(variant.grouping);
}

std::optional<Variant> variant_named(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const std::string_view front = name.substr(0, dash);
  for (const Shape& shape : all_shapes()) {
    if (!front.starts_with(shape.name)) continue;
    if (auto variant = variant_of(shape, front.substr(shape.name.size()), name.substr(dash + 1))) return variant;
  }
  return std::nullopt;
}

Test make_test(const Variant& variant) {
  Test test{.name = name_of(variant),
            .description = "Can the " + variant.shape->name + " cycle close? No interleaving gives this outcome.",
            .condition = {.kind = Formula::Kind::conjunction}};
  const auto plan = plan_accesses(variant.shape->roles);
  for (std::size_t thread = 0; thread < plan.size(); ++thread) {
    const auto& [first, fence, second] = variant.orderings[thread];
    test.threads.push_back({.placement = placement_of(variant.grouping, static_cast<int>(thread))});
    add_access(test, plan[thread].front(), first);
    if (!fence.is_weak()) {
      test.threads.back().code.push_back({.opcode = Opcode::fence, .order = fence.order, .scope = fence.scope});
    }
    if (plan[thread].size() > 1) add_access(test, plan[thread].back(), second);
  }
  return test;
}

}  // namespace dogcat::generator
