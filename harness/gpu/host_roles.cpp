#include "harness/gpu/host_roles.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>

#include "kernels/device/launcher.h"
#include "litmus/ir/workload.hpp"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using engine::u32;

[[noreturn]] void refuse_host_atomic(const std::string& location) {
  throw Unsupported{"this GPU's link to the host has no native atomics, so CUDA does not promise that an update of '" +
                    location + "', in host memory, is atomic"};
}

bool may_overlap(const Instruction& left, const Instruction& right) {
  if (!left.accesses_memory() || !right.accesses_memory() || left.address.location != right.address.location)
    return false;
  if (!left.address.is_fixed() || !right.address.is_fixed()) return true;
  return left.address.offset < right.address.offset + right.bytes() &&
         right.address.offset < left.address.offset + left.bytes();
}

// Over PCIe a GPU's atomic is a read and a write. CUDA then promises only loads and stores of mapped memory at system
// scope (Programming Guide, "Atomicity"), even between two threads of the GPU. Narrower scopes keep their promise.
void require_no_contested_atomics(const Test& test) {
  for (const Thread& updater : test.threads) {
    for (const Instruction& update : updater.code) {
      if (!update.updates() || test.locations[update.address.location].space != Space::host) continue;
      const bool system_wide = updater.placement.host || update.scope == Scope::sys;
      for (const Thread& rival : test.threads) {
        if (&rival == &updater || (rival.placement.host && updater.placement.host)) continue;
        const auto contests = [&](const Instruction& access) {
          return may_overlap(update, access) && (system_wide || (rival.placement.host && access.writes()));
        };
        if (std::ranges::any_of(rival.code, contests)) refuse_host_atomic(test.locations[update.address.location].name);
      }
    }
  }
}

// Compiled code does not say which location an atomic is on, so any in host memory may be it.
void require_no_system_atomics_in_bodies(const Test& test) {
  const auto mapped = std::ranges::find(test.locations, Space::host, &Location::space);
  if (!test.has_cpp_bodies() || !test.workload || mapped == test.locations.end()) return;
  const auto is_system_atomic = [](const Instruction& step) { return step.updates() && step.scope == Scope::sys; };
  for (const Grid& grid : test.workload->grids) {
    if (std::ranges::any_of(test.workload->module.kernels[grid.kernel].code, is_system_atomic))
      refuse_host_atomic(mapped->name);
  }
}

u32 shuffled(const engine::Shuffle& shuffle, u32 index, u32 instances) {
  return (index * shuffle.multiplier + shuffle.addend) & (instances - 1);
}

void wait_for(std::chrono::nanoseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) {
  }
}

using Moment = std::chrono::steady_clock::time_point;

u32 nanoseconds_between(Moment from, Moment to) {
  return static_cast<u32>(std::min<std::int64_t>(std::chrono::nanoseconds{to - from}.count(), ~u32{0}));
}

// What WaitTimer does on the GPU. The host polls a hundred times as fast as the GPU can over the bus, so its patience
// is a time as well as a count. `began` is no later than the start of the round.
bool play_patiently(const HostThread& thread, int role, std::span<std::byte* const> locations,
                    std::span<Value> registers, Moment began, u32 spin_limit, engine::WaitRecord& record) {
  constexpr u32 jumps_between_looks = 1024;
  constexpr u32 patience_nanoseconds = 50'000'000;
  std::optional<int> wait;
  Moment since = began;
  Moment now = began;
  int position = 0;
  for (std::uint64_t jumps = 0; jumps < spin_limit || nanoseconds_between(began, now) < patience_nanoseconds;
       jumps += jumps_between_looks) {
    // A look comes before its polls, so that time spent without a core at the end is not taken for waiting.
    now = std::chrono::steady_clock::now();
    if (thread.resume(locations, registers, position, jumps_between_looks)) {
      record.busy = nanoseconds_between(began, std::chrono::steady_clock::now());
      return true;
    }
    const std::optional<int> before = std::exchange(wait, thread.wait_around(position));
    if (!wait || wait != before) since = now = std::chrono::steady_clock::now();
  }
  record = {.busy = nanoseconds_between(began, since),
            .inverted_wait = ~nanoseconds_between(since, now),
            .roles = 1U << role};
  return false;
}

}  // namespace

