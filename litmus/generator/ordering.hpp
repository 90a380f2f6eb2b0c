// ordering.hpp: the ways to order the accesses of one thread of a cycle.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "litmus/generator/shape.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat::generator {

// The qualifiers of one instruction. `weak` also stands for a fence or an access that is not there.
struct Strength {
  Order order = Order::weak;
  Scope scope = Scope::sys;
  [[nodiscard]] bool is_weak() const { return order == Order::weak; }
  auto operator<=>(const Strength&) const = default;
};

struct Ordering {
  Strength first;
  Strength fence;
  Strength second;
  auto operator<=>(const Ordering&) const = default;
};

// Each access is weak or relaxed, a first load may acquire and a second store release; or else a fence stands between
// the two. Every scope is chosen on its own. An acquire or release elsewhere would order nothing in the cycle.
[[nodiscard]] std::vector<Ordering> all_orderings(Role role, std::span<const Scope> scopes);

// Whether weakening steps lead from `stronger` to `weaker`, or the two are equal.
[[nodiscard]] bool at_most(const Ordering& weaker, const Ordering& stronger);

// The thread's part of a test's name: "po", "rel.gpu", "weak-sc.cta-rlx.gpu".
[[nodiscard]] std::string label(Role role, const Ordering& ordering);

}  // namespace dogcat::generator
