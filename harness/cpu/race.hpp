// race.hpp: one launch on the CPU: a host thread for each thread of the test, and batch after batch until a limit.
#pragma once

#include <vector>

#include "harness/backend.hpp"
#include "harness/cpu/batch.hpp"

namespace dogcat::cpu {

[[nodiscard]] std::vector<Knob> stress_knobs();

// `batch_size` is how many instances to begin with, and receives how many suit the test.
[[nodiscard]] Sample race(Batch& batch, const Launch& launch, std::size_t& batch_size);

// Like race(), but gives a few of the instances in which a spin runs out far longer, and stops if one has hung.
[[nodiscard]] std::optional<HangResult> find_hang(Batch& batch, const Launch& launch, std::size_t batch_size);

}  // namespace dogcat::cpu
