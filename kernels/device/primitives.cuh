// primitives.cuh: the harness's own accesses, spelt in PTX so that their strength is exactly as written.
#pragma once

#include "arguments.h"

#define DOGCAT_DEVICE __device__ __forceinline__

namespace dogcat::engine {

using u128 = unsigned __int128;
using s8 = signed char;
using s16 = short;
using s32 = int;
using s64 = long long;
using s128 = __int128;

// Tells the compiler that the address is in global memory, so that plain C++ accesses are not generic ones.
template <typename T = char>
DOGCAT_DEVICE T* global_pointer(u64 address) {
  return static_cast<T*>(__cvta_global_to_generic(address));
}

DOGCAT_DEVICE u32 shared_address(const void* pointer) { return static_cast<u32>(__cvta_generic_to_shared(pointer)); }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
// The same for the shared memory of any block of the cluster, and back.
DOGCAT_DEVICE u32 cluster_address(const void* pointer) {
  u64 address;
  asm("cvta.to.shared::cluster.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return static_cast<u32>(address);
}

DOGCAT_DEVICE char* cluster_pointer(u32 address) {
  char* pointer;
  asm("cvta.shared::cluster.u64 %0, %1;" : "=l"(pointer) : "l"(u64{address}));
  return pointer;
}
#endif

DOGCAT_DEVICE u32 load_relaxed(u64 address) {
  u32 value;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}

DOGCAT_DEVICE u32 load_acquire(u64 address) {
  u32 value;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}

DOGCAT_DEVICE u32 load_acquire_system(u64 address) {
  u32 value;
  asm volatile("ld.acquire.sys.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}

DOGCAT_DEVICE void store_relaxed(u64 address, u32 value) {
  asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

DOGCAT_DEVICE void store_release(u64 address, u32 value) {
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

DOGCAT_DEVICE void store_release_system(u64 address, u32 value) {
  asm volatile("st.release.sys.global.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

DOGCAT_DEVICE void add_relaxed(u64 address, u32 value) {
  asm volatile("red.relaxed.gpu.global.add.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

DOGCAT_DEVICE void add_release(u64 address, u32 value) {
  asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

DOGCAT_DEVICE void add_release_system(u64 address, u32 value) {
  asm volatile("red.release.sys.global.add.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
}

template <typename To, typename From>
DOGCAT_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// A struct whose size exceeds its alignment, which the compiler must copy piece by piece.
template <typename Piece, int Count>
struct UnderAligned {
  Piece piece[Count];
};

// The lowest piece first.
template <typename Whole, typename Piece, typename... Pieces>
DOGCAT_DEVICE Whole join(Piece first, Pieces... rest) {
  return same_bits<Whole>(UnderAligned<Piece, 1 + sizeof...(rest)>{first, rest...});
}

// A final value, read once every thread of the test has finished.
template <typename T>
DOGCAT_DEVICE T read_final(const char* pointer) {
  if constexpr (sizeof(T) == 16) {
    return join<u128>(read_final<u64>(pointer), read_final<u64>(pointer + 8));
  } else {
    return *reinterpret_cast<const volatile T*>(pointer);
  }
}

// Every bit of the value reaches the result, so no part of the load that gave it is dead.
template <typename T>
DOGCAT_DEVICE u32 fold(T value) {
  const u128 wide = value;
  return static_cast<u32>(wide ^ wide >> 32 ^ wide >> 64 ^ wide >> 96);
}

}  // namespace dogcat::engine