HostRoles::HostRoles(const Test& test, const Codebook& codebook, bool host_native_atomics)
    : codebook_{codebook}, locations_{test.locations.size()} {
  if (!host_native_atomics) {
    require_no_contested_atomics(test);
    require_no_system_atomics_in_bodies(test);
  }
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    if (!test.threads[index].placement.host) continue;
    if (std::ranges::any_of(test.threads[index].code, [](const Instruction& step) { return step.address.reg >= 0; }))
      throw Unsupported{"a host thread cannot use a computed address in a run on a GPU"};
    roles_.push_back({index, test.threads[index].registers.size(), HostThread{test, index}});
  }
}

std::vector<std::jthread> HostRoles::start(const engine::Arguments& arguments, std::byte* mapped,
                                           std::span<engine::WaitRecord> waits) const {
  auto& handshake = *reinterpret_cast<engine::Handshake*>(mapped + engine::host_arena_bytes);
  handshake = {};
  std::vector<std::jthread> threads;
  threads.reserve(roles_.size());
  for (const Role& role : roles_) {
    threads.emplace_back([&, mapped, waits,
                          began = std::chrono::steady_clock::now()](const std::stop_token& stop) mutable {
      const bool patient = arguments.waits != 0;
      engine::WaitRecord& record = waits[role.index];
      const auto play = [&](std::span<std::byte* const> locations, std::span<Value> registers) {
        int position = 0;
        return patient
                   ? play_patiently(role.thread, role.index, locations, registers, began, arguments.spin_limit, record)
                   : role.thread.resume(locations, registers, position, 4 * arguments.spin_limit);
      };
      for (u32 round = 0; !stop.stop_requested();) {
        const u32 go = std::atomic_ref{handshake.go}.load(std::memory_order_acquire);
        if (go >= engine::stop_vote) return;
        if (go <= round) continue;
        play_round(role, arguments, mapped, round++, play);
        if (patient) began = std::chrono::steady_clock::now();
        std::atomic_ref{handshake.done[role.index]}.store(record.roles != 0 ? engine::stop_vote : round,
                                                          std::memory_order_release);
      }
    });
  }
  return threads;
}

// Mirrors Instance and Engine in kernels/device, for their one group and one step.
template <typename Play>
void HostRoles::play_round(const Role& role, const engine::Arguments& arguments, std::byte* arena, u32 round,
                           const Play& play) const {
  const engine::RoleArguments& own = arguments.roles[role.index];
  const u32 instances = 1U << arguments.instances_log2;
  const long long live = arguments.alone != 0 ? 1 : arguments.iterations - static_cast<long long>(round) * instances;
  const u32 tag = (round / 2 & engine::tag_mask) << engine::tag_shift;
  std::byte* const slab = arena + std::size_t{round % 2} * arguments.slab_bytes;
  std::vector<std::byte*> locations(locations_);
  std::vector<Value> registers(role.registers);
  std::vector<u32> words(codebook_.words_of(role.index));

  // The host hears of a round some microseconds before the GPU's threads start it, so its delays are longer.
  wait_for(std::chrono::nanoseconds{2 * own.delay});
  for (u32 position = 0; position < instances; ++position) {
    const u32 index = shuffled(own.shuffle, position, instances);
    if (index >= live) continue;
    for (std::size_t location = 0; location < locations_; ++location) {
      const engine::LocationArguments& where = arguments.locations[location];
      locations[location] = slab + where.offset + (shuffled(where.shuffle, index, instances) << where.stride_log2);
    }
    role.thread.reset(registers);
    const bool finished = play(locations, registers);
    if (words.empty()) continue;
    const u32 code = codebook_.encode(role.index, registers, !finished, words);
    for (std::size_t word = 0; word < words.size() && code == engine::escape_code; ++word) {
      std::memcpy(slab + own.codes + (2 + 4 * word) * instances + sizeof(u32) * index, &words[word], sizeof(u32));
    }
    const auto tagged = static_cast<engine::u16>(code ^ tag);
    std::memcpy(slab + own.codes + sizeof tagged * index, &tagged, sizeof tagged);
  }
}

}  // namespace dogcat
