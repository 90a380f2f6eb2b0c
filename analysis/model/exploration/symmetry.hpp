// symmetry.hpp: threads that differ in nothing make their first reads in one order only.
#pragma once

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// Stops a lane that is about to make a varied read, if an interchangeable one has yet to.
[[nodiscard]] bool defers_to_twin(Run& run, int lane);
// After a varied read.
void release_twin(Run& run, int lane);
// Whether the read could wait for the writer only against that order.
[[nodiscard]] bool keeps_twins_in_order(const Run& run, const Record& read, int writer);

}  // namespace dogcat::exploration
