// audit.hpp: what the machine code of a kernel says about its test's accesses. kernels/ finds it, results/ keeps it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace dogcat {

struct Audit {
  // `changed`: the kernel no longer tests what the test says. Harmless changes are findings of an `intact` kernel.
  enum class State : std::uint8_t { intact, changed, not_audited };
  State state = State::not_audited;
  std::vector<std::string> findings;  // in plain words; for `not_audited`, the reason
  bool operator==(const Audit&) const = default;
};

inline constexpr std::array audit_state_names{"intact", "changed", "not audited"};

[[nodiscard]] inline std::string to_string(Audit::State state) {
  return audit_state_names.at(static_cast<std::size_t>(state));
}

}  // namespace dogcat
