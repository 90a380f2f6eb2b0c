// audit.hpp: does the machine code still make the accesses that the test asks for? Needs no GPU. Thread-safe.
#pragma once

#include <string>
#include <string_view>

#include "litmus/ir/audit.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat {

// `cubin` is the compiled emit_kernel(test). A missing or failing disassembler gives `not_audited`, not an error.
[[nodiscard]] Audit audit_kernel(const Test& test, const std::string& cubin);

// The same for a kernel that is already disassembled. Without its machine code, scheduling goes unnoted.
[[nodiscard]] Audit audit_sass(const Test& test, std::string_view sass, std::string_view machine_code = {});

}  // namespace dogcat
