// lifetimes.hpp: a block's shared memory lasts only while the block runs (§2.2.2).
#pragma once

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// For a run whose threads all finished. Reports each copy and each peer's access that may fall outside that time.
void check_lifetimes(Run& run);

}  // namespace dogcat::exploration
