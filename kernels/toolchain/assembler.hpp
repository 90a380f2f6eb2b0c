// assembler.hpp: PTX to a cubin through ptxas, cached on disk. Needs no GPU. Safe to call from many threads.
#pragma once

#include <optional>
#include <string>

namespace dogcat {

// Empty if there is no ptxas; the driver can load the PTX itself, more slowly. Throws Unsupported if the PTX is for
// another architecture, and RunError with the log if it does not assemble.
[[nodiscard]] std::optional<std::string> assemble(const std::string& ptx, int arch);

}  // namespace dogcat
