// sign_flips.hpp: counters of which threads read only the sign, as in the grid barrier of cooperative groups.
//
// Such a counter's updates can stay fixed although their results are used, if the sign changes only with the last
// update of a round, whichever that is.
#pragma once

#include <vector>

#include "analysis/model/exploration/run.hpp"
#include "litmus/ir/live_registers.hpp"

namespace dogcat::exploration {

// The 32-bit registers of which nothing but the top bit can matter.
[[nodiscard]] RegisterSet sign_only_registers(const Kernel& kernel, const RegisterSet& observed);

[[nodiscard]] bool flips_only_at_ends_of_rounds(const Run& run, const History& counter);

}  // namespace dogcat::exploration
