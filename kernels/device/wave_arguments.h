// wave_arguments.h: what the host, a rewritten kernel and the kernel between waves agree on. A wave is as many
// instances of a test's launches as the GPU holds at once.
#pragma once

namespace dogcat::wave {

using u32 = unsigned;
using u64 = unsigned long long;

inline constexpr u32 scratch_bytes = 4 << 20;
inline constexpr u32 most_known_outcomes = 64;
inline constexpr u32 instances_in_a_block = 8;  // of the kernel between waves
inline constexpr u32 most_gpus = 8;
inline constexpr u32 key_header_words = 2;  // an outcome's key begins with Record::stop and Record::threads

// What the harness keeps of one instance. Times are the low bits of the global timer.
struct alignas(32) Record {
  u32 stop;      // 1 + the number of the first stop that a thread reached. Later ones may be mere consequences of it
  u32 threads;   // a bit for each body that stopped; bit 0 in a launch
  u32 start;     // when the instance was made ready
  u32 stopped;   // nanoseconds from `start` to the first stop
  u32 progress;  // in a patient wave: from `start` to the last sign, before that stop, of a thread that was not waiting
  u32 arrivals;  // a bit for each grid that has begun, of those that start together
};

// The one parameter of a rewritten kernel. A chance is out of 256, for one warp at one place.
struct alignas(16) KernelArguments {
  u64 memory;       // on the kernel's own GPU
  u64 records;      // on the first
  u64 own_records;  // whose `start` is by the clock of the kernel's GPU
  u64 scratch;
  u32 seed;
  u32 loop_limit;
  u32 time_limit;  // nanoseconds; for sleeps and calls, which no count of rounds bounds
  u32 patient;
  u32 spread;
  u32 aim;
  u32 delay;  // most cycles
  u32 delay_chance;
  u32 warm_chance;
  u32 warm_slot;  // 1 + its number, or 0 for any
  u32 traffic_chance;
  u32 traffic_kind;
  u32 apart_chance;
  u32 zero;                 // which no compiler knows to be
  u64 memories[most_gpus];  // NOLINT(*-avoid-c-arrays): NVRTC has no <array>
};

// Some bytes of an instance's memory.
struct Span {
  u32 offset;
  u32 bytes;
};

// A part of an outcome. The offset is from the instance's memory on the first GPU, and may lead to another.
struct Word {
  u64 offset;
  u64 bytes;
};

struct BetweenArguments {
  u64 memory;
  u64 records;
  u64 instance_bytes;
  u64 slots;   // a Span for each, in whole 16 bytes
  u64 image;   // their initial bytes, one after the other
  u64 words;   // a Word for each word of a key, after its header
  u64 known;   // keys
  u64 counts;  // a u64 for each known key, and then the number of keys in the log
  u64 log;
  u32 slot_count;
  u32 key_words;
  u32 known_count;
  u32 finished;  // the instances to count
  u32 width;     // and then to make ready; no fewer
};

}  // namespace dogcat::wave
