#include "harness/tuning/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "litmus/syntax/printer.hpp"

namespace dogcat {
namespace {

// Numbers things in the order in which they first appear.
template <typename Key>
int rank(std::map<Key, int>& seen, const Key& key) {
  return seen.emplace(key, static_cast<int>(seen.size())).first->second;
}

std::string access_shape(const Test& test, const Instruction& access) {
  const Space space = test.locations[access.address.location].space;
  const char kind = access.updates() ? 'U' : access.writes() ? 'W' : 'R';
  return fmt::format("{}{}{}{}", kind, access.address.location,
                     space == Space::shared ? "s"
                     : space == Space::host ? "h"
                                            : "",
                     access.split ? "/" : "");
}

}  // namespace

std::string shape_of(const Test& test) {
  std::map<int, int> clusters;
  std::map<int, int> blocks;
  std::map<std::pair<int, int>, int> warps;
  std::string shape;
  for (const KernelLaunch& launch : test.launches) {
    shape += fmt::format("{}launch:{}x{}", shape.empty() ? "" : " ", volume(launch.blocks), volume(launch.threads));
  }
  for (const Thread& thread : test.threads) {
    const Placement& place = thread.placement;
    if (!shape.empty()) shape += ' ';
    if (place.cluster) shape += fmt::format("c{}", rank(clusters, *place.cluster));
    shape += place.host ? "host" : fmt::format("b{}", rank(blocks, place.cta));
    if (place.warp) shape += fmt::format("w{}", rank(warps, {place.cta, *place.warp}));
    if (thread.body) shape += fmt::format(":cpp{}x{}", thread.blocks, thread.lanes);
    char separator = ':';
    for (const Instruction& step : thread.code) {
      const bool branches = step.opcode == Opcode::branch;
      if (!step.accesses_memory() && !branches) continue;
      shape += std::exchange(separator, ',') + (branches ? "?" : access_shape(test, step));
    }
  }
  return shape;
}

bool same_accesses(std::string_view first, std::string_view second) {
  // Takes one thread off the front of a shape.
  const auto next_accesses = [](std::string_view& shape) {
    const std::string_view thread = shape.substr(0, shape.find(' '));
    shape.remove_prefix(std::min(thread.size() + 1, shape.size()));
    return thread.substr(std::min(thread.find(':'), thread.size()));
  };
  while (!first.empty() && !second.empty()) {
    if (next_accesses(first) != next_accesses(second)) return false;
  }
  return first.empty() && second.empty();
}

std::vector<std::string> links_of(const Test& test) {
  const std::string shape = shape_of(test);
  std::vector<std::string> links;
  for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
    const std::vector<Instruction>& code = test.threads[thread].code;
    if (code.size() < 2) continue;
    std::string& link = links.emplace_back(fmt::format("{} P{}", shape, thread));
    for (const Instruction& step : code) {
      if (step.accesses_memory() || step.opcode == Opcode::fence)
        link +=
            fmt::format(" {}{}.{}", step.accesses_memory() ? "" : "F.", to_string(step.order), to_string(step.scope));
    }
  }
  return links;
}

}  // namespace dogcat
