#include "harness/tuning/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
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

std::string strength_of(const Test& test) {
  std::string strength;
  for (const Thread& thread : test.threads) {
    for (const Instruction& step : thread.code) {
      if (!step.accesses_memory() && step.opcode != Opcode::fence) continue;
      strength += fmt::format("{}.{}.{} ", step.accesses_memory() ? access_shape(test, step) : "F",
                              to_string(step.order), to_string(step.scope));
    }
    strength += '|';
  }
  return strength;
}

std::string links_of(const Test& test) {
  std::set<std::string> links;
  for (const Thread& thread : test.threads) {
    std::string fences;
    std::string accesses;
    for (const Instruction& step : thread.code) {
      const std::string ordering = fmt::format("{}.{} ", to_string(step.order), to_string(step.scope));
      if (step.opcode == Opcode::fence) fences += ordering;
      if (step.accesses_memory()) accesses += ordering;
    }
    if (thread.code.size() > 1) links.insert(fences.empty() ? accesses : "fence." + fences);
  }
  return fmt::format("{}", fmt::join(links, "|"));
}

}  // namespace dogcat
