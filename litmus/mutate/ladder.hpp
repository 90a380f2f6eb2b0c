// ladder.hpp: which order and which scope lie one step below, or above, an instruction's own.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

inline constexpr std::array every_scope{Scope::cta, Scope::cluster, Scope::gpu, Scope::sys};

[[nodiscard]] constexpr bool acquires(Order order) { return order == Order::acquire || order >= Order::acq_rel; }
[[nodiscard]] constexpr bool releases(Order order) { return order >= Order::release; }

// Whether the instruction names a scope. `volatile` and `.mmio` only imply one.
[[nodiscard]] bool has_scope(const Instruction& instruction);

// An mbarrier's arrival or wait, or an arrival at the cluster's barrier, that releases or acquires.
[[nodiscard]] bool orders_at_barrier(const Instruction& instruction);
// A wait for the thread's own copies, or for earlier grids. Below it there is only no wait.
[[nodiscard]] bool awaits_completion(const Instruction& instruction);

// One step down. A fence goes from sc to acq_rel, below which there is only no fence; an access from acq_rel to acquire
// or release, to relaxed, and unless it is an atomic, to weak.
[[nodiscard]] std::vector<Order> weaker_orders(const Instruction& instruction);

// The steps up, in turn. An atomic's lead to `.acquire`: its `.release` is a step aside, which with_release() takes.
[[nodiscard]] std::vector<Order> stronger_orders(const Instruction& instruction);
[[nodiscard]] constexpr Order with_release(Order order) { return acquires(order) ? Order::acq_rel : Order::release; }

// One step down. Without `clusters`, `.cluster` means `.cta` and is passed over.
[[nodiscard]] std::optional<Scope> narrower_scope(Scope scope, bool clusters);

}  // namespace dogcat
