// barriers.hpp: the places at which a test's blocks could be given one more barrier.
#pragma once

#include <vector>

#include "litmus/mutate/edit.hpp"

namespace dogcat {

// An insertion in each thread of a block, as `__syncthreads()` would be. Blocks that run the same code change alike.
using NewBarrier = std::vector<Edit>;

// For each kind of block, up to `most` places outside loops and branches. Many of them deadlock.
[[nodiscard]] std::vector<std::vector<NewBarrier>> places_for_barriers(const Test& test, std::size_t most);

// Two of one kind's places, each at the same line in all its threads, as between the steps of a reduction.
[[nodiscard]] std::vector<std::vector<Edit>> pairs_of_barriers(const std::vector<NewBarrier>& places);

}  // namespace dogcat
