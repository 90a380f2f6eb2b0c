// compiled_audit.hpp: compares the machine code of a rewritten kernel with the PTX that the checker judged.
#pragma once

#include <string>
#include <string_view>

#include "litmus/ir/audit.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

// `sass` is that of all the test's rewritten kernels. Throws RunError for text that it cannot follow.
[[nodiscard]] Audit audit_compiled(const Test& test, std::string_view sass);

// Only the accesses, barriers and fences that were made from the test's own instructions, one a line, with neither
// registers nor addresses: what two toolkits should agree on. For a table too.
[[nodiscard]] std::string own_memory_instructions(const Test& test, std::string_view sass);

}  // namespace dogcat
