// planted_faults.hpp: `dogcat selftest --faults` shows what a pass of a suite proves.
#pragma once

#include "harness/cli/command.hpp"

namespace dogcat {

// Fails if a fault that the device can show went uncaught, or if none at all was caught.
[[nodiscard]] ExitStatus plant_faults(const Arguments& arguments);

}  // namespace dogcat
