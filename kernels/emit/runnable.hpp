// runnable.hpp: what the GPU and the CPU back ends agree on about a table's instructions.
#pragma once

#include <optional>

#include "litmus/ir/operation.hpp"
#include "litmus/ir/test.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {

// Throws Unsupported, with the reason, for an instruction that neither can run with its meaning.
void require_runnable_instructions(const Test& test);

// Likewise for the proxies and the aliases that a GPU run cannot set up.
void require_ordinary_addresses(const Test& test);

// The type in which an address takes its register.
inline constexpr Type index_type{TypeKind::signed_int, 8};

// Where in its location an access begins if its address register holds `index`. Empty if it is misaligned, or any of it
// lies outside.
[[nodiscard]] std::optional<int> offset_inside(const Test& test, const Operation& access, Value index);

[[nodiscard]] RunError stray_access(const Test& test, int thread, const Instruction& access);

}  // namespace dogcat
