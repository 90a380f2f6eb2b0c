// barriers.hpp: maps a test's block barriers to the hardware's, and refuses any that could hang the card.
#pragma once

#include <map>
#include <utility>

#include "kernels/emit/seating.hpp"

namespace dogcat::emit {

struct HardwareBarrier {
  int id = 0;  // from 1: the engine has barrier 0
  int participants = 0;
};

// By (thread, instruction). A lone participant passes straight through, and has no entry.
using BarrierMap = std::map<std::pair<int, int>, HardwareBarrier>;

// A hardware barrier cannot time out, so this throws Unsupported unless every participant provably reaches each once.
[[nodiscard]] BarrierMap map_barriers(const Test& test, const Seating& seating);

}  // namespace dogcat::emit
