// barriers.hpp: how a test's block barriers are run: on the hardware's where that cannot hang the card, or else as
// flags.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "litmus/ir/test.hpp"

namespace dogcat {

struct HardwareBarrier {
  int id = 0;  // from 1: the engine has barrier 0
  int participants = 0;
};

// By (thread, instruction). A lone participant passes straight through, and has no entry.
using BarrierMap = std::map<std::pair<int, int>, HardwareBarrier>;

// A test as its kernel plays it.
struct PlayedTest {
  Test test;
  BarrierMap barriers;
  std::optional<int> barrier_flags;  // the location that with_barriers_as_flags() added
};

// A hardware barrier cannot time out, so a test gets them only if every participant provably reaches every use.
// Throws Unsupported unless it is known beforehand who takes part.
[[nodiscard]] PlayedTest plan_barriers(const Test& test);

// Each participant releases the number of its arrivals, and acquires the others' in ordinary, bounded spins. These are
// in one new location, and in new registers, after the test's own. Throws as plan_barriers() does.
[[nodiscard]] Test with_barriers_as_flags(const Test& test);

// Whether every use of a listed barrier is a meeting of all the threads of its block, as __syncthreads() is.
[[nodiscard]] bool whole_blocks_meet(const Test& test);

}  // namespace dogcat
