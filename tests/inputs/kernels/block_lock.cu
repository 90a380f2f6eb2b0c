// Thread 0 takes a lock for its whole block. The broken form unlocks while other warps may still be storing.
#include <cuda/atomic>

template <bool syncs_before_unlock>
__global__ void accumulate(unsigned* lock, unsigned* row) {
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> held{*lock};
  if (threadIdx.x == 0) {
    while (held.exchange(1, cuda::memory_order_acquire) != 0) {
    }
  }
  __syncthreads();
  row[threadIdx.x] += 1;
  if (syncs_before_unlock) __syncthreads();
  if (threadIdx.x == 0) held.store(0, cuda::memory_order_release);
}
