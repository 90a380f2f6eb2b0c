// stress.cuh: delays, warming loads and traffic. They retime a test, and add no ordering between its instructions.
#pragma once

#include "primitives.cuh"

namespace dogcat::engine {

// A GPU thread in its role.
struct Actor {
  int role;  // negative for none
  u32 copy;  // among the copies of a C++ body
  u32 lane_mask;
  u32 random;  // the same in all of a warp's lanes that share a role
  u32 sink;    // gives loaded values a use

  DOGCAT_DEVICE u32 below(u32 limit) {
    random = random * 1664525U + 1013904223U;
    return __umulhi(random, limit);
  }
};

// Sleeping hands the warp to its other lanes, which is what interleaves threads placed in one warp.
DOGCAT_DEVICE void pause(u32 time) {
  asm volatile("{ .reg .pred nap; setp.ne.u32 nap, %0, 0; @nap nanosleep.u32 %0; }" ::"r"(time));
}

// ptxas schedules no access across a performance-monitor event, which means nothing to the memory system.
DOGCAT_DEVICE void keep_order() { asm volatile("pmevent 0;" ::: "memory"); }

DOGCAT_DEVICE u32 cycle_count() {
  u32 cycles;
  asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles));
  return cycles;
}

// The global timer is the one clock that all multiprocessors share.
DOGCAT_DEVICE u32 nanoseconds() {
  u32 time;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(time));
  return time;
}

// Leaves the values as they are, but usable only from here on. Otherwise ptxas moves a loaded value's first use up to
// its load, and the accesses after that wait for it.
template <typename... Values>
DOGCAT_DEVICE void hold_back(const Arguments& arguments, Values&... values) {
  const u32 word = cycle_count() & arguments.zero;
  ((values ^= static_cast<Values>(join<u128>(word, word, word, word))), ...);
}

DOGCAT_DEVICE void wait_cycles(u32 cycles) {
  if (cycles == 0) return;
  const u32 start = cycle_count();
  while (cycle_count() - start < cycles) {
  }
}

// The global timer lines blocks up more closely than a barrier.
// `phase` keeps groups from all starting at once.
DOGCAT_DEVICE void wait_for_beat(u32 beat, u32 phase) {
  constexpr u32 most_cycles = 20000;
  const u32 start = cycle_count();
  const u32 now = nanoseconds();
  const u32 wait = beat - (now + phase) % beat;
  while (nanoseconds() - now < wait && cycle_count() - start < most_cycles) {
  }
}

// Relaxed, not weak: ptxas would merge a weak load with the test's own. The caller must use the result.
DOGCAT_DEVICE u32 warming_load(bool wanted, const char* pointer) {
  u32 value = 0;
  if (wanted) asm volatile("ld.relaxed.cta.global.u8 %0, [%1];" : "=r"(value) : "l"(pointer) : "memory");
  return value;
}

DOGCAT_DEVICE void make_noise(const Arguments& arguments, u32 accesses, Actor& actor) {
  constexpr u32 banks = 32;
  [[maybe_unused]] __shared__ u32 one_bank[banks * banks];
  if (accesses == 0) return;
  // A whole GPU on one address is very slow, and a round must stay short.
  constexpr u32 most_cycles = 20000;
  const u32 start = cycle_count();
  const u32 lane = threadIdx.x % 32;
#pragma unroll 1
  for (u32 access = 0; access < accesses && cycle_count() - start < most_cycles; ++access) {
    const u32 offset = actor.below(scratch_bytes / 128) * 128 + lane * arguments.noise_lane_stride;
    const u64 address = arguments.scratch + (offset & arguments.noise_mask);
    switch (arguments.noise_kind) {
      case noise_store: store_relaxed(address, access); break;
      case noise_load: actor.sink ^= load_relaxed(address); break;
      case noise_atomic: add_relaxed(address, lane); break;
      default: static_cast<volatile u32*>(one_bank)[lane * banks] = access; break;
    }
  }
}

}  // namespace dogcat::engine
