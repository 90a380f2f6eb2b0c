// libcu++, CUB and cooperative groups as they come. With `sound` false, each kernel leaves out its synchronization.
#include <cooperative_groups.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/semaphore>

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore{1};
__device__ cuda::latch<cuda::thread_scope_device> latch{4};
__device__ cuda::barrier<cuda::thread_scope_device> device_barrier{4};

template <bool sound>
__global__ void with_semaphore(unsigned*, unsigned* out) {
  if (sound) semaphore.acquire();
  ++*out;
  if (sound) semaphore.release();
}

template <bool sound>
__global__ void with_latch(unsigned* data, unsigned* out) {
  data[blockIdx.x] = 4;
  if (sound) latch.arrive_and_wait();
  out[blockIdx.x] = data[(blockIdx.x + 1) % gridDim.x];
}

template <bool sound>
__global__ void with_device_barrier(unsigned* data, unsigned* out) {
  data[blockIdx.x] = 4;
  device_barrier.arrive_and_wait();
  out[blockIdx.x] = data[(blockIdx.x + 1) % gridDim.x];
  if (sound) device_barrier.arrive_and_wait();
  data[blockIdx.x] = 0;
}

template <bool sound>
__global__ void with_block_barrier(unsigned* data, unsigned* out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (unsigned round = 0; round < 2; ++round) {
    data[threadIdx.x] = 2;
    barrier.arrive_and_wait();
    out[threadIdx.x] += data[blockDim.x - 1 - threadIdx.x];
    if (sound) barrier.arrive_and_wait();
  }
}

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

template <bool sound>
__global__ void with_grid_sync(unsigned* data, unsigned* out) {
  const auto grid = cooperative_groups::this_grid();
  data[grid.thread_rank()] = 4;
  grid.sync();
  out[grid.thread_rank()] = data[(grid.thread_rank() + 40) % grid.size()];
  if (sound) grid.sync();
  data[grid.thread_rank()] = 0;
}
