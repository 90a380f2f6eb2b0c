// control_kind.hpp: the ways in which a control differs from its test.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace dogcat {

enum class ControlKind : std::uint8_t { weakened, split, swapped };

inline constexpr std::array control_kind_names{"weakened", "split", "swapped"};

[[nodiscard]] inline std::string to_string(ControlKind kind) {
  return control_kind_names.at(static_cast<std::size_t>(kind));
}

}  // namespace dogcat
