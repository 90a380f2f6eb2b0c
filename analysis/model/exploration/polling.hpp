// polling.hpp: tells beforehand that a value would only make a thread read the same place again, to no other end.
// Such a read is left out, and the thread waits for a better value: that is exact for any number of failed rounds.
#pragma once

#include <vector>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// Those of `sources` that the lane's pending read would take in vain, in the same order.
[[nodiscard]] std::vector<int> futile_polls(Run& run, int lane, const std::vector<int>& sources);

}  // namespace dogcat::exploration
