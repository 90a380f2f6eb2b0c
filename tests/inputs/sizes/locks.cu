#include <cuda/atomic>

// Each block adds its own number, so no two are alike and every order of them is another execution.
__global__ void cas_lock(int* lock, int* sum) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *sum += blockIdx.x;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void ticket_lock(unsigned* next, unsigned* served, int* sum) {
  const cuda::atomic_ref<unsigned, cuda::thread_scope_device> serving{*served};
  const unsigned ticket = atomicAdd(next, 1);
  while (serving.load(cuda::memory_order_acquire) != ticket) {
  }
  *sum += blockIdx.x;
  serving.store(ticket + 1, cuda::memory_order_release);
}

__global__ void counter(unsigned* count, unsigned* taken) { taken[atomicAdd(count, 1)] = 1; }
