// arguments.h: what the host hands the engine and gets back. Plain C++, read by both compilers.
#pragma once

namespace dogcat::engine {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;

constexpr int max_roles = 32;
constexpr int max_locations = 64;

// A thread reports its registers as a 16-bit code: its share of an index into the dense histogram, or `escape_code`
// with the values spilled beside it. The bits between hold a round tag, so that a stale report cannot be counted.
constexpr u32 max_dense_outcomes = 4096;
constexpr u32 escape_code = 0x8000;
constexpr int tag_shift = 12;
constexpr u32 tag_mask = 7;

// Outcomes outside the dense histogram go to a log of {lanes, warps, key...} entries, found through a hash table. The
// table is only a cache: what misses it is appended. A launch winds down once the log passes `log_soft_limit`, and the
// planner leaves room for the two rounds that can still follow.
constexpr u32 log_slots = 1U << 16;
constexpr u32 log_soft_limit = 1U << 15;
constexpr int log_entry_header_words = 2;

// A group's barrier counts arrivals in its low bits and votes to stop above them.
constexpr u32 stop_vote = 1U << 20;
constexpr u32 barrier_bytes = 128;

constexpr u32 scratch_bytes = 1U << 22;

// index -> (index * multiplier + addend) mod instances; the multiplier is odd and `instances` a power of two.
struct Shuffle {
  u32 multiplier;
  u32 addend;
};

struct RoleArguments {
  u64 warm;  // bit l: load location l before the test
  Shuffle shuffle;
  u32 delay;  // cycles before each step
  u32 gap;    // most nanoseconds between two instructions
  u32 noise;  // scratch accesses before each step
  u32 codes;  // offset in a slab of the role's codes; its spilled words follow them
};

struct LocationArguments {
  Shuffle shuffle;
  u32 offset;  // in a slab
  u32 stride_log2;
};

enum NoiseKind : u32 { noise_store, noise_load, noise_atomic, noise_bank_conflicts };
enum Spread : u32 { spread_neighbours, spread_strided, spread_rotated };

// The head of the output buffer. The dense histogram follows it, and then the barriers.
struct Totals {
  u32 log_entries;
  u32 voided;  // a barrier timed out, so nothing in this launch can be trusted
  u64 rounds;
  u64 target_warps;
  u64 stray_line;  // of an access whose computed address left its location (source_lines.hpp); otherwise 0
  u64 sink;        // gives loaded values a use
};

// What the threads of one instance note in a patient launch, in nanoseconds. A thread is busy from the start of its
// round until it finishes, or begins the wait that runs out.
struct WaitRecord {
  u32 busy;           // the longest, unless that is negligible
  u32 inverted_wait;  // the shortest wait that ran out, with its bits flipped
  u32 gave_up;        // how late in the round the last of them did
  u32 roles;          // bit t: role t timed out
};
constexpr u32 negligible_nanoseconds = 100000;

// Host threads and the GPU take turns through these words of mapped memory.
struct Handshake {
  alignas(128) u32 go;               // rounds begun, plus `stop_vote` at the end
  alignas(128) u32 done[max_roles];  // rounds finished, plus `stop_vote` to end the launch
};

// A slab holds one step of one group: `instances` copies of each location, and the roles' reports. A group has `steps`
// slabs in each of two buffers: one buffer runs while the other is tallied and reset.
struct Arguments {
  u64 arena;
  u64 host_arena;  // mapped memory, laid out like `arena`
  u64 handshake;
  u64 scratch;
  u64 totals;
  u64 barriers;
  u64 log;
  u64 log_table;
  u64 waits;  // a WaitRecord for each instance of each group if the launch is patient, and otherwise 0

  long long iterations;  // the most that this launch may run
  long long cycles;      // no round begins after this long
  u32 max_rounds;
  u32 spin_limit;
  u32 seed;
  u32 zero;   // which the compiler cannot know
  u32 alone;  // a group plays only one instance a round

  u32 groups;
  u32 instances_log2;
  u32 steps;
  u32 slab_bytes;
  u32 shared_slab_bytes;
  u32 role_warps;  // of a block; any further warps make background traffic
  u32 spread;
  u32 rotation;
  u32 interleave_warps;

  u32 jitter;  // most cycles of random delay, for each warp and step
  u32 beat;    // nanoseconds, a power of two: rounds start on multiples of it
  u32 period;  // cycles from one step to the next
  u32 tally_first;
  u32 realign;
  u32 quiet_poll;
  u32 cold;
  u32 noise_kind;
  u32 noise_mask;  // of the scratch bytes in use
  u32 noise_lane_stride;
  u32 traffic;  // scratch accesses a round by each thread without a role

  RoleArguments roles[max_roles];
  LocationArguments locations[max_locations];
  u32 targets[max_dense_outcomes / 32];  // the dense outcomes that the test asks about
};

}  // namespace dogcat::engine
