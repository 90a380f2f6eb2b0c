// scheduler.hpp: runs one execution, until no thread can go on.
#pragma once

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// Replays the run's decisions, and makes new ones after them. Throws OutOfBudget and Unsupported.
void run_to_the_end(Run& run);

}  // namespace dogcat::exploration
