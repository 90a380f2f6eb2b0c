// plan.h: from a kernel's layout and the stress settings to a launch. Plain host C++, which `dogcat export` pastes.
#pragma once

#include "arguments.h"

namespace dogcat::engine {

struct LocationLayout {
  u32 bytes;
  u32 shared;
};

struct RoleLayout {
  u32 warp_leader;  // the first role of its warp, whose shuffle it must follow
  u32 report_words;
};

// What the emitter fixed. A group is `blocks` blocks; a block has `units` kinds of warp; in a warp, one instance takes
// `lanes` neighbouring lanes.
struct Layout {
  u32 role_count;
  u32 location_count;
  u32 blocks;
  u32 cluster_blocks;
  u32 units;
  u32 lanes;
  u32 dense_outcomes;
  u32 key_words;
  u32 has_barriers;
  u32 has_barrier_flags;
  u32 has_spins;
  u32 has_gaps;
  u32 has_host_memory;
  u32 host_roles;  // bit t: role t runs on the host
  RoleLayout roles[max_roles];
  LocationLayout locations[max_locations];
};

enum ShuffleKind : u32 { shuffle_none, shuffle_warps, shuffle_rotate, shuffle_across_warps, shuffle_scatter };

struct RoleSettings {
  u64 warm;
  u32 shuffle;
  u32 delay;
  u32 gap;
  u32 noise;
};

struct LocationSettings {
  u32 stride;  // in multiples of the location's size
  u32 shuffle;
};

// docs/stress.md describes each of these.
struct Settings {
  u32 instances;
  u32 steps;
  u32 blocks_per_sm;
  u32 fill_percent;
  u32 spread;
  u32 interleave_warps;
  u32 layout_seed;
  u32 padding;
  u32 jitter;
  u32 beat;
  u32 period;
  u32 tally_first;
  u32 realign;
  u32 quiet_poll;
  u32 cold;
  u32 noise_kind;
  u32 noise_bytes;
  u32 noise_lane_stride;
  u32 traffic_warps;
  u32 traffic;
  RoleSettings roles[max_roles];
  LocationSettings locations[max_locations];
};

struct Resources {
  u32 multiprocessors;
  u32 max_threads;
  u32 shared_bytes;
  u64 arena_bytes;  // of the smaller arena, if the test uses both
  u64 log_bytes;
};

// `blocks` is 0 if not even the smallest launch fits. The buffers' addresses and the limits are left to the caller.
struct Plan {
  Arguments arguments;
  u32 blocks;
  u32 threads;
  u32 shared_bytes;
};

namespace planning {

constexpr u32 warp_size = 32;
constexpr u32 line_bytes = 128;

inline u64 smaller(u64 a, u64 b) { return a < b ? a : b; }
inline u32 round_up(u32 value, u32 unit) { return (value + unit - 1) / unit * unit; }

inline u32 log2_up(u32 value) {
  u32 log2 = 0;
  while ((1U << log2) < value) ++log2;
  return log2;
}

inline u32 mix(u32 seed, u32 salt) {
  u32 bits = (seed + 1) * 0x9E3779B1U + salt * 0x85EBCA6BU;
  bits = (bits ^ (bits >> 15)) * 0x2C1B3C6DU;
  return bits ^ (bits >> 13);
}

inline Shuffle make_shuffle(u32 kind, u32 random) {
  switch (kind) {
    case shuffle_warps: return {1, (random | 1) * warp_size};
    case shuffle_rotate: return {1, random | 1};
    case shuffle_across_warps: return {(random | 1) * warp_size + 1, 0};
    case shuffle_scatter: return {random | 3, random >> 16};
    default: return {1, 0};
  }
}

// Strides shrink by `squeeze` halvings, down to the locations' own sizes.
inline void lay_out_slab(const Layout& layout, const Settings& settings, u32 squeeze, Arguments& arguments) {
  const u32 instances = 1U << arguments.instances_log2;
  arguments.slab_bytes = 0;
  arguments.shared_slab_bytes = 0;
  for (u32 index = 0; index < layout.location_count; ++index) {
    const bool shared = layout.locations[index].shared != 0;
    u32& end = shared ? arguments.shared_slab_bytes : arguments.slab_bytes;
    const u32 stride_log2 =
        log2_up(layout.locations[index].bytes) + log2_up(settings.locations[index].stride >> squeeze);
    arguments.locations[index] = {make_shuffle(settings.locations[index].shuffle, mix(settings.layout_seed, index)),
                                  end, stride_log2};
    end += round_up((instances << stride_log2) + (shared ? 0 : settings.padding), line_bytes);
  }
  for (u32 role = 0; role < layout.role_count; ++role) {
    arguments.roles[role].codes = arguments.slab_bytes;
    const u32 words = layout.roles[role].report_words;
    if (words != 0) arguments.slab_bytes += round_up(instances * (2 + 4 * words), line_bytes);
  }
}

inline void copy_stress(const Layout& layout, const Settings& settings, Arguments& arguments) {
  for (u32 role = 0; role < layout.role_count; ++role) {
    const RoleSettings& own = settings.roles[role];
    const u32 leader = layout.roles[role].warp_leader;
    const Shuffle shuffle =
        make_shuffle(settings.roles[leader].shuffle, mix(settings.layout_seed, max_locations + leader));
    arguments.roles[role] = {own.warm, shuffle, own.delay, own.gap, own.noise, 0};
  }
  arguments.spread = settings.spread;
  arguments.rotation = mix(settings.layout_seed, max_locations + max_roles) >> 20;
  arguments.interleave_warps = settings.interleave_warps;
  arguments.jitter = settings.jitter;
  arguments.beat = settings.beat;
  arguments.period = settings.period;
  arguments.tally_first = settings.tally_first;
  arguments.realign = settings.realign;
  arguments.quiet_poll = settings.quiet_poll;
  arguments.cold = settings.cold;
  arguments.noise_kind = settings.noise_kind;
  arguments.noise_mask = ((1U << log2_up(smaller(settings.noise_bytes, scratch_bytes))) - 1) & ~3U;
  arguments.noise_lane_stride = settings.noise_lane_stride;
  arguments.traffic = settings.traffic;
}

inline u32 most_steps(const Layout& layout) {
  // A warp that only arrives at a barrier could run a step ahead and arrive twice.
  if (layout.has_barriers != 0 || layout.host_roles != 0) return 1;
  // Spins that run out must still leave a round short.
  return layout.has_spins != 0 ? 2 : 64;
}

inline u32 most_groups(const Layout& layout, const Arguments& arguments) {
  if (layout.has_host_memory == 0) return ~0U;
  // The bus is slow: more instances would only make a round longer.
  return layout.host_roles != 0 || layout.has_spins != 0
             ? 1
             : (1U << 14) / (arguments.steps << arguments.instances_log2) + 1;
}

// `resident_blocks(threads, shared_bytes)` is how many such blocks the GPU holds at once.
template <typename ResidentBlocks>
u32 count_groups(const Layout& layout, const Settings& settings, const Resources& resources, const Plan& plan,
                 const ResidentBlocks& resident_blocks) {
  if (plan.shared_bytes > resources.shared_bytes) return 0;
  const Arguments& arguments = plan.arguments;
  const u64 resident = resident_blocks(plan.threads, plan.shared_bytes);
  const u64 wanted =
      smaller(u64{resources.multiprocessors} * settings.blocks_per_sm, resident) * settings.fill_percent / 100;
  u64 groups = smaller(wanted > layout.blocks ? wanted : layout.blocks, resident) / layout.blocks;
  groups = smaller(groups, most_groups(layout, arguments));
  groups = smaller(groups, resources.arena_bytes / (u64{2} * arguments.steps * arguments.slab_bytes + 1));
  const u64 log_entries = resources.log_bytes / (u64{4} * (layout.key_words + log_entry_header_words));
  const u64 spare_entries = log_entries > log_soft_limit ? log_entries - log_soft_limit : 0;
  return smaller(groups, spare_entries / (u64{2} * arguments.steps << arguments.instances_log2));
}

}  // namespace planning

// Settings that do not fit are scaled down: first the steps, then the strides, then the instances.
template <typename ResidentBlocks>
Plan plan_launch(const Layout& layout, const Settings& settings, const Resources& resources,
                 const ResidentBlocks& resident_blocks) {
  using namespace planning;
  Plan plan{};
  Arguments& arguments = plan.arguments;
  copy_stress(layout, settings, arguments);
  arguments.steps = smaller(settings.steps, most_steps(layout));
  arguments.max_rounds = (stop_vote - 1) / layout.blocks - 2;
  // A wait at the end of a long chain of blocks needs longer, and so does a thread that polls at each of its barriers.
  arguments.spin_limit = 4096 * (1 + layout.blocks / 32) * (layout.has_barrier_flags != 0 ? 4 : 1);

  constexpr u32 most_squeeze = 7;
  u32 squeeze = 0;
  for (u32 instances = 1U << log2_up(settings.instances); instances >= warp_size;) {
    const u32 role_threads = layout.units * layout.lanes * instances;
    if (role_threads > resources.max_threads) {
      instances /= 2;
      continue;
    }
    arguments.instances_log2 = log2_up(instances);
    arguments.role_warps = role_threads / warp_size;
    lay_out_slab(layout, settings, squeeze, arguments);
    plan.threads =
        smaller(role_threads + settings.traffic_warps * warp_size, resources.max_threads / warp_size * warp_size);
    plan.shared_bytes = 2 * arguments.steps * arguments.shared_slab_bytes;
    arguments.groups = count_groups(layout, settings, resources, plan, resident_blocks);
    if (arguments.groups != 0) break;
    if (arguments.steps > 1) {
      arguments.steps /= 2;
    } else if (squeeze < most_squeeze) {
      ++squeeze;
    } else {
      instances /= 2;
    }
  }
  plan.blocks = arguments.groups * layout.blocks;
  return plan;
}

}  // namespace dogcat::engine
