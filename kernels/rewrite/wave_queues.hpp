// wave_queues.hpp: from the order of a test's grids to the streams, events and handshakes of a wave.
#pragma once

#include <vector>

#include "kernels/rewrite/wave_plan.hpp"
#include "litmus/ir/test.hpp"

namespace dogcat::rewrite {

// The numbers by which the test knows its GPUs, in order. A wave knows them by their places here.
[[nodiscard]] std::vector<int> gpus_of(const Test& test);
[[nodiscard]] int wave_gpu(const Test& test, int gpu);

struct GridStart {
  WaveQueue queue;
  bool is_concurrent = false;  // with a grid of another stream
  // A bit for each grid that starts when it does, and one for itself. Both are 0 if there is no such grid.
  wave::u32 partners = 0;
  wave::u32 own_bit = 0;
};

// One for each of submissions_of(test).
[[nodiscard]] std::vector<GridStart> grid_starts(const Test& test);

}  // namespace dogcat::rewrite
