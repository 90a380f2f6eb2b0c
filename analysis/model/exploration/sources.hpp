// sources.hpp: which writes a lane's pending read can take its value from.
#pragma once

#include <vector>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// The latest that the axioms allow. Abandons the run if that cannot be told.
[[nodiscard]] ReadOption fixed_source(Run& run, int lane);

// Every option of a varied read, with the first taken.
[[nodiscard]] Decision decide_source(Run& run, int lane);

// At the end of a run: a poll that was passed over must be made after all, if a value written since tells it apart.
void confirm_skips(Run& run);

// For a lane that waits: the writes that it could go on reading for good.
[[nodiscard]] std::vector<int> futile_sources(Run& run, int lane);

// The torn values that some whole values can make: all of them, or a few if the run's lessons then say so.
[[nodiscard]] std::vector<Value> torn_values(std::vector<Value> whole, std::set<std::string_view>& gaps);

}  // namespace dogcat::exploration
