#include "harness/gpu/host_roles.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <set>

#include "kernels/device/launcher.h"
#include "litmus/support/error.hpp"

namespace dogcat {
namespace {

using engine::u32;

// Over PCIe a GPU's atomic is a read and a write, and the CPU can come between them.
void require_no_contested_atomics(const Test& test) {
  std::set<int> host_writes;
  std::set<int> host_updates;
  std::set<int> gpu_writes;
  std::set<int> gpu_updates;
  for (const Thread& thread : test.threads) {
    for (const Instruction& step : thread.code) {
      if (step.writes()) (thread.placement.host ? host_writes : gpu_writes).insert(step.address.location);
      if (step.updates()) (thread.placement.host ? host_updates : gpu_updates).insert(step.address.location);
    }
  }
  for (const int location : host_writes) {
    if (gpu_updates.contains(location) || (host_updates.contains(location) && gpu_writes.contains(location))) {
      throw Unsupported{"this GPU's link to the host has no native atomics, and both sides write '" +
                        test.locations[location].name + "'"};
    }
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

}  // namespace

HostRoles::HostRoles(const Test& test, const Codebook& codebook, bool host_native_atomics)
    : codebook_{codebook}, locations_{test.locations.size()} {
  if (!host_native_atomics) require_no_contested_atomics(test);
  for (int index = 0; index < std::ssize(test.threads); ++index) {
    if (test.threads[index].placement.host)
      roles_.push_back({index, test.threads[index].registers.size(), HostThread{test, index}});
  }
}

std::vector<std::jthread> HostRoles::start(const engine::Arguments& arguments, std::byte* mapped) const {
  auto& handshake = *reinterpret_cast<engine::Handshake*>(mapped + engine::host_arena_bytes);
  handshake = {};
  std::vector<std::jthread> threads;
  threads.reserve(roles_.size());
  for (const Role& role : roles_) {
    threads.emplace_back([&, mapped](const std::stop_token& stop) {
      for (u32 round = 0; !stop.stop_requested();) {
        const u32 go = std::atomic_ref{handshake.go}.load(std::memory_order_acquire);
        if (go >= engine::stop_vote) return;
        if (go <= round) continue;
        play_round(role, arguments, mapped, round);
        std::atomic_ref{handshake.done[role.index]}.store(++round, std::memory_order_release);
      }
    });
  }
  return threads;
}

// Mirrors Instance and Engine in kernels/device, for their one group and one step.
void HostRoles::play_round(const Role& role, const engine::Arguments& arguments, std::byte* arena, u32 round) const {
  const engine::RoleArguments& own = arguments.roles[role.index];
  const u32 instances = 1U << arguments.instances_log2;
  const long long live = arguments.iterations - static_cast<long long>(round) * instances;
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
    const bool finished = role.thread.run(locations, registers, 4 * arguments.spin_limit);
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
