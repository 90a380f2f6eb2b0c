"""Kernels as people write them, and tests that launch them."""

import shutil
import unittest

needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")

SOURCE = r"""#include <cassert>
#include <cstdint>
#include <cstdio>
namespace lib {
template <typename T> __global__ void fill(T* out, T value, int n) {
  if (threadIdx.x >= n) return;
  __syncthreads();
  out[threadIdx.x] = value;
}
}
static __global__ void place(std::uint32_t* out) {
  const unsigned i = (blockIdx.y * gridDim.x + blockIdx.x) * 6 + threadIdx.y * 3 + threadIdx.x;
  out[i] = blockIdx.x + 10 * blockIdx.y + 100 * threadIdx.x + 1000 * threadIdx.y;
}
extern "C" __global__ void scale(float* value, float by, bool twice) { *value *= twice ? 2 * by : by; }
__global__ void mark(int* to) { *to = 1; }
__global__ void mark(float* to) { *to = 2; }
__device__ unsigned calls = 5;
__device__ __noinline__ unsigned next() { return atomicAdd(&calls, 1) + blockIdx.x * 0; }
__global__ void draw(unsigned* most) { atomicMax(most, next()); }
__global__ void asserts(unsigned* value) { printf("%u", *value); assert(*value == 1); }
__global__ void waits(volatile unsigned* flag) { while (*flag == 0) {} }
__global__ void counts(unsigned* out, int n) {
  unsigned value = 1;
  for (int i = 0; i < n; ++i) value = value * 3 + i;
  *out = value != 0;
}
template <bool fenced> __global__ void send(unsigned* data, volatile unsigned* flag, unsigned* seen) {
  if (blockIdx.x == 0) {
    *data = 1;
    __threadfence();
    *flag = 1;
    return;
  }
  while (*flag == 0) {}
  if (fenced) __threadfence();
  *seen = *data;
}
"""

# Each of these holds, in the model and on a GPU.
SOUND = {
    "template": ("f32 a[8];", "launch lib::fill<float><<<1, 64>>>(a + 1, 1.5, 7)", r"a[0] == 0 /\ a[7] == 1.5"),
    "dimensions": ("u32 a[24];", "launch place<<<dim3(2, 2), dim3(3, 2)>>>(a)", r"a[23] == 1211 /\ a[7] == 101"),
    "stream-order": ("f32 a = 1;", "launch scale<<<1, 1>>>(a, 3, true) launch scale<<<1, 1>>>(a, 0.5f, 0)", "a == 3"),
    "own-variables": ("u32 most;", "launch draw<<<3, 1>>>(most)", "most == 7"),
    "fenced": ("u32 data; u32 flag; u32 seen;", "launch send<true><<<2, 1>>>(data, flag, seen)", "seen == 1"),
}

STORE_PTX = """.version 8.0
.target sm_75
.address_size 64
.visible .entry put(.param .u64 to, .param .u32 value)
.reqntid 1
{
  .reg .b64 %rd; .reg .b32 %r;
  ld.param.u64 %rd, [to]; ld.param.u32 %r, [value];
  st.global.u32 [%rd], %r;
  ret;
}
"""


def launching(name, init, launches, claim=None, source="kernels.cu"):
    return f'PTX {name}\n{{ {init} }}\nsource "{source}"\n{launches}\n' + (f"forall ({claim})\n" if claim else "")
