// audit.hpp: does the machine code still make the accesses that the test asks for? Needs no GPU. Thread-safe.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "litmus/ir/test.hpp"

namespace dogcat {

struct Audit {
  // `changed`: the kernel no longer tests what the test says. Harmless changes are findings of an `intact` kernel.
  enum class State : std::uint8_t { intact, changed, not_audited };
  State state = State::not_audited;
  std::vector<std::string> findings;  // in plain words; for `not_audited`, the reason
};

// `cubin` is the compiled emit_kernel(test). A missing or failing disassembler gives `not_audited`, not an error.
[[nodiscard]] Audit audit_kernel(const Test& test, const std::string& cubin);

// The same for a kernel that is already disassembled.
[[nodiscard]] Audit audit_sass(const Test& test, std::string_view sass);

}  // namespace dogcat
