#include "litmus/generator/ordering.hpp"

#include <initializer_list>

#include "litmus/syntax/printer.hpp"

namespace dogcat::generator {
namespace {

std::vector<Strength> weak_or(std::initializer_list<Order> orders, std::span<const Scope> scopes) {
  std::vector<Strength> strengths = {Strength{}};
  for (const Order order : orders) {
    for (const Scope scope : scopes) strengths.push_back({order, scope});
  }
  return strengths;
}

// The orders that one instruction can take form a chain, in the order of their enumerators.
bool at_most(Strength weaker, Strength stronger) {
  return weaker.is_weak() || (weaker.order <= stronger.order && weaker.scope <= stronger.scope);
}

std::string word(Strength strength) {
  const std::string scope = "." + to_string(strength.scope);
  switch (strength.order) {
    case Order::relaxed: return "rlx" + scope;
    case Order::acquire: return "acq" + scope;
    case Order::release: return "rel" + scope;
    case Order::acq_rel: return "fence" + scope;
    case Order::sc: return "sc" + scope;
    default: return "weak";
  }
}

}  // namespace

std::vector<Ordering> all_orderings(Role role, std::span<const Scope> scopes) {
  const std::vector<Strength> unordered = weak_or({Order::relaxed}, scopes);
  std::vector<Ordering> orderings;
  if (role == Role::w) {
    for (const Strength write : unordered) orderings.push_back({.first = write});
    return orderings;
  }
  const auto firsts = starts_with_read(role) ? weak_or({Order::relaxed, Order::acquire}, scopes) : unordered;
  const auto seconds = ends_with_read(role) ? unordered : weak_or({Order::relaxed, Order::release}, scopes);
  for (const Strength fence : weak_or({Order::acq_rel, Order::sc}, scopes)) {
    for (const Strength first : fence.is_weak() ? firsts : unordered) {
      for (const Strength second : fence.is_weak() ? seconds : unordered) orderings.push_back({first, fence, second});
    }
  }
  return orderings;
}

bool at_most(const Ordering& weaker, const Ordering& stronger) {
  return at_most(weaker.first, stronger.first) && at_most(weaker.fence, stronger.fence) &&
         at_most(weaker.second, stronger.second);
}

std::string label(Role role, const Ordering& ordering) {
  const auto& [first, fence, second] = ordering;
  if (role == Role::w) return word(first);
  if (first.is_weak() && second.is_weak()) return fence.is_weak() ? "po" : word(fence);
  if (!fence.is_weak()) return word(first) + "-" + word(fence) + "-" + word(second);
  // Only a first access acquires and only a second one releases, so their weak partners go without saying.
  if (first.order == Order::acquire && second.is_weak()) return word(first);
  if (second.order == Order::release && first.is_weak()) return word(second);
  return word(first) + "-" + word(second);
}

}  // namespace dogcat::generator
