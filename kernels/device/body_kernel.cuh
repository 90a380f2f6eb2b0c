// body_kernel.cuh: what a C++ body may call when it is compiled as a kernel of its own, for the checker or for a
// launch.

namespace dogcat {

// The checker decides whether the wait ends, and a launch bounds every loop. The empty sleep marks the loop as this
// one.
template <typename Done>
__device__ __forceinline__ bool spin_until(Done done) {
#pragma unroll 1
  while (!done()) asm volatile("nanosleep.u32 0;");
  return true;
}

namespace body {

// Loads into a register stay, even if no condition names it.
template <typename Value>
__device__ __forceinline__ void keep(const Value& value) {
  if constexpr (sizeof value == 16) {
    asm volatile("" ::"l"(static_cast<unsigned long long>(value)), "l"(static_cast<unsigned long long>(value >> 64)));
  } else if constexpr (Value(0.5) != Value(0)) {
    asm volatile("" ::"d"(static_cast<double>(value)));
  } else {
    asm volatile("" ::"l"(static_cast<unsigned long long>(value)));
  }
}

// The compiler takes a kernel's pointers to be into global memory, unless it cannot tell where one came from.
__device__ __forceinline__ void* in_any_space(unsigned long long address) {
  void* pointer;
  asm("mov.u64 %0, %1;" : "=l"(pointer) : "l"(address));
  return pointer;
}

__device__ __forceinline__ void* in_own_block(unsigned long long address) {
  unsigned offset;
  asm("cvt.u32.u64 %0, %1;" : "=r"(offset) : "l"(address));
  return __cvta_shared_to_generic(offset);
}

}  // namespace body
}  // namespace dogcat
