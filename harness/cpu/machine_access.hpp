// machine_access.hpp: aligned accesses of 1 to 16 bytes, each made by one instruction and ordered with nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "litmus/ir/value.hpp"

#if defined(__x86_64__)
#include <emmintrin.h>

#include <bit>
#elif defined(__aarch64__)
#include <asm/hwcap.h>
#include <sys/auxv.h>
#endif

namespace dogcat::cpu {

struct MachineAccess {
  Value (*load)(const std::byte* address) = nullptr;
  void (*store)(std::byte* address, Value value) = nullptr;
  // Returns what memory held, which equals `expected` if and only if `desired` was stored.
  Value (*compare_exchange)(std::byte* address, Value expected, Value desired) = nullptr;
};

template <typename Word>
inline constexpr MachineAccess word_access{
    .load = [](const std::byte* address) -> Value {
      return __atomic_load_n(reinterpret_cast<const Word*>(address), __ATOMIC_RELAXED);
    },
    .store =
        [](std::byte* address, Value value) {
          __atomic_store_n(reinterpret_cast<Word*>(address), static_cast<Word>(value), __ATOMIC_RELAXED);
        },
    .compare_exchange = [](std::byte* address, Value expected, Value desired) -> Value {
      auto found = static_cast<Word>(expected);
      __atomic_compare_exchange_n(reinterpret_cast<Word*>(address), &found, static_cast<Word>(desired), false,
                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED);
      return found;
    }};

// The compiler's 16-byte atomics may take a lock, which would hide the very tearing that a test looks for.
#if defined(__x86_64__)

// Intel and AMD promise that MOVDQA is atomic on processors with AVX.
inline bool has_wide_access() { return __builtin_cpu_supports("avx"); }

inline Value load_wide(const std::byte* address) {
  __m128i bits;
  asm volatile("movdqa (%1), %0" : "=x"(bits) : "r"(address) : "memory");
  return std::bit_cast<Value>(bits);
}

inline void store_wide(std::byte* address, Value value) {
  asm volatile("movdqa %0, (%1)" : : "x"(std::bit_cast<__m128i>(value)), "r"(address) : "memory");
}

inline Value compare_exchange_wide(std::byte* address, Value expected, Value desired) {
  auto low = static_cast<std::uint64_t>(expected);
  auto high = static_cast<std::uint64_t>(expected >> 64);
  asm volatile("lock cmpxchg16b (%2)"
               : "+a"(low), "+d"(high)
               : "S"(address), "b"(static_cast<std::uint64_t>(desired)), "c"(static_cast<std::uint64_t>(desired >> 64))
               : "memory", "cc");
  return Value{high} << 64 | low;
}

#elif defined(__aarch64__)

// LDP and STP are atomic with FEAT_LSE2, which Linux calls "uscat".
inline bool has_wide_access() { return (getauxval(AT_HWCAP) & HWCAP_USCAT) != 0; }

inline Value load_wide(const std::byte* address) {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  asm volatile("ldp %0, %1, [%2]" : "=&r"(low), "=&r"(high) : "r"(address) : "memory");
  return Value{high} << 64 | low;
}

inline void store_wide(std::byte* address, Value value) {
  asm volatile("stp %0, %1, [%2]"
               :
               : "r"(static_cast<std::uint64_t>(value)), "r"(static_cast<std::uint64_t>(value >> 64)), "r"(address)
               : "memory");
}

inline Value compare_exchange_wide(std::byte* address, Value expected, Value desired) {
  return __sync_val_compare_and_swap(reinterpret_cast<Value*>(address), expected, desired);
}

#else
#error "dogcat runs on x86-64 and AArch64, the hosts that CUDA supports"
#endif

// All null if this CPU has no atomic access of that size.
inline MachineAccess machine_access(int bytes) {
  switch (bytes) {
    case 1: return word_access<std::uint8_t>;
    case 2: return word_access<std::uint16_t>;
    case 4: return word_access<std::uint32_t>;
    case 8: return word_access<std::uint64_t>;
    case 16: return has_wide_access() ? MachineAccess{load_wide, store_wide, compare_exchange_wide} : MachineAccess{};
    default: return {};
  }
}

}  // namespace dogcat::cpu
