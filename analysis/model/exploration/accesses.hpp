// accesses.hpp: performs accesses of shared and global memory, and fences.
#pragma once

#include <optional>

#include "analysis/model/exploration/run.hpp"

namespace dogcat::exploration {

// Ready for an access in this run, with the bytes that accesses of other sizes have left there.
[[nodiscard]] History& current_history(Run& run, const MemoryPlace& place, int bytes);

// Performs the lane's pending access. Empty if the lane has stopped instead.
[[nodiscard]] std::optional<Tracked> perform_pending(Run& run, int lane);
// Rounds of a spin that are left out can still race, and so can arrivals at an mbarrier.
void log_failed_poll(Run& run, int lane, bool rewrites = false);
// The end of an mbarrier's phase, which follows the one before it.
void write_phase_count(Run& run, Record write);
void perform_fence(Run& run, int lane, const Operation& fence);

}  // namespace dogcat::exploration
