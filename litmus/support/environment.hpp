// environment.hpp: settings from the environment.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace dogcat {

// A variable that is set to nothing counts as unset.
[[nodiscard]] inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace dogcat
