// placement.hpp: where a thread runs, and which threads a scope includes.
#pragma once

#include <optional>

#include "litmus/ir/operation.hpp"

namespace dogcat {

// A block is (gpu, cta), a cluster (gpu, cluster) and a warp (gpu, cta, warp). A block that names no cluster is alone
// in its own, and so is a thread that names no warp. Only `.sys` includes a host thread.
struct Placement {
  bool host = false;
  int gpu = 0;
  int cta = 0;
  std::optional<int> cluster;
  std::optional<int> warp;
  bool operator==(const Placement&) const = default;
};

// §8.5: whether `scope`, named by one thread, includes another.
[[nodiscard]] inline bool reaches(Scope scope, const Placement& from, const Placement& to) {
  if (scope == Scope::sys) return true;
  if (from.host || to.host || from.gpu != to.gpu) return false;
  if (scope == Scope::gpu || from.cta == to.cta) return true;
  return scope == Scope::cluster && from.cluster.has_value() && from.cluster == to.cluster;
}

// §8.7: what operations of two threads need to be morally strong.
[[nodiscard]] inline bool in_each_others_scope(const Operation& one, const Placement& one_place, const Operation& other,
                                               const Placement& other_place) {
  return one.strong && other.strong && reaches(one.scope, one_place, other_place) &&
         reaches(other.scope, other_place, one_place);
}

}  // namespace dogcat
