// patience.hpp: reads what a patient launch noted about its waits: which instances hung, and how long to wait next
// time.
#pragma once

#include <optional>
#include <span>

#include "harness/backend.hpp"
#include "kernels/device/arguments.h"

namespace dogcat {

// A patient launch's spins get at least this many times their usual polls.
inline constexpr engine::u32 least_patience = 16;
// Thousands of times as long as a write takes to arrive anywhere.
inline constexpr Seconds least_wait{0.01};

struct WaitVerdict {
  std::optional<HangResult> hang;
  // If nothing hung: the polls with which some wait that ran out would have been long enough to tell.
  std::optional<engine::u32> more_polls;
};

// `polls` is the launch's spin limit.
[[nodiscard]] WaitVerdict judge_waits(std::span<const engine::WaitRecord> records, int threads, engine::u32 polls);

}  // namespace dogcat
