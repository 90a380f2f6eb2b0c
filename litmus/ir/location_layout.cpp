#include "litmus/ir/location_layout.hpp"

#include <algorithm>
#include <set>

#include "litmus/ir/outcome.hpp"

namespace dogcat {
namespace {

bool runs_in(const Thread& thread, int cta) {
  return !thread.placement.host && cta >= thread.placement.cta && cta < thread.placement.cta + thread.blocks;
}

// The first thread that names the location tells on which GPU its block is; a body names them all.
int home_gpu(const Test& test, int location) {
  const auto names_it = [&](const Instruction& each) {
    const auto is_it = [&](const Address* address) { return address != nullptr && address->location == location; };
    return std::ranges::any_of(each.addresses(), is_it);
  };
  for (const Thread& thread : test.threads) {
    if (thread.body || std::any_of(thread.code.begin(), thread.code.end(), names_it)) return thread.placement.gpu;
  }
  return test.threads.empty() ? 0 : test.threads.front().placement.gpu;
}

std::vector<std::uint8_t> initial_bytes(const Location& location) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(location.bytes());
  for (const Value value : location.initial) {
    for (int index = 0; index < location.type.bytes; ++index) bytes.push_back(byte_of(value, index));
  }
  return bytes;
}

}  // namespace

int rank_in_cluster(const Test& test, int gpu, int cta) {
  const auto home = std::find_if(test.threads.begin(), test.threads.end(), [&](const Thread& thread) {
    return thread.placement.gpu == gpu && runs_in(thread, cta);
  });
  if (home == test.threads.end() || !home->placement.cluster) return 0;
  std::set<int> before;
  for (const Thread& thread : test.threads) {
    const Placement& place = thread.placement;
    if (place.host || place.gpu != gpu || place.cluster != home->placement.cluster) continue;
    for (int block = place.cta; block < std::min(cta, place.cta + thread.blocks); ++block) before.insert(block);
  }
  return static_cast<int>(before.size());
}

void lay_out_locations(const Test& test, Workload& workload) {
  for (int index = 0; index < std::ssize(test.locations); ++index) {
    const Location& location = test.locations[index];
    const bool shared = location.space == Space::shared;
    const std::uint64_t address = shared ? addresses::of_shared_location(index) : addresses::of_location(index);
    workload.module.variables.push_back({.name = location.name,
                                         .space = shared ? StateSpace::shared : StateSpace::global,
                                         .address = address,
                                         .bytes = location.bytes(),
                                         .initial = initial_bytes(location),
                                         .element_bytes = location.type.bytes});
    workload.locations.push_back(
        shared ? addresses::window(StateSpace::shared) +
                     addresses::in_block(address, rank_in_cluster(test, home_gpu(test, index), location.home_cta))
               : address);
  }
  for (const Observable& observable : observables(test)) {
    Probe& probe = workload.probes.emplace_back(Probe{.bytes = type_of(test, observable).bytes});
    if (observable.is_register()) continue;
    probe.address = workload.locations[observable.index] + static_cast<std::uint64_t>(observable.element) * probe.bytes;
    probe.block = test.locations[observable.index].home_cta;
  }
}

}  // namespace dogcat
