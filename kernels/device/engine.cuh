// engine.cuh: the persistent kernel that runs any test. The blocks that play one test's threads form a group. In each
// round a group runs many instances on one buffer, and tallies and resets the other. `Program` comes from the emitter.
#pragma once

#include "barrier.cuh"
#include "tally.cuh"
#include "wait.cuh"

// Rounds are bound by latency, so where a multiprocessor holds 2,048 threads, keep to the 32 registers that fill it.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define DOGCAT_LAUNCH_BOUNDS __launch_bounds__(1024, 2)
#else
#define DOGCAT_LAUNCH_BOUNDS __launch_bounds__(1024)
#endif

namespace dogcat::engine {

template <typename Program>
class Engine {
 public:
  using Counts = Tally<Program::dense_outcomes>;

  DOGCAT_DEVICE Engine(const Arguments& arguments, Schedule& schedule, Counts& tally)
      : arguments_{arguments}, schedule_{schedule}, tally_{tally}, barrier_{arguments, schedule} {}

  DOGCAT_DEVICE void run() {
    if (threadIdx.x == 0) {
      schedule_.begin<Program>(arguments_);
      if constexpr (Program::has_spins) patient_round = {0, schedule_.group << arguments_.instances_log2, 0};
    }
    tally_.clear();
    __syncthreads();
    meet_cluster<Program>();
    take_seat();
    reset_both_buffers();

    for (bool stop = false; !stop;) {
      stop = barrier_.pass([&] { return !begin_round(); });
#pragma unroll 1
      for (u32 phase = 0; phase < 2; ++phase) {
        if (phase != arguments_.tally_first) {
          tally_round();
        } else if (!stop) {
          play_round();
        }
      }
    }

    __syncthreads();
    meet_cluster<Program>();
    tally_.flush(arguments_);
    Totals* totals = global_pointer<Totals>(arguments_.totals);
    if (schedule_.block == 0 && threadIdx.x == 0) atomicAdd(&totals->rounds, u64{schedule_.begun - 1});
    if (actor_.sink == arguments_.seed) totals->sink = actor_.sink;
  }

 private:
  // For thread 0. Returns false if the round should not be played.
  DOGCAT_DEVICE bool begin_round() const {
    if (!schedule_.advance(arguments_) || tally_.log_is_filling != 0) return false;
    if constexpr (Program::has_spins) {
      if (arguments_.waits != 0) patient_round.began = nanoseconds();
      return patient_round.someone_gave_up == 0;
    } else {
      return true;
    }
  }

  DOGCAT_DEVICE void take_seat() {
    const u32 warp = threadIdx.x / 32;
    const u32 lane = threadIdx.x % 32;
    if (warp < arguments_.role_warps) {
      const u32 unit_warps = arguments_.role_warps / Program::units;
      const u32 unit = arguments_.interleave_warps != 0 ? warp % Program::units : warp / unit_warps;
      const u32 rank = arguments_.interleave_warps != 0 ? warp / Program::units : warp % unit_warps;
      Program::seat((schedule_.block * Program::units + unit) * Program::lanes + lane % Program::lanes, actor_);
      if (actor_.role >= 0) {
        const Shuffle shuffle = arguments_.roles[actor_.role].shuffle;
        const u32 position = (rank * 32 + lane) / Program::lanes;
        index_ = (position * shuffle.multiplier + shuffle.addend) & ((1U << arguments_.instances_log2) - 1);
        actor_.lane_mask = Program::copy_lanes(actor_.role) << (lane - lane % Program::lanes);
      }
    }
    u32 random = (arguments_.seed + blockIdx.x) * 0x9E3779B1U + (warp * 64 + actor_.role);
    random = (random ^ random >> 15) * 0x2C1B3C6DU;
    actor_.random = (random ^ random >> 13) * 0x85EBCA6BU;
  }

  // Deals a round's instances out to the group's warps, 32 neighbours at a time.
  template <typename Visit>
  DOGCAT_DEVICE void share_out(const Round round, const Visit& visit) const {
    constexpr bool one_block = Program::tally_block >= 0;
    if (one_block && static_cast<int>(schedule_.block) != Program::tally_block) return;
    constexpr u32 blocks = one_block ? 1 : Program::blocks;
    const u32 own_first = (threadIdx.x / 32 * blocks + (one_block ? 0 : schedule_.block)) * 32;
#pragma unroll 1
    for (u32 first = own_first; first < round.live; first += blocks * blockDim.x) {
      const u32 number = first + threadIdx.x % 32;
      const u32 callers = __ballot_sync(~0U, number < round.live);
      const u32 index = number & ((1U << arguments_.instances_log2) - 1);
      if (number < round.live) visit(round.instance(arguments_, first >> arguments_.instances_log2, index), callers);
    }
  }

  DOGCAT_DEVICE void reset_both_buffers() const {
#pragma unroll 1
    for (u32 buffer = 0; buffer < 2; ++buffer) {
      share_out(schedule_.round(arguments_, buffer), [](const Instance& at, u32) { Program::initialise(at); });
    }
  }

  DOGCAT_DEVICE void tally_round() {
    share_out(schedule_.tallying, [&](const Instance& at, u32 callers) { Program::tally(at, callers, tally_); });
  }

  DOGCAT_DEVICE void play_round() {
    const Round round = schedule_.playing;
    const bool plays = actor_.role >= 0;
    const RoleArguments& role = arguments_.roles[max(actor_.role, 0)];
    if (plays && role.warm != 0) {
#pragma unroll 1
      for (u32 step = 0; step < arguments_.steps; ++step) {
        actor_.sink ^= Program::warm(round.instance(arguments_, step, index_), role.warm);
      }
    }
    barrier_.line_up();

    const u32 start = cycle_count();
#pragma unroll 1
    for (u32 step = 0; step < (plays ? arguments_.steps : 1); ++step) {
      make_noise(arguments_, plays ? role.noise : arguments_.traffic, actor_);
      u32 delay = role.delay + actor_.below(arguments_.jitter);
      // Steps keep to a timetable, or a thread that only stores would run ahead of one that waits for its loads.
      const u32 due = step * arguments_.period;
      if (due != 0) delay = max(0, static_cast<int>(start + due + delay - cycle_count()));
      const bool live = (step << arguments_.instances_log2) + index_ < round.live;
      Program::play(round.instance(arguments_, step, index_), actor_, delay, live);
    }
  }

  const Arguments& arguments_;
  Schedule& schedule_;
  Counts& tally_;
  GroupBarrier<Program> barrier_;
  u32 index_ = 0;  // of the instance that this thread plays in every step
  Actor actor_{-1, 0, 0, 0, 0};
};

template <typename Program>
DOGCAT_DEVICE void run_engine(const Arguments& arguments) {
  __shared__ Schedule schedule;
  __shared__ Tally<Program::dense_outcomes> tally;
  Engine<Program>{arguments, schedule, tally}.run();
}

}  // namespace dogcat::engine
