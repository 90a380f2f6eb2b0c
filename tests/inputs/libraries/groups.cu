// Cooperative groups as they come. With `sound` false, the kernel leaves out its synchronization.
#include <cooperative_groups.h>

template <bool sound>
__global__ void with_grid_sync(unsigned* data, unsigned* out) {
  const auto grid = cooperative_groups::this_grid();
  data[grid.thread_rank()] = 4;
  grid.sync();
  out[grid.thread_rank()] = data[(grid.thread_rank() + 40) % grid.size()];
  if (sound) grid.sync();
  data[grid.thread_rank()] = 0;
}
