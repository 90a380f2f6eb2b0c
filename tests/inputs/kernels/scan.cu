// A chained scan: each block of 32 threads waits for the total of the block before it, in a slot that starts as all
// ones.
template <typename Slot>
__global__ void scan(const unsigned* in, unsigned* out, Slot* slots) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = in[i];
  for (unsigned step = 1; step < 32; step *= 2) {
    const unsigned below = __shfl_up_sync(~0u, sum, step);
    if (threadIdx.x >= step) sum += below;
  }
  unsigned before = 0;
  if (threadIdx.x == 31) {
    if (blockIdx.x > 0) {
      while ((before = slots[blockIdx.x - 1]) == ~0u) {
      }
    }
    slots[blockIdx.x] = before + sum;
  }
  out[i] = sum + __shfl_sync(~0u, before, 31);
}
