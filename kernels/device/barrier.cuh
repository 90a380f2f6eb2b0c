// barrier.cuh: the barrier that separates a group's reset, test and tally, and ends its launch. Every wait is bounded.
#pragma once

#include "schedule.cuh"

namespace dogcat::engine {

// Polls, not cycles: the clock runs on while another process has the GPU.
constexpr u32 barrier_poll_limit = 1U << 19;
constexpr u32 patient_barrier_poll_limit = 1U << 24;

template <typename Program>
class GroupBarrier {
 public:
  DOGCAT_DEVICE GroupBarrier(const Arguments& arguments, const Schedule& schedule)
      : arguments_{arguments}, schedule_{schedule} {}

  // Returns true, in every block alike, if some block voted to stop. Only thread 0's vote counts, and it is taken once
  // the whole block has arrived.
  template <typename Vote>
  DOGCAT_DEVICE bool pass(const Vote& vote) const {
    __syncthreads();
    bool stop = false;
    if (threadIdx.x == 0) {
      const u32 round = schedule_.begun;
      stop = vote();
      if constexpr (Program::host_roles != 0) {
        stop = meet(2 * round, stop);
        if (schedule_.block == 0) stop = meet_host(round, stop);
        stop = meet(2 * round + 1, stop);
      } else if (Program::blocks > 1 || Program::needs_cold_cache || arguments_.cold != 0) {
        stop = meet(round, stop);
      }
    }
    return __syncthreads_or(stop) != 0;
  }

  // Lines the blocks up again after warming, if the stress asks for it.
  DOGCAT_DEVICE void line_up() const {
    if ((arguments_.realign | arguments_.beat) == 0) return;
    __syncthreads();
    if (threadIdx.x == 0) {
      if (Program::blocks > 1 && arguments_.realign != 0) meet_loosely();
      if (arguments_.beat != 0) wait_for_beat(arguments_.beat, schedule_.group * 0x9E3779B1U >> 16);
    }
    __syncthreads();
  }

 private:
  // Relaxed, since an acquire would empty L1. Only timing depends on it, so it may give up freely.
  DOGCAT_DEVICE void meet_loosely() const {
    add_relaxed(counter(2), 1);
    const u32 expected = schedule_.begun * Program::blocks;
#pragma unroll 1
    for (u32 poll = 0; poll < barrier_poll_limit / 64 && load_relaxed(counter(2)) < expected; ++poll) {
    }
  }

  DOGCAT_DEVICE u64 counter(u32 which) const {
    return arguments_.barriers + (schedule_.group * barrier_bytes + which * 32);
  }

  DOGCAT_DEVICE bool give_up() const {
    global_pointer<Totals>(arguments_.totals)->voided = 1;
    return true;
  }

  // Acquire, not relaxed: otherwise a line cached in an earlier round could outlive the reset.
  DOGCAT_DEVICE static u32 acquire(u64 address) {
    return Program::has_host_memory ? load_acquire_system(address) : load_acquire(address);
  }

  // Two counters take turns, so that a slow block cannot see a vote that was cast for the next meeting.
  DOGCAT_DEVICE bool meet(u32 meeting, bool stop) const {
    const u64 address = counter(meeting % 2);
    const u32 arrival = stop ? stop_vote + 1 : 1;
    Program::has_host_memory ? add_release_system(address, arrival) : add_release(address, arrival);
    const u32 expected = (meeting / 2 + 1) * Program::blocks;
    const u32 limit = Program::has_spins && arguments_.waits != 0 ? patient_barrier_poll_limit : barrier_poll_limit;
#pragma unroll 1
    for (u32 poll = 0; poll < limit; ++poll) {
      // Each acquire empties the L1 that other blocks on this multiprocessor may have warmed.
      if (arguments_.quiet_poll != 0 && load_relaxed(address) % stop_vote < expected) continue;
      const u32 seen = acquire(address);
      if (seen % stop_vote >= expected) return seen >= stop_vote;
    }
    return give_up();
  }

  DOGCAT_DEVICE bool meet_host(u32 round, bool stop) const {
    Handshake* handshake = global_pointer<Handshake>(arguments_.handshake);
    u32 poll = 0;
    for (int role = 0; role < max_roles; ++role) {
      if ((Program::host_roles >> role & 1) == 0) continue;
      u32 done = 0;
      while (poll < barrier_poll_limit &&
             (done = load_acquire_system(reinterpret_cast<u64>(&handshake->done[role]))) < round)
        ++poll;
      stop |= done >= stop_vote;
    }
    if (poll == barrier_poll_limit) stop = give_up();
    store_release_system(reinterpret_cast<u64>(&handshake->go), stop ? stop_vote : round + 1);
    return stop;
  }

  const Arguments& arguments_;
  const Schedule& schedule_;
};

// A block's shared memory may be used from its cluster only between these. Every thread gets here in bounded time.
template <typename Program>
DOGCAT_DEVICE void meet_cluster() {
  if constexpr (Program::cluster_blocks > 1) {
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
  }
}

}  // namespace dogcat::engine
