// fence_order.hpp: whether a finished run is an execution of the model.
//
// A run takes each `fence.sc` for an acquire and a release, and no more, since a thousand threads' fences have too many
// orders to try. That allows too much. So before anything that a run shows is believed, a Fence-SC order (§8.9.3) is
// sought under which it still stands.
#pragma once

#include <optional>
#include <vector>

#include "analysis/model/exploration/window.hpp"

namespace dogcat::exploration {

struct Demands {
  std::vector<FinalWrite> finals;
  std::optional<std::pair<int, int>> race;  // two accesses of the log, which are to stay unordered
};

// False too where that cannot be told, and the run's lessons then say so.
[[nodiscard]] bool is_realizable(Run& run, const Demands& demands);

}  // namespace dogcat::exploration
