// libcu++ as it comes. With `sound` false, each kernel leaves out its synchronization.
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
