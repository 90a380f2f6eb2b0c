// The last block to finish adds up every block's part.
__device__ unsigned finished = 0;

__global__ void total(unsigned* parts, unsigned* sum) {
  parts[blockIdx.x] = blockIdx.x + 1;
  __threadfence();
  if (atomicAdd(&finished, 1) == gridDim.x - 1) {
    for (unsigned i = 0; i < gridDim.x; ++i) *sum += parts[i];
  }
}
