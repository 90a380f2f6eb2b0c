// CUB as it comes. With `sound` false, the kernel leaves out its synchronization.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

template <bool sound>
__global__ void with_cub(unsigned* data, unsigned* out) {
  using Reduce = cub::BlockReduce<unsigned, 128>;
  using Scan = cub::BlockScan<unsigned, 128>;
  __shared__ union {
    Reduce::TempStorage reduce;
    Scan::TempStorage scan;
  } storage;
  unsigned sum = Reduce(storage.reduce).Sum(1U);
  if (sound) __syncthreads();
  sum += Reduce(storage.reduce).Sum(1U);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(1U, data[threadIdx.x]);
  if (threadIdx.x == 0) *out = sum / 64;
}
