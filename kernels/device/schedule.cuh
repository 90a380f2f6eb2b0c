// schedule.cuh: where a block stands in its group and in the launch. Thread 0 keeps this in shared memory, which
// spares every other thread the registers and the arithmetic.
#pragma once

#include "instance.cuh"
#include "stress.cuh"

namespace dogcat::engine {

// One round's buffer.
struct alignas(16) Round {
  u32 slab;  // the first of its steps
  u32 shared_slab;
  u32 tag;
  u32 live;  // instances: fewer than a whole round only where the launch reaches its iteration limit

  DOGCAT_DEVICE Instance instance(const Arguments& arguments, u32 step, u32 index) const {
    return {arguments, slab + step * arguments.slab_bytes, shared_slab + step * arguments.shared_slab_bytes, index,
            tag};
  }
};

struct Schedule {
  Round playing;
  Round tallying;
  u32 group;
  u32 block;  // within the group
  u32 begun;  // rounds, counting the one that plays
  u32 start;  // cycle

  // Clusters are dealt out whole, since the hardware fixes which blocks share one.
  template <typename Program>
  DOGCAT_DEVICE void begin(const Arguments& arguments) {
    constexpr u32 clusters = Program::blocks / Program::cluster_blocks;
    const u32 cluster = blockIdx.x / Program::cluster_blocks;
    u32 member = cluster % clusters;
    group = cluster / clusters;
    if (arguments.spread != spread_neighbours) {
      member = cluster / arguments.groups;
      const u32 shift = arguments.spread == spread_rotated ? member * arguments.rotation : 0;
      group = (cluster + shift) % arguments.groups;
    }
    block = member * Program::cluster_blocks + blockIdx.x % Program::cluster_blocks;
    begun = 0;
    start = cycle_count();
    playing = {};
  }

  DOGCAT_DEVICE Round round(const Arguments& arguments, u32 number) const {
    const s64 instances = arguments.steps << arguments.instances_log2;
    const s64 before = (number * arguments.groups + group) * instances;
    const s64 wanted = arguments.alone != 0 ? 1 : instances;
    const u32 slab = number % 2 * arguments.steps;
    return {(2 * group * arguments.steps + slab) * arguments.slab_bytes, slab * arguments.shared_slab_bytes,
            (number / 2 & tag_mask) << tag_shift,
            static_cast<u32>(max(s64{0}, min(wanted, arguments.iterations - before)))};
  }

  // Moves on to the next round. Returns false if that round should not be played.
  DOGCAT_DEVICE bool advance(const Arguments& arguments) {
    const u32 number = begun++;
    tallying = playing;
    playing = round(arguments, number);
    const bool late = cycle_count() - start > arguments.cycles || number >= arguments.max_rounds;
    return playing.live != 0 && (number == 0 || !late);
  }
};

}  // namespace dogcat::engine
